import assert from "node:assert/strict";
import { cloud, cluster, cordoned, disabled, job, patch, reboots, setUp, site, skippedIn, useFleet } from "./fleet";

describe("computectl roll --drain --exec, in its choice of hosts,", function () {
  useFleet(this);

  it("goes by kernel, and stops at a host that comes back with another", async () => {
    cluster.machines.get("node1").kernel = "6.2";
    assert.deepEqual([(await site.run("roll --exec patch --kernel 6.2")).code, reboots()], [0, [0, 1, 1, 1]]);
    assert.match((await site.run("roll --exec patch --kernel 6.2")).stdout, /All 4 chosen hosts run the kernel 6.2/);

    const { code, stdout } = await site.run("roll --exec patch --kernel 6.3");
    assert.match(stdout, /runs the kernel 6.2, and not 6.3/);
    assert.deepEqual([code, site.commanded.length, disabled().length], [1, 4, 1]);
  });

  it("goes by nova's zone, by the stack's, and by labels", async () => {
    setUp([0, 0, 0, 0, 0, 0]);
    for (const node of ["node4", "node5", "node6"]) cloud.host(node).zone = "b";
    await patch("--zone b");
    assert.deepEqual(reboots(), [0, 0, 0, 1, 1, 1]);
    cluster.machines.get("node1").zone = "x";
    cluster.machines.get("node2").zone = "y";
    await patch("--selector zone=x");
    site.apply({ nodes: { zoneLabel: "zone" } });
    await patch("--zone y");
    assert.deepEqual(reboots(), [1, 1, 0, 1, 1, 1]);
  });

  for (const [flags, message] of [
    ["--exec patch", /give --kernel <version>, or a new --job <name>/],
    ["--job a", /--job is for a command on each host/],
    ["--exec patch --job 'a b'", /Give up to 63 letters/],
    ["--exec patch --behind", /cannot be used with/],
    ["--exec patch --job a --image cirros --network guests", /both --image <name> and --flavor <name>/],
    ["--exec patch --job a --image cirros --flavor tyni --network guests", /did you mean "tiny"/],
    ["--drain --zone nowa", /--zone: "nowa" .* did you mean "nova"/],
    ["--zone a", /no nodes.zoneLabel/],
    ["--selector rack=none", /no node of this stack matches/],
    ["--selector =", /--selector: write it as for kubectl/],
    ["--until 25:00", /Give a time such as 05:00/],
    ["--until 2020-01-01T05:00", /has passed/],
    ["--nodes-at-once 0", /from 1 to 1000/],
  ] as const) {
    it(`refuses ${flags}, and changes nothing`, async () => {
      const { code, stderr } = await site.run(`roll ${flags}`);
      assert.match(stderr, message);
      assert.deepEqual([code, cloud.changes, site.commanded], [2, [], []]);
    });
  }

  it("leaves hosts alone that others have disabled or cordoned, or that are dead, and fails", async () => {
    setUp([0, 0, 0, 0, 0, 0]);
    cloud.setDisabled(cloud.host("node1"), true, "computectl drain: a DIMM");
    cluster.machines.get("node2").cordoned = true;
    cloud.powerOff("node3");
    const { code, steps } = await patch();
    const { node1, ...others } = skippedIn(steps);
    assert.match(node1, /disabled in nova \(computectl drain: a DIMM\)/);
    assert.deepEqual(others, { node2: "is cordoned", node3: "has no pod of this stack" });
    assert.deepEqual([code, reboots(), cordoned(), disabled()], [1, [0, 0, 0, 1, 1, 1], ["node2"], ["node1"]]);
  });

  it("runs no command on a host that someone disables just as its turn comes", async () => {
    cloud.intercept = (request) =>
      request === "node1 domains" && cloud.setDisabled(cloud.host("node1"), true, "hands in the chassis");
    const { steps } = await patch();
    assert.match(skippedIn(steps).node1, /disabled in nova \(hands in the chassis\)/);
    assert.deepEqual([reboots(), disabled()], [[0, 1, 1, 1], ["node1"]]);
  });

  it("refuses a node that is no hypervisor, and does not call it done", async () => {
    setUp(undefined, {}, { gateways: 2 });
    const pods = cluster.pods.bind(cluster);
    cluster.pods = async (node) =>
      (await pods(node)).filter(({ spec, metadata }) => spec.nodeName !== "node1" || /keepalived/.test(metadata.name));
    cluster.machines.get("node1").patch = { labels: { "openstack-compute-node": null } };
    cluster.machines.get("node1").zone = "x";
    for (const flags of ["--node node1 node2", "--selector zone=x"]) {
      const { code, stderr } = await site.run(`${job} ${flags}`);
      assert.match(stderr, /no hypervisor of this stack/);
      assert.deepEqual([code, site.commanded], [2, []]);
    }
  });
});
