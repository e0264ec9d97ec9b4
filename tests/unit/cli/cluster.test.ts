import assert from "node:assert/strict";
import { mock } from "node:test";
import { planOf } from "../../../components/compute-stack/plan";
import { parseStack } from "../../../components/compute-stack/schema";
import { Refusal } from "../../../lib/http/refusal";
import { deployedOf, readRecord } from "../../../lib/hypervisors/deployed";
import { unknown } from "../../../lib/settings/late";
import { computectl } from "../../support/computectl";
import { baseConfig, FakeCluster, useOwnClock } from "../../support/fake-cluster";
import { inProject, stackFileOf } from "../../support/project";

const onCluster = [
  ["status"],
  ["doctor"],
  ["roll"],
  ["guests"],
  ["verify", "--image=a", "--flavor=a", "--network=a"],
  ...["drain", "evacuate", "resume", "retire"].map((name) => [name, "node1"]),
];

function fleetOf(config: object = {}) {
  const cluster = new FakeCluster(["default", "default"], 1, config);
  cluster.holders.add("node1");
  return cluster;
}

const withFile = (settings: object, cluster: FakeCluster, ...args: string[]) =>
  inProject({ "Pulumi.a.yaml": stackFileOf(settings) }, () => computectl([...args, "--stack=a"], { cluster }));

const withoutFile = (cluster: FakeCluster, ...args: string[]) => inProject({}, () => computectl(args, { cluster }));

describe("a command on a deployed stack", () => {
  useOwnClock();

  it("needs no file with --context, and gives advice for the same cluster", async () => {
    const cluster = fleetOf().apply({ libvirt: { waitSeconds: 7 } });
    cluster.machines.get("node1").cordoned = true;
    const flags = ["--kubeconfig=k", "--context=prod", "--namespace=cloud"];
    const { json } = await withoutFile(cluster, "doctor", "--json", ...flags);
    assert.deepEqual(
      json.problems.map(({ next }) => next),
      [
        "kubectl --kubeconfig k --context prod -n cloud uncordon node1",
        "computectl roll --node node2 --kubeconfig k --context prod --namespace cloud",
      ],
    );
  });

  it("takes from a stack file only where the cluster is, whatever else is wrong in it", async () => {
    const settings = { ...baseConfig, nodes: { selector: { other: "nodes" } }, nova: { vtmp: true } };
    const { code, json } = await withFile(settings, fleetOf(), "doctor", "--json");
    assert.deepEqual([code, json.nodes.map(({ name }) => name)], [0, ["node1", "node2"]]);
  });

  it("never prints a kubeconfig's text", async () => {
    const kubeconfig = JSON.stringify({ users: [{ name: "a", user: { token: "marker" } }] });
    const cluster = fleetOf().apply({ libvirt: { waitSeconds: 7 } });
    cluster.machines.get("node1").cordoned = true;
    const { stdout, stderr } = await withFile({ cluster: { context: "test", kubeconfig } }, cluster, "doctor");
    assert.match(stdout, /kubectl --context test -n openstack uncordon node1/);
    assert.doesNotMatch(stdout + stderr, /marker/);
  });

  it("refuses an address that is missing, empty or given twice", async () => {
    for (const [flags, message] of [
      [[], /give --stack <name>, --config <file> or --context <name>/],
      [["--namespace=a"], /give --stack/],
      [["--context="], /It is empty/],
      [["--context=a", "--namespace=A"], /not the name of a namespace/],
      [["--stack=a", "--context=a"], /cannot be used with/],
      [["--config=a", "--namespace=a"], /cannot be used with/],
    ] as const) {
      const { code, stderr } = await computectl(["doctor", ...flags]);
      assert.equal(code, 2);
      assert.match(stderr, message);
    }
  });

  it("sends the owner of a rendered stack to --context", async () => {
    const { code, stderr } = await withFile({ ...baseConfig, cluster: { renderTo: "out" } }, fleetOf(), "doctor");
    assert.equal(code, 1);
    assert.match(stderr, /cluster: names no cluster.*--context/);
  });

  for (const args of onCluster) {
    it(`says to run \`pulumi up\` where release 0.2.0 deployed last: ${args[0]}`, async () => {
      const cluster = fleetOf();
      cluster.rendered.delete("compute-deployed");
      const { code, stdout, stderr } = await withFile(baseConfig, cluster, ...args);
      assert.deepEqual([code, stdout, cluster.calls], [2, "", 1]);
      assert.match(stderr, /no ConfigMap compute-deployed.*since release 0.2.0: run `pulumi up`/);
    });
  }

  it("names the right to the record, and what to do about one that it cannot read", async () => {
    const forbidden = () => Promise.reject(new Refusal(403, "forbidden"));
    const holding = (data: object) => () => Promise.resolve({ data });
    for (const [answer, message] of [
      [forbidden, /may not get configmaps\/compute-deployed .*namespace openstack/],
      [holding({ format: "2" }), /a later release deployed this stack.*upgrade it/],
      [holding({ format: "1", "stack.json": "{}" }), /is damaged; `pulumi up --refresh`/],
      [holding({}), /is damaged/],
    ] as const) {
      const cluster = fleetOf();
      mock.method(cluster, "configMap", answer);
      const { code, stderr } = await withoutFile(cluster, "doctor");
      assert.equal(code, 2);
      assert.match(stderr, message);
    }
  });

  it("finds a stack that has only virtual addresses, but not for work on guests", async () => {
    const cluster = fleetOf({ controlPlane: undefined, ceph: undefined, nova: undefined });
    const doctor = await withoutFile(cluster, "doctor", "--json");
    assert.deepEqual([doctor.code, doctor.json.nodes.map(({ addresses }) => addresses)], [0, [["192.0.2.10"]]]);
    assert.match((await withoutFile(cluster, "drain", "node1")).stderr, /no stack with hypervisors/);
  });

  describe("roll", () => {
    const generated = { ceph: { volumes: { ...baseConfig.ceph.volumes, uuid: undefined } } };
    const warningFor = async (changes: object, deployed: object = {}) =>
      (await withFile({ ...baseConfig, ...changes }, fleetOf(deployed), "roll", "--dry-run")).stderr;

    it("does not warn of a file that is deployed, although it lacks a UUID or has an encrypted key", async () => {
      const withKey = (key: unknown) => ({ ceph: { volumes: { ...baseConfig.ceph.volumes, key } } });
      assert.doesNotMatch(await warningFor({}), /warning/);
      assert.doesNotMatch(await warningFor(generated), /warning/);
      assert.doesNotMatch(await warningFor(withKey({ secure: "v1:a" }), withKey(unknown)), /warning/);
    });

    for (const [what, changes] of Object.entries({
      "an option": { nova: { ...baseConfig.nova, conf: { DEFAULT: { debug: true } } } },
      "an image": { images: { libvirt: "example.com/libvirt:2" } },
      "a pod's annotation": { libvirt: { podAnnotations: { a: "b" } } },
      "a new pool": { pools: { gpu: {} } },
      "a part that is gone": { keepalived: undefined },
      "the rollout's limit": { rollout: { nodesAtOnce: 2 } },
    })) {
      it(`warns of what is not applied: ${what}`, async () => {
        const warning = await warningFor({ ...generated, ...changes }, generated);
        assert.match(warning, /^warning: Pulumi.a.yaml differs from what is deployed.*`pulumi up`/m);
      });
    }

    it("warns of a file with problems, and goes on", async () => {
      const cluster = fleetOf().apply({ libvirt: { waitSeconds: 7 } });
      const { code, stderr } = await withFile({ ...baseConfig, nova: { vtmp: true } }, cluster, "roll");
      assert.deepEqual([code, cluster.deleted.toSorted()], [0, ["libvirt@node1", "libvirt@node2"]]);
      assert.match(stderr, /^warning: Pulumi.a.yaml has problems/m);
    });
  });
});

describe("the record of what is deployed", () => {
  it("gives each pool's disks and limits, and knows of no other pool", async () => {
    const pools = { fast: { nova: { disks: { type: "raw", ceph: null } }, rollout: { manual: true } } };
    const { disksOf, rolloutOf } = deployedOf(await readRecord(fleetOf({ pools }), ["hypervisors"]), []);
    assert.deepEqual([disksOf(), disksOf("fast")], [{ type: "ceph", ceph: "volumes", pool: "vms" }, { type: "raw" }]);
    assert.deepEqual([rolloutOf("default").manual, rolloutOf("fast").manual], [false, true]);
    assert.throws(() => disksOf("constructor"), /is not deployed/);
  });

  it("holds no credential, and tells cells apart without one", () => {
    const transportUrl = (host: string) => `rabbit://nova:marker@${host}/`;
    const { controlPlane, ceph, keepalived } = baseConfig;
    const { record, recordManifest } = planOf(
      parseStack({
        ...baseConfig,
        controlPlane: { ...controlPlane, transportUrl: transportUrl("one") },
        ceph: { volumes: { ...ceph.volumes, key: `AQ${"marker".repeat(6)}==` } },
        keepalived: { instances: { api: { ...keepalived.instances.api, version: 2, password: "marker" } } },
        pools: { far: { controlPlane: { transportUrl: transportUrl("two") } } },
      }),
    );
    assert.doesNotMatch(JSON.stringify(recordManifest), /marker/);
    assert.notEqual(record.pools.default.cell, record.pools.far.cell);
  });
});
