import assert from "node:assert/strict";
import { factsOf } from "../../../components/compute-stack/hard-stops/facts";
import { planOf } from "../../../components/compute-stack/plan";
import { parseStack } from "../../../components/compute-stack/schema";
import { readRecord } from "../../../lib/hypervisors/deployed";
import { labels } from "../../../lib/labels";
import { grantsFileOf, readGrants } from "../../../lib/stack/grants";
import { verdictOn } from "../../../lib/stack/verdict";
import { controlPlane, outdatedBy, problemsOf, rendered, stack, vip, volumes } from "./stacks";

const name = "compute-watch";
const images = { watch: "example.com/watch:1" };
const watch = { enabled: true, credentials: { secret: "admin" } };
const bmc = { protocol: "redfish", secret: "bmcs" };
const on = { images, watch, bmc };

const templateOf = (config: object) => rendered({ ...on, ...config }).get("Deployment", name).spec.template;
const containerOf = (config: object) => templateOf(config).spec.containers[0];

describe("watch in a stack", () => {
  it("adds nothing while it is off, whatever else is set", () => {
    assert.deepEqual(rendered({ images, watch: { ...watch, enabled: false } }).objects, rendered().objects);
  });

  it("changes no other object but the record, and no fact that a hard stop judges", () => {
    const [before, after] = [{ bmc }, on].map((config) => planOf(parseStack(stack(config))));
    const others = ({ manifests }) =>
      manifests.filter(({ metadata }) => !/^compute-(watch|deployed)/.test(metadata.name));
    assert.deepEqual(others(after), others(before));
    assert.deepEqual(after.record, { ...before.record, watch: true });
    assert.deepEqual(factsOf(after), factsOf(before));
  });

  it("is not in the record as a dry run, which notes no BMC's fault for the doctor", () => {
    assert.equal(planOf(parseStack(stack({ ...on, watch: { ...watch, dryRun: true } }))).record.watch, undefined);
  });

  it("passes the policies, and leaves computectl the BMCs' Secret, though its name looks like a password", async () => {
    const { manifests, recordManifest } = planOf(parseStack(stack(on)));
    assert.equal(verdictOn(manifests, readGrants(grantsFileOf("Pulumi.none.yaml"))).refusal, undefined);
    const client = { configMap: () => Promise.resolve(recordManifest) };
    assert.deepEqual((await readRecord(client, ["hypervisors"])).bmc, { ...bmc, insecure: false });
  });

  it("says what is missing, once, and for no pool", () => {
    const problems = problemsOf(stack({ watch: { enabled: true }, pools: { big: {} } }));
    assert.deepEqual(Object.keys(problems), ["watch.credentials", "images.watch"]);
    assert.match(problems["images.watch"], /has no default; build the Containerfile's target watch/);
    assert.deepEqual(problemsOf(stack({ ...on, pools: { big: {} } })), {});
  });

  it("is refused in a stack without hypervisors", () => {
    const config = stack({ images, watch, controlPlane: undefined, keepalived: { instances: { vip } } });
    assert.match(problemsOf(config).controlPlane, /watch would do nothing/);
  });

  it("takes no toleration that would keep a pod on a dead node", () => {
    for (const key of [undefined, "node.kubernetes.io/unreachable", "node.kubernetes.io/out-of-service"]) {
      const config = stack({ images, watch: { ...watch, tolerations: [{ key, operator: "Exists" }] } });
      assert.match(problemsOf(config)["watch.tolerations"], /dead or cordoned node/);
    }
  });

  it("has pods that the rollout does not take for a node's", () => {
    assert.deepEqual(templateOf({}).metadata.labels, { [labels.app]: "watch" });
  });

  it("passes its settings on as flags, which restart no daemon", () => {
    const changed = { ...on, namespace: "cloud", watch: { ...watch, dryRun: true, hostsPerHour: 7 } };
    const flags = (config: object) => containerOf(config).args.filter((arg) => /namespace|hour|dry/.test(arg));
    assert.deepEqual(flags({}), ["--namespace=openstack", "--hosts-per-hour=3"]);
    assert.deepEqual(flags(changed), ["--namespace=cloud", "--hosts-per-hour=7", "--dry-run"]);
    assert.deepEqual(outdatedBy({ namespace: "cloud" }, changed), []);
  });

  it("trusts the control plane's CA, and never a file that its Secret names", () => {
    const config = { controlPlane: { ...controlPlane, ca: { secret: "cloud-ca", key: "tls.crt" } } };
    const trusted = (settings: object) => containerOf(settings).env.find((one) => one.name === "OS_CACERT").value;
    assert.deepEqual([trusted({}), trusted(config)], ["", "/config/ca.crt"]);
    assert.deepEqual(templateOf(config).spec.volumes[0].projected.sources[1], {
      secret: { name: "cloud-ca", items: [{ key: "tls.crt", path: "ca.crt" }] },
    });
  });

  it("is scraped if monitoring is, and its metrics keep their own label node", () => {
    assert.equal(rendered(on).find("PodMonitor", name), undefined);
    const monitoring = { prometheus: { enabled: true, labels: { release: "prometheus" } } };
    const { metadata, spec } = rendered({ ...on, monitoring }).get("PodMonitor", name);
    const [{ port, relabelings }] = spec.podMetricsEndpoints;
    assert.equal(metadata.labels.release, "prometheus");
    assert.deepEqual(
      [spec.selector.matchLabels, port],
      [templateOf({}).metadata.labels, containerOf({}).ports[0].name],
    );
    assert.deepEqual(
      relabelings.map(({ targetLabel }) => targetLabel),
      ["job"],
    );
  });

  it("may read no Secret without BMCs, and change no Node in a dry run", () => {
    const { get } = rendered({ images, watch: { ...watch, dryRun: true } });
    assert.doesNotMatch(JSON.stringify(get("Role", name)), /secrets/);
    assert.deepEqual(get("ClusterRole", `${name}.openstack`).rules[0].verbs, ["get", "list", "watch"]);
  });
});

describe("the Secrets of the BMCs and of watch's administrator", () => {
  const uses = (secret: string) => {
    const [key, mount] = [{ secret, key: "key" }, { extraMounts: { a: { mountPath: "/a", secret } } }];
    return {
      "a mount": { libvirt: mount },
      "an init container's mount": { nova: { extraMounts: { a: { ...mount.extraMounts.a, containers: ["gate"] } } } },
      "a pool's variable": { pools: { big: { nova: { env: { A: key } } } } },
      "the exporter's mount": { monitoring: { exporter: mount } },
      "keepalived's mount": { keepalived: { instances: { vip }, ...mount } },
      "a pull secret": { images: { ...images, pullSecrets: [secret] } },
      "nova's user": { controlPlane: { ...controlPlane, keystone: { secret } } },
      "the control plane's CA": { controlPlane: { ...controlPlane, ca: key } },
      "a Ceph key": { ceph: { volumes: { ...volumes, key } } },
      "an option": { nova: { secretConf: { vendor: { option: key } } } },
    };
  };

  for (const [path, secret] of Object.entries({ "bmc.secret": "bmcs", "watch.credentials.secret": "admin" })) {
    it(`are refused on a node: ${path}`, () => {
      for (const [use, config] of Object.entries(uses(secret))) {
        const problems = problemsOf(stack({ ...on, ...config }));
        assert.deepEqual(Object.keys(problems), [path], use);
        assert.match(problems[path], /the pods of compute-.*give it a Secret of its own/, use);
      }
    });
  }

  it("are refused where only the profile names them, and with watch off", () => {
    const config = stack({ bmc: { ...bmc, secret: "nova-keystone-user" } });
    assert.match(problemsOf(config)["bmc.secret"], /compute-nova-default/);
  });

  it("leave every other Secret to the pods", () => {
    for (const config of Object.values(uses("other"))) assert.deepEqual(problemsOf(stack({ ...on, ...config })), {});
  });

  it("are not one Secret, which would put the BMCs' passwords into a pod", () => {
    const config = stack({ ...on, bmc: { ...bmc, secret: "admin" } });
    assert.match(problemsOf(config)["bmc.secret"], /is also watch\.credentials\.secret/);
  });
});
