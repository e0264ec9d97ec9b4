import assert from "node:assert/strict";
import { mock } from "node:test";
import { setImmediate as yieldToPromises, setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { rollByHand } from "../../../../lib/hypervisors/roll/roll";
import { Refusal } from "../../../../lib/http/refusal";
import { withLease } from "../../../../lib/rollout/lease";
import { roll } from "../../../../lib/rollout/rollout";
import { baseConfig, FakeCluster, useOwnClock } from "../../../support/fake-cluster";
import { FakeLeases } from "../../../support/fake-leases";

async function pass(seconds: number): Promise<void> {
  for (let passed = 0; passed < seconds; passed++) {
    await yieldToPromises();
    mock.timers.tick(1000);
  }
  await yieldToPromises();
}

describe("the Lease", () => {
  useOwnClock();
  let leases: FakeLeases;
  beforeEach(() => (leases = new FakeLeases()));

  /** Takes a step each second, for as long as it is let. */
  function operator(
    command: string,
    { steps = Infinity, takeOver = false, fault = undefined, signal = undefined } = {},
  ) {
    const self = { acted: [], ended: undefined, fault };
    const answer = (value) => (self.fault ? Promise.reject(self.fault) : Promise.resolve(value()));
    const client = {
      lease: () => answer(() => leases.read()),
      saveLease: (lease) => answer(() => leases.write(lease)),
    };
    const claim = { client, command, takeOver, signal, progress: () => undefined };
    withLease(claim, async (lease) => {
      while (self.acted.length < steps) {
        await lease.confirm().then(
          () => self.acted.push(Date.now()),
          () => (lease.lost.throwIfAborted(), signal?.throwIfAborted()),
        );
        await sleep(1000);
      }
    }).then(
      () => (self.ended = "done"),
      (error) => (self.ended = error.message),
    );
    return self;
  }

  it("tells a second operator who has it, and is free at once when the first has ended", async () => {
    operator("pulumi up", { steps: 20 });
    await pass(1);
    const second = operator("computectl roll");
    await pass(6);
    assert.match(second.ended, /held by \S+@\S+ \(\w+\) running `pulumi up` since 2030-01-01T00:00:00Z.*--take-over/);
    assert.deepEqual(second.acted, []);

    await pass(15);
    const third = operator("computectl roll");
    await pass(0);
    assert.equal(third.acted.length, 1);
  });

  it("lapses when its holder is cut off, which has stopped by then and does not go on afterwards", async () => {
    const first = operator("pulumi up");
    await pass(3);
    first.fault = new Error("no route");
    const second = operator("computectl roll");
    await pass(35);
    first.fault = undefined;
    await pass(10);
    assert.ok(second.acted[0] - first.acted.at(-1) >= 10_000);
    assert.match(first.ended, /taken over by .*`computectl roll`/);
  });

  it("outlasts an API server that is away for longer than that", async () => {
    const only = operator("pulumi up", { steps: 30 });
    await pass(3);
    only.fault = new Error("refused");
    await pass(120);
    only.fault = undefined;
    await pass(30);
    assert.equal(only.ended, "done");
  });

  it("is taken over with the flag, and the loser leaves it to the winner", async () => {
    const first = operator("pulumi up");
    await pass(3);
    const second = operator("computectl roll", { takeOver: true });
    await pass(25);
    assert.match(first.ended, /taken over/);
    assert.ok(second.acted[0] - first.acted.at(-1) >= 10_000);
    assert.ok(leases.holder);
  });

  it("stops its holder when someone deletes it", async () => {
    const only = operator("pulumi up");
    await pass(1);
    leases.delete();
    await pass(6);
    assert.match(only.ended, /taken away/);
  });

  it("is kept after a renewal whose answer was lost", async () => {
    const only = operator("pulumi up", { steps: 30 });
    await pass(1);
    leases.write(leases.read());
    await pass(31);
    assert.deepEqual([only.ended, leases.holder], ["done", undefined]);
  });

  describe("at Ctrl-C", () => {
    let ctrlC: AbortController;
    const interrupt = () => (ctrlC.abort(new Error("interrupted")), pass(1));
    beforeEach(() => (ctrlC = new AbortController()));

    it("allows no further step, and is freed", async () => {
      const only = operator("computectl drain", { signal: ctrlC.signal });
      await pass(3);
      const steps = only.acted.length;
      await interrupt();
      assert.deepEqual([only.ended, only.acted.length, leases.holder], ["interrupted", steps, undefined]);
    });

    it("is no longer waited for, and stays its holder's", async () => {
      const first = operator("pulumi up");
      await pass(1);
      first.fault = new Error("no route");
      const { holder } = leases;
      const second = operator("computectl roll", { signal: ctrlC.signal });
      await pass(3);
      await interrupt();
      assert.deepEqual([second.ended, second.acted, leases.holder], ["interrupted", [], holder]);
    });

    it("lets nobody in while an ousted holder may still act", async () => {
      const first = operator("pulumi up");
      await pass(1);
      const second = operator("computectl roll", { takeOver: true, signal: ctrlC.signal });
      await pass(1);
      await interrupt();
      assert.equal(second.ended, "interrupted");
      const third = operator("computectl roll");
      await pass(35);
      assert.ok(third.acted[0] - first.acted.at(-1) >= 10_000);
    });
  });

  it("stops an identity that has no right to it", async () => {
    const old = operator("pulumi up", { steps: 1, fault: new Refusal(403, "forbidden") });
    await pass(2);
    assert.match(old.ended, /may not take the Lease compute-rollout.*get, create and update leases/);
  });
});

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

const prompt = (choice) => ({ choice, startsAfter: 0, takeOver: false, cutOffAfter: Infinity, latencies: [0] });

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
      // One takes over while the other's node is still restarting, which chance seldom brings about.
      examples: [
        [[prompt({ nodes: ["node3"] }), { ...prompt({ nodes: ["node4"] }), startsAfter: 10, takeOver: true }], 1, 70],
      ],
    });
    assert.equal(met.size, 4, `the interleavings met only: ${[...met].join(", ")}`);
  });
});
