import assert from "node:assert/strict";
import { cloud, cluster, patch, reboots, setUp, site, useFleet, watchOutages } from "./fleet";

describe("computectl roll --drain --exec, with many hosts at once,", function () {
  useFleet(this);

  it("starts with one, widens to the limit, and takes one zone after the other", async () => {
    setUp(Array(20).fill(1), { rollout: { nodesAtOnce: 3 } });
    for (const host of cloud.hosts.slice(10)) host.zone = "other";
    const outages = watchOutages();
    let atSecondStart;
    const command = site.command;
    site.command = (node) => (site.commanded.length === 2 && (atSecondStart = reboots()), command(node));

    assert.equal((await patch()).code, 0);

    assert.deepEqual([atSecondStart[0], Math.max(...outages.map(({ length }) => length))], [1, 3]);
    assert.ok(outages.every((nodes) => new Set(nodes.map((node) => cloud.host(node).zone)).size === 1));
  });

  it("narrows to what leaves room for the loss of one more host", async () => {
    setUp(Array(6).fill(8), { rollout: { nodesAtOnce: 6 } });
    const outages = watchOutages();
    assert.equal((await patch()).code, 0);
    // Three hosts' worth of guests, and one to spare.
    assert.equal(Math.max(...outages.map(({ length }) => length)), 2);
  });

  it("skips the hosts of a zone without that room, as the dry run says, unless a flag allows it", async () => {
    setUp([8, 8, 8], { rollout: { nodesAtOnce: 3 } });
    for (const flags of ["--dry-run", ""]) {
      const { code, steps } = await patch(flags);
      assert.match(steps[0].skipped, /zone nova without room for the loss of one more host; --allow-no-spare/);
      assert.deepEqual([code, cloud.changes], [1, []]);
    }
    const outages = watchOutages();
    assert.deepEqual([(await patch("--allow-no-spare")).code, outages.map(({ length }) => length)], [0, [1, 1, 1]]);
  });

  it("counts the largest host even if it is full", async () => {
    setUp([1, 0, 0, 0]);
    cloud.host("node4").memoryMiB = 20_000;
    cloud.add("huge", "node4", { memoryMiB: 20_000 });
    assert.match((await patch("--node node1")).steps[0].skipped, /without room for the loss/);
  });

  it("never empties two hosts together that share a server group", async () => {
    setUp(Array(10).fill(0), { rollout: { nodesAtOnce: 4 } });
    cloud.groups.set("web", { policy: "anti-affinity" });
    for (const node of ["node8", "node9", "node10"]) cloud.add(`web-${node}`, node, { group: "web", seconds: 30 });
    const { code, stderr } = await patch();
    assert.match(stderr, /node node\d+: waits for node8, as they share a server group/);
    assert.deepEqual([code, cloud.mostInFlight], [0, 1]);
  });

  it("moves members of server groups first, and starts a host that waits for one as soon as it has left", async () => {
    setUp([0, 0, 0, 0, 0, 0, 0, 0, 3, 4], { rollout: { nodesAtOnce: 4 } });
    cloud.groups.set("web", { policy: "anti-affinity" });
    for (const server of cloud.servers.values()) server.seconds = 30;
    for (const node of ["node9", "node10"]) cloud.add(`web-${node}`, node, { group: "web", seconds: 20 });
    const { code, stderr } = await patch("--guests-at-once 1");
    const order = [/node10: waits for node9/, /web-node9 has moved/, /kvm10 is disabled/, /g9-1 has moved/];
    const places = order.map((line) => stderr.search(line));
    assert.deepEqual([code, places.includes(-1), places], [0, false, places.toSorted((a, b) => a - b)]);
  });

  it("sends no more guests to one host at a time than leave one", async () => {
    setUp([0, 0, 0, 0, 6, 6, 6, 6], { rollout: { nodesAtOnce: 4 } });
    cloud.host("node1").memoryMiB = 12_000;
    let most = 0;
    const incoming = ({ domains }) => [...domains.values()].filter((state) => state === "incoming").length;
    cluster.onTick = () => (most = Math.max(most, ...cloud.hosts.map(incoming)));
    assert.deepEqual([(await patch("--guests-at-once 2")).code, most, cloud.mostInFlight > 2], [0, 2, true]);
  });

  it("takes nodes with virtual addresses one at a time", async () => {
    setUp(Array(6).fill(0), { rollout: { nodesAtOnce: 4 } }, { gateways: 4 });
    const outages = watchOutages();
    assert.equal((await patch()).code, 0);
    assert.ok(outages.every((nodes) => nodes.filter((node) => cluster.machines.get(node).gateway).length <= 1));
    assert.ok(outages.some(({ length }) => length > 1));
  });

  it("keeps its rules for hosts whose names and addresses are not their nodes'", async () => {
    setUp(Array(6).fill(8), { rollout: { nodesAtOnce: 6 } });
    for (const [index, host] of cloud.hosts.entries()) host.address = `198.51.100.${index}`;
    cloud.intercept = () => assert.ok(cloud.requests.length < 20_000, "it asks in a loop");
    for (const flags of ["--dry-run", ""]) {
      const { code, stderr } = await patch(flags);
      assert.deepEqual([code, stderr.match(/no room for a further host/g).length < 20], [0, true]);
    }
  });
});
