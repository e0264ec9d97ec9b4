import assert from "node:assert/strict";
import { roll } from "../../../../lib/rollout/rollout";
import { useOwnClock } from "../../../support/fake-cluster";
import { nodesIn, outdated, timed } from "../../../support/rollout";

describe("the rollout's window", () => {
  useOwnClock();

  it("goes on past a slow node, and gives that all its time", async () => {
    const cluster = outdated(8, { nodesAtOnce: 2, settleSeconds: 10 });
    cluster.startSeconds = (app, node) => (app === "libvirt" && node === "node2" ? 800 : 3);
    const { error, deletions } = await timed(cluster);
    assert.deepEqual([error, deletions.length], [undefined, 8]);
    assert.ok(deletions.at(-1) < 120);
  });

  it("stops when the change is reverted, and restarts no node that is current again", async () => {
    const cluster = outdated(4);
    setTimeout(() => cluster.apply({}), 90_000);
    assert.match(await cluster.roll(), /compute-libvirt-default was changed or reverted/);
    assert.deepEqual([nodesIn(cluster.deleted), cluster.leases.holder], [[1, 2], undefined]);
  });

  for (const [seconds, restarted, said] of [
    [0, [], /^The rollout was interrupted before it touched a pod/],
    [3, [1], /interrupted.\nNode node1 was not finished: .*\n.*Still to do: node2, node3, node4. Run `pulumi up`/],
    [90, [1, 2], /interrupted.\nNode node2 is ready, but .*\n.*Still to do: node3, node4. Run `pulumi up`/],
  ] as const) {
    it(`begins no further node at Ctrl-C after ${seconds} s, says what is left, and frees the Lease`, async () => {
      const [cluster, ctrlC] = [outdated(4), new AbortController()];
      if (seconds > 0) setTimeout(() => ctrlC.abort(), seconds * 1000);
      else ctrlC.abort();
      await assert.rejects(
        cluster.run((given) => roll({ ...given, signal: ctrlC.signal })),
        { message: said },
      );
      assert.deepEqual([nodesIn(cluster.deleted), cluster.leases.holder], [restarted, undefined]);
      assert.deepEqual(
        [await cluster.roll(), nodesIn(cluster.deleted)],
        [undefined, [1, 2, 3, 4].slice(restarted.length)],
      );
    });
  }

  it("deletes nothing while it cannot see the fleet, and goes on afterwards", async () => {
    const cluster = outdated(2);
    const [start, pods] = [Date.now(), cluster.pods.bind(cluster)];
    const isAway = () => Date.now() > start + 20_000 && Date.now() < start + 200_000;
    cluster.pods = () => (isAway() ? Promise.reject(new Error("refused")) : pods());
    const { error, deletions } = await timed(cluster);
    assert.equal(error, undefined);
    assert.ok(deletions[1] >= 200);
  });
});
