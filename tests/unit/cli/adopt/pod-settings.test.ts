import assert from "node:assert/strict";
import { adopt, cluster, libvirtPod, named, node } from "../../../support/adopt";

const specOf = (objects, name = "nova-compute-default") => named(objects, "DaemonSet", name).spec;
const exporterOf = (objects) => libvirtPod(objects).containers.find(({ name }) => name === "libvirt-exporter");
const uri = "--libvirt.uri=/run/libvirt/libvirt-sock-ro";
const field = (name: string, container = "nova-compute") => `${container}'s DaemonSet: field ${name}`;

describe("adopt, on the exporter", () => {
  const ports = [
    { args: [uri, "--web.listen-address=:9474"], ports: [{ containerPort: 9177 }] },
    { args: [uri, "--web.listen-address", "[::]:9474"] },
    { args: [uri, "--web.listen-address=:$(PORT)"], env: [{ name: "PORT", value: "9474" }] },
    { args: [], command: ["sh", "-c", `exec exporter ${uri} --web.listen-address="0.0.0.0:9474"`] },
    { args: ["--libvirt.nova"], ports: [{ containerPort: 9474 }] },
  ];
  for (const fields of ports) {
    it(`finds the port in ${JSON.stringify(fields)}`, async () => {
      const objects = cluster();
      Object.assign(exporterOf(objects), fields);
      const { settings, subjects } = await adopt(objects);
      assert.deepEqual([settings.monitoring.exporter.port, subjects], [9474, []]);
    });
  }

  it("carries over its resources, variables and annotations for scraping, and names its other flags", async () => {
    const objects = cluster();
    const resources = { limits: { memory: "256Mi" } };
    const annotations = { "prometheus.io/scrape": "true", "prometheus.io/port": "9177" };
    const env = [{ name: "GOGC", value: "50" }];
    Object.assign(exporterOf(objects), { resources, env, args: [uri, "--web.telemetry-path=/m"] });
    specOf(objects, "libvirt-libvirt-default").template.metadata.annotations = annotations;
    const { settings, differences } = await adopt(objects);
    const { exporter } = settings.monitoring;
    assert.deepEqual(
      [exporter.resources, exporter.env, exporter.podAnnotations],
      [resources, { GOGC: "50" }, annotations],
    );
    assert.deepEqual(settings.libvirt.podAnnotations, {});
    assert.match(differences["The exporter's flag --web.telemetry-path"], /without it/);
  });
});

describe("adopt, on the pace of updates", () => {
  it("gives the chart's value and the stack's where it keeps the stack's", async () => {
    const objects = cluster();
    const updateStrategy = { type: "RollingUpdate", rollingUpdate: { maxUnavailable: "20%" } };
    Object.assign(specOf(objects), { updateStrategy, minReadySeconds: 15 });
    specOf(objects, "keepalived").updateStrategy = { type: "OnDelete" };
    const { differences } = await adopt(objects);
    assert.match(differences[field("updateStrategy.rollingUpdate.maxUnavailable")], /has 20%, .*nodesAtOnce is 1$/);
    assert.match(differences[field("minReadySeconds")], /has 15, .*settleSeconds is 60$/);
    assert.match(differences[field("updateStrategy.type", "keepalived")], /has OnDelete, .*manual is false$/);
  });

  it("keeps a more careful one, in the pool that has it", async () => {
    const objects = cluster();
    specOf(objects).minReadySeconds = 300;
    const careful = structuredClone(named(objects, "DaemonSet", "nova-compute-default"));
    careful.metadata.name = "nova-compute-careful";
    careful.spec.updateStrategy = { type: "OnDelete" };
    delete careful.spec.minReadySeconds;
    const among = (operator: string) => ({
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: {
          nodeSelectorTerms: [{ matchExpressions: [{ key: "kubernetes.io/hostname", operator, values: ["kvm2"] }] }],
        },
      },
    });
    careful.spec.template.spec.affinity = among("In");
    specOf(objects).template.spec.affinity = among("NotIn");
    const { settings, subjects } = await adopt([...objects, careful, node("kvm2")]);
    const paces = [settings, settings.pools.careful].map(({ rollout }) => [rollout.manual, rollout.settleSeconds]);
    assert.deepEqual(
      [paces, subjects],
      [
        [
          [false, 300],
          [true, 60],
        ],
        [],
      ],
    );
  });

  it("does not take the handover's OnDelete for the chart's", async () => {
    const objects = cluster();
    specOf(objects).updateStrategy = { type: "OnDelete", rollingUpdate: { maxUnavailable: 1 } };
    specOf(objects).template.spec.nodeSelector["openstack-compute/owner"] = "chart";
    assert.equal((await adopt(objects)).settings.rollout.manual, false);
  });
});
