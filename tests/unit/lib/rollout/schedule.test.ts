import assert from "node:assert/strict";
import { rollout } from "../../../../lib/rollout/schema";
import { FakeCluster, useOwnClock } from "../../../support/fake-cluster";
import { isNew, libvirtChange, nodesIn, outdated, plain, timed } from "../../../support/rollout";

/** How many nodes began in each round, where all take the same time. */
function rounds(deletions: number[]): number[] {
  const starts = deletions.flatMap((at, index) => (index === 0 || at - deletions[index - 1] > 10 ? index : []));
  return starts.map((start, index) => (starts[index + 1] ?? deletions.length) - start);
}

describe("the rollout limit", () => {
  useOwnClock();

  it("begins with one node, and doubles with each settling time up to the budget", async () => {
    const { error, deletions, seconds } = await timed(outdated(17, { nodesAtOnce: 5 }));
    assert.deepEqual([error, rounds(deletions)], [undefined, [1, 2, 4, 5, 5]]);
    assert.ok(deletions[1] >= 63 && seconds >= deletions.at(-1) + 63);
  });

  for (const [nodes, share, most] of [
    [29, "10%", 2],
    [5, "10%", 1],
  ] as const) {
    it(`takes ${share} of ${nodes} nodes to be ${most}`, async () => {
      const cluster = outdated(nodes, { nodesAtOnce: share, settleSeconds: 0 });
      await cluster.roll();
      assert.deepEqual([cluster.deleted.length, cluster.mostNodesDown], [nodes, most]);
    });
  }

  it("reads a budget as people write it, and refuses any other", () => {
    const read = (nodesAtOnce) => rollout.safeParse({ nodesAtOnce }).data?.nodesAtOnce;
    assert.deepEqual([5, "5", " +5 ", "10%", "10 %", "100%"].map(read), [5, 5, 5, "10%", "10%", "100%"]);
    for (const wrong of [0, 0.1, 1001, "0%", "101%", "2.5%", "010", "%", "", true])
      assert.equal(read(wrong), undefined);
  });

  it("does not widen for nodes that it skips", async () => {
    const cluster = outdated(7, { nodesAtOnce: 5 });
    for (const node of [1, 2, 3, 4]) cluster.machines.get(`node${node}`).cordoned = true;
    assert.deepEqual(rounds((await timed(cluster)).deletions), [1, 2]);
  });

  it("does not widen for nodes where only an exporter restarts", async () => {
    const pools = { a: {}, b: {} };
    const cluster = new FakeCluster(["default", "default", "a", "b"], 0, { pools });
    const images = { exporter: "example.com/exporter:2" };
    cluster.apply({ pools: { a: libvirtChange, b: libvirtChange }, images, rollout: { nodesAtOnce: 4 } });
    cluster.fault = (app, _node, pod) => (app === "libvirt" && isNew(pod) ? "broken" : undefined);
    assert.match(await cluster.roll(), /stopped at node node3/);
    assert.deepEqual(nodesIn(cluster.deleted), [1, 2, 3]);
  });

  it("gives a pool's change to one node first, however well the other pools went", async () => {
    const pools = { gpu: {} };
    const cluster = new FakeCluster([...plain(7), "gpu", "gpu", "gpu"], 0, { pools });
    cluster.apply({ pools, ...libvirtChange, rollout: { nodesAtOnce: 8, timeoutSeconds: 400 } });
    cluster.fault = (_app, node, pod) =>
      cluster.machines.get(node).pool === "gpu" && isNew(pod) ? "no GPU" : undefined;
    assert.match(await cluster.roll(), /stopped at node node8/);
    assert.deepEqual(
      nodesIn(cluster.deleted).filter((node) => node >= 8),
      [8],
    );
  });

  it("takes one zone at a time", async () => {
    const cluster = new FakeCluster(plain(9));
    for (const [index, machine] of [...cluster.machines.values()].entries())
      machine.zone = ["b", "a", undefined][index % 3];
    cluster.apply({ ...libvirtChange, nodes: { zoneLabel: "zone" }, rollout: { nodesAtOnce: "100%" } });
    const { deletions } = await timed(cluster);
    assert.deepEqual(nodesIn(cluster.deleted), [3, 6, 9, 2, 5, 8, 1, 4, 7]);
    assert.deepEqual(rounds(deletions), [1, 2, 3, 3]);
  });
});
