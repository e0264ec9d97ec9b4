import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { rollByHand } from "../../../../cli/roll/by-hand";
import { roll } from "../../../../lib/rollout/rollout";
import { baseConfig, FakeCluster, useOwnClock } from "../../../support/fake-cluster";

const pools = { a: {}, b: {} };
const change = {
  pools,
  libvirt: { conf: { libvirtd: { max_workers: 7 } } },
  keepalived: { ...baseConfig.keepalived, waitSeconds: 7 },
};

const operator = fc.record({
  // Without a choice, it is `pulumi up`.
  choice: fc.constantFrom(undefined, { pools: ["a"] }, { pools: ["b"] }, { nodes: ["node1"] }, { nodes: ["node2"] }),
  startsAfter: fc.oneof(fc.nat(2), fc.nat(60)),
  takeOver: fc.boolean(),
  // For longer than the Lease lasts, as a laptop that sleeps or a run that was killed.
  cutOffAfter: fc.option(fc.nat(60), { nil: Infinity, freq: 2 }),
  latencies: fc.array(fc.constantFrom(0, 0, 500, 1000, 2500), { minLength: 7, maxLength: 7 }),
});

/** The cluster as one operator reaches it: each request and each answer takes its time. */
function across(cluster: FakeCluster, latencies: number[], isCutOff: () => boolean): FakeCluster {
  let calls = 0;
  const travel = async () => {
    await sleep(latencies[calls++ % latencies.length]);
    if (isCutOff()) throw new Error("no route");
  };
  const slowly =
    (method: string) =>
    async (...args) => {
      await travel();
      const answer = await cluster[method](...args);
      await travel();
      return answer;
    };
  const methods = ["lease", "saveLease", "deletePod", "exec"].map((method) => [method, { value: slowly(method) }]);
  const follow = { value: cluster.follow.bind(cluster) };
  return Object.create(cluster, { ...Object.fromEntries(methods), follow });
}

describe("two operators at once", () => {
  useOwnClock();

  it("never have more nodes down than the budget, nor both keepalived pods", async function () {
    this.timeout(0);
    const met = new Set<string>();
    const property = fc.asyncProperty(
      fc.tuple(operator, operator),
      fc.integer({ min: 1, max: 2 }),
      fc.constantFrom(3, 15, 70),
      async (operators, nodesAtOnce, startSeconds) => {
        const cluster = new FakeCluster(["a", "b", "a", "b"], 2, { pools });
        cluster.apply({ ...change, rollout: { nodesAtOnce, settleSeconds: 2, timeoutSeconds: 100 } });
        cluster.startSeconds = () => startSeconds;
        cluster.longestTick = 2000;
        cluster.onTick = () => {
          assert.ok(cluster.nodesDown(["libvirt"]).length <= nodesAtOnce, `down: ${cluster.nodesDown().join()}`);
          assert.ok(cluster.nodesDown(["keepalived"]).length <= 1, "both keepalived pods are down");
        };

        const operate = async (rollout, { choice, startsAfter, takeOver, cutOffAfter, latencies }) => {
          await sleep(startsAfter * 1000);
          const cutAt = Date.now() + cutOffAfter * 1000;
          const client = across(cluster, latencies, () => Date.now() >= cutAt && Date.now() < cutAt + 60_000);
          const own = { ...rollout, client, takeOver };
          return choice ? (await rollByHand(own, choice)).error : roll(own).catch(({ message }) => message);
        };
        const errors = await cluster.run((rollout) => Promise.all(operators.map((one) => operate(rollout, one))));

        const said = [...errors, ...cluster.progress].join("\n");
        for (const event of ["Only one operator", "Took the Lease", "taken over by", "the rollout limit is used up by"])
          if (said.includes(event)) met.add(event);
      },
    );
    await fc.assert(property, {
      seed: Number(process.env.SEED ?? 1),
      numRuns: Number(process.env.RUNS ?? 100),
      endOnFailure: true,
    });
    assert.equal(met.size, 4, `the interleavings met only: ${[...met].join(", ")}`);
  });
});
