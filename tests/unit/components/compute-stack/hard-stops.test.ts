import assert from "node:assert/strict";
import { hardStops } from "../../../../components/compute-stack/hard-stops";
import { type Facts, factsOf } from "../../../../components/compute-stack/hard-stops/facts";
import { planOf } from "../../../../components/compute-stack/plan";
import { parseStack } from "../../../../components/compute-stack/schema";

const keepalived = { instances: { api: { interface: "eth0", routerId: 1, addresses: ["192.0.2.10/24"] } } };
const base = { cluster: { context: "test" }, controlPlane: { consoleUrl: "https://example.com/" }, keepalived };
const ceph = { volumes: { user: "cinder", key: { secret: "a", key: "b" }, conf: { monitors: ["192.0.2.1"] } } };
const taint = (key: string) => ({ key, operator: "Exists" });
const narrow = { key: "a", value: "b", effect: "NoSchedule" };
const tolerating = (toleration: object) => ({ nodes: { tolerations: [toleration] } });

function facts(config: object): Facts {
  return factsOf(planOf(parseStack({ ...base, ...config }), () => "u")) as Facts;
}

/** The facts whose change is stopped. */
function stopped(before: object, after: object): string[] {
  return hardStops(facts(before), facts(after), {}).map(({ message }) => message.split(" ")[2] ?? "");
}

describe("the remembered facts", () => {
  it("keep their names and spellings, or every deployed stack would be stopped", () => {
    const pools = { gpu: { tolerations: [taint("gpu")], nova: { disks: { type: "ceph", ceph: "volumes" } } } };
    assert.deepEqual(facts({ ceph, pools, issuers: { vnc: { name: "x" } } }), {
      mode: "deployed",
      namespace: "openstack",
      release: "2025.2",
      "nodes.selector": "openstack-compute-node=enabled",
      "nodes.poolLabel": "openstack-compute/pool",
      "nodes.hostName": "fqdn",
      "nodes.uid": "42424",
      "nodes.gid": "42424",
      "issuers.api": "own",
      "issuers.vnc": "Issuer.cert-manager.io/x",
      "ceph.volumes.uuid": "u",
      "nova.disks": "local",
      tolerations: "none",
      stateDirectories: "/etc/libvirt/qemu,/run/libvirt,/var/lib/libvirt,/var/lib/nova",
      "pools.default": "deployed",
      "pools.gpu": "deployed",
      "pools.gpu.nova.disks": "ceph:volumes/vms",
      "pools.gpu.tolerations": "gpu=*:*",
    });
  });
});

describe("a hard stop", () => {
  const onCeph = { disks: { type: "ceph", ceph: "volumes" } };
  const pools = { a: {}, b: {} };
  const cases: [what: string, before: object, after: object, stops: string[]][] = [
    ["a wider selector", { nodes: { selector: { a: "1", b: "2" } } }, { nodes: { selector: { b: "2" } } }, []],
    ["a newer release", { release: "2025.1" }, { release: "2025.2" }, []],
    ["a new pool with its own disks", { ceph }, { ceph, pools: { a: { nova: onCeph } } }, []],
    [
      "more tolerations",
      { nodes: { tolerations: [taint("a")] } },
      { nodes: { tolerations: [taint("b"), taint("a")] } },
      [],
    ],
    ["a toleration widened to every taint", tolerating(narrow), tolerating({ operator: "Exists" }), []],
    ["a toleration widened to every value and effect", tolerating(narrow), tolerating(taint("a")), []],
    ["a toleration narrowed to one value", tolerating(taint("a")), tolerating(narrow), ["tolerations"]],
    [
      "a toleration of another effect",
      tolerating(narrow),
      tolerating({ ...narrow, effect: "NoExecute" }),
      ["tolerations"],
    ],
    ["a feature that mounts more of the state", {}, { nova: { vtpm: true, volumes: { nfs: true } } }, []],
    [
      "a mount beside the state",
      {},
      { nova: { extraMounts: { a: { mountPath: "/var/lib/nova2", hostPath: "/a" } } } },
      [],
    ],
    ["the end of keepalived", {}, { keepalived: undefined }, []],
    [
      "another value in the selector",
      {},
      { nodes: { selector: { "openstack-compute-node": "on" } } },
      ["nodes.selector"],
    ],
    [
      "the stack's own issuer given up for its namesake",
      {},
      { issuers: { api: { name: "libvirt-api" } } },
      ["issuers.api"],
    ],
    ["the end of all hypervisors", {}, { controlPlane: undefined }, ["pools.default"]],
    ["a removed pool with facts of its own", { ceph, pools: { a: { nova: onCeph } } }, { ceph }, ["pools.a"]],
    ["other disks for the fleet and its pools", { ceph, pools }, { ceph, pools, nova: onCeph }, ["nova.disks"]],
    [
      "other disks for one pool",
      { ceph, pools },
      { ceph, pools: { ...pools, b: { nova: onCeph } } },
      ["pools.b.nova.disks"],
    ],
    [
      "a pool that drops its tolerations",
      { pools: { a: { tolerations: [taint("a")] } } },
      { pools },
      ["pools.a.tolerations"],
    ],
  ];
  for (const [what, before, after, stops] of cases) {
    it(`${stops.length > 0 ? "comes once" : "does not come"} for ${what}`, () => {
      assert.deepEqual(stopped(before, after), stops);
    });
  }

  it("yields only to the old value of that very fact", () => {
    const verdict = (allow: Facts) => hardStops({ "nodes.uid": "1" }, { "nodes.uid": "2" }, allow)[0]?.severity;
    assert.equal(verdict({ "nodes.uid": "1" }), "warning");
    const others: Facts[] = [{ "nodes.uid": "2" }, { "nodes.uid": "true" }, { "nodes.gid": "1" }];
    for (const allow of others) assert.equal(verdict(allow), "error");
  });

  it("takes an old value that YAML made a number of", () => {
    const { allowChangeFrom } = parseStack({ ...base, allowChangeFrom: { release: 2025.2, "nodes.uid": 42424 } });
    assert.deepEqual(allowChangeFrom, { release: "2025.2", "nodes.uid": "42424" });
  });

  it("refuses an override that is set ahead of its change, and not one that is spent", () => {
    const same = facts({});
    assert.match(
      hardStops(same, same, { release: "2025.2" })[0]?.message ?? "",
      /pulumi config rm --path openstack-compute:allowChangeFrom.release$/,
    );
    assert.deepEqual(hardStops(same, same, { release: "2025.1", "pools.gone": "deployed" }), []);
  });
});
