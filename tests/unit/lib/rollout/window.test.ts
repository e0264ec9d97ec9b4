import assert from "node:assert/strict";
import { Refusal } from "../../../../lib/http/refusal";
import { roll } from "../../../../lib/rollout/rollout";
import { rollout } from "../../../../lib/rollout/schema";
import { FakeCluster, useOwnClock } from "../../../support/fake-cluster";

const plain = (count: number): string[] => Array<string>(count).fill("default");
const change = { libvirt: { conf: { libvirtd: { max_workers: 7 } } } };
const outdated = (count: number, settings = {}) =>
  new FakeCluster(plain(count)).apply({ ...change, rollout: settings });
const nodesIn = (deleted: string[]) => deleted.map((one) => Number(/\d+$/.exec(one)[0]));
const ageOf = ({ metadata }) => (Date.now() - metadata.creationTimestamp) / 1000;
const isNew = (pod) => ageOf(pod) < 3600;
const says = (text: string, fault: string) => `${text}\n{"state": "unready", "fault": "${fault}"}`;

/** The outcome, the seconds that it took, and the second of each deletion. */
async function timed(cluster: FakeCluster) {
  const [start, deletions, onDelete] = [Date.now(), [], cluster.onDelete];
  cluster.onDelete = (node) => (deletions.push((Date.now() - start) / 1000), onDelete(node));
  const error = await cluster.roll();
  return { error, seconds: (Date.now() - start) / 1000, deletions };
}

/** How many nodes began in each round, where all take the same time. */
function rounds(deletions: number[]): number[] {
  const starts = deletions.flatMap((at, index) => (index === 0 || at - deletions[index - 1] > 10 ? index : []));
  return starts.map((start, index) => (starts[index + 1] ?? deletions.length) - start);
}

describe("the rollout's window", () => {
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

  it("goes on past a slow node, and gives that all its time", async () => {
    const cluster = outdated(8, { nodesAtOnce: 2, settleSeconds: 10 });
    cluster.startSeconds = (app, node) => (app === "libvirt" && node === "node2" ? 800 : 3);
    const { error, deletions } = await timed(cluster);
    assert.deepEqual([error, deletions.length], [undefined, 8]);
    assert.ok(deletions.at(-1) < 120);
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
    cluster.apply({ pools: { a: change, b: change }, images, rollout: { nodesAtOnce: 4 } });
    cluster.fault = (app, _node, pod) => (app === "libvirt" && isNew(pod) ? "broken" : undefined);
    assert.match(await cluster.roll(), /stopped at node node3/);
    assert.deepEqual(nodesIn(cluster.deleted), [1, 2, 3]);
  });

  it("gives a pool's change to one node first, however well the other pools went", async () => {
    const pools = { gpu: {} };
    const cluster = new FakeCluster([...plain(7), "gpu", "gpu", "gpu"], 0, { pools });
    cluster.apply({ pools, ...change, rollout: { nodesAtOnce: 8, timeoutSeconds: 400 } });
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
    cluster.apply({ ...change, nodes: { zoneLabel: "zone" }, rollout: { nodesAtOnce: "100%" } });
    const { deletions } = await timed(cluster);
    assert.deepEqual(nodesIn(cluster.deleted), [3, 6, 9, 2, 5, 8, 1, 4, 7]);
    assert.deepEqual(rounds(deletions), [1, 2, 3, 3]);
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

  describe("when a new pod fails", () => {
    it("stops at once at a crash, with its last words", async () => {
      const cluster = outdated(3, { nodesAtOnce: 3 });
      cluster.startSeconds = () => 100;
      const finishedAt = new Date(Date.now() + 10_000);
      cluster.crash = (_app, _node, pod) =>
        isNew(pod) && Date.now() > +finishedAt ? { message: "InvalidCPUInfo", finishedAt } : undefined;
      const { error, seconds } = await timed(cluster);
      assert.match(error, /node node1: compute-libvirt-\S+ has failed: .*InvalidCPUInfo/);
      assert.deepEqual([nodesIn(cluster.deleted), seconds < 15], [[1], true]);
    });

    for (const [fault, when, holds] of [
      ["local", "at once", (seconds) => seconds < 15],
      ["remote", "at the timeout", (seconds) => seconds >= 900],
    ] as const) {
      it(`stops ${when} if it runs, and tells of a ${fault} fault`, async () => {
        const cluster = outdated(2);
        cluster.runsDespiteFault = true;
        cluster.fault = (_app, _node, pod) => (isNew(pod) ? says("no such pool", fault) : undefined);
        const { error, seconds } = await timed(cluster);
        assert.match(error, /stopped at node node1: .*no such pool/);
        assert.ok(holds(seconds), `${seconds} s`);
      });
    }

    it("does not wait for the slow nodes beside it, and names them", async () => {
      const cluster = outdated(4, { nodesAtOnce: 2 });
      cluster.runsDespiteFault = true;
      cluster.startSeconds = (app, node) => (app === "libvirt" && node === "node2" ? 800 : 3);
      cluster.fault = (_app, node, pod) => (node === "node3" && isNew(pod) ? says("full disk", "local") : undefined);
      const { error, seconds } = await timed(cluster);
      assert.match(error, /stopped at node node3: .*full disk\nNode node2 was not finished/);
      assert.ok(seconds < 100);
    });

    it("does not hold an older pod's last crash against the restart that mends it", async () => {
      const cluster = outdated(2);
      const finishedAt = new Date();
      const isCured = () => cluster.deleted.length > 0 && Date.now() > +finishedAt + 30_000;
      cluster.crash = (app, node) =>
        app === "nova-compute" && node === "node1" ? { message: "no libvirt", finishedAt } : undefined;
      cluster.fault = (app, node) => (app === "nova-compute" && node === "node1" && !isCured() ? "down" : undefined);
      assert.equal(await cluster.roll(), undefined);
    });
  });

  describe("looking back", () => {
    for (const [nodes, left] of [
      [3, "other nodes"],
      [1, "nothing"],
    ] as const) {
      it(`stops at a pod that crashes soon after it is ready, and so does the next run, with ${left} to restart`, async () => {
        const cluster = outdated(nodes, { nodesAtOnce: 3 });
        cluster.crash = (_app, _node, pod) => {
          const finishedAt = new Date(+pod.metadata.creationTimestamp + Math.floor(ageOf(pod) / 40) * 40_000);
          return isNew(pod) && ageOf(pod) >= 40 ? { message: "libvirtd has ended", finishedAt } : undefined;
        };
        const { error, seconds } = await timed(cluster);
        assert.match(error, /node node1: it was ready and then became unready: .*libvirtd has ended/);
        assert.deepEqual([nodesIn(cluster.deleted), seconds < 45], [[1], true]);

        assert.match(await cluster.roll(), /node node1: .*libvirtd has ended/);
        assert.deepEqual(cluster.deleted, []);
      });
    }

    it("stops at a pod that is ready and unready by turns", async () => {
      const cluster = outdated(3);
      cluster.fault = (_app, _node, pod) => (isNew(pod) && ageOf(pod) % 10 > 5 ? "flaps" : undefined);
      assert.match(await cluster.roll(), /node node1: libvirt keeps turning unready/);
      assert.deepEqual(nodesIn(cluster.deleted), [1]);
    });

    for (const [when, restarts] of [
      ["in the middle", 3],
      ["while the last node settles", 5],
    ] as const) {
      it(`stops when the first node falls ill ${when}`, async () => {
        const cluster = outdated(5, { settleSeconds: 10 });
        const isIll = (app, node) => app === "libvirt" && node === "node1" && cluster.deleted.length >= restarts;
        cluster.fault = (app, node) => (isIll(app, node) ? "out of memory" : undefined);
        const { error, seconds } = await timed(cluster);
        assert.match(error, /node node1: it was ready and then became unready: .*out of memory/);
        assert.deepEqual([cluster.deleted.length, seconds < 200], [restarts, true]);
      });
    }

    it("does not end in a good moment of a node that began to flap after it had settled", async () => {
      const cluster = outdated(2, { settleSeconds: 30 });
      const isDown = (age: number) => age > 55 && age % 25 > 5 && age % 25 < 20;
      cluster.fault = (_app, node, pod) => (node === "node1" && isNew(pod) && isDown(ageOf(pod)) ? "flaps" : undefined);
      assert.match(await cluster.roll(), /node node1: libvirt keeps turning unready/);
    });

    it("only pauses for a nova whose probe notices the new libvirt late", async () => {
      const cluster = outdated(2);
      const start = Date.now();
      const isLate = () => Date.now() > start + 10_000 && Date.now() < start + 100_000;
      cluster.fault = (app, node) =>
        app === "nova-compute" && node === "node1" && isLate() ? "no libvirt" : undefined;
      const { error, deletions } = await timed(cluster);
      assert.equal(error, undefined);
      assert.ok(deletions[1] >= 160);
    });

    it("does not take nova's last probe for proof that it works with a new libvirt", async () => {
      const cluster = outdated(2, { settleSeconds: 0 });
      const [connects, exec] = [Date.now() + 12_000, cluster.exec.bind(cluster)];
      cluster.exec = (pod, container, command) =>
        container === "nova-compute" && Date.now() < connects
          ? Promise.reject(new Error("exit code 1"))
          : exec(pod, container, command);
      const { error, deletions } = await timed(cluster);
      assert.deepEqual([error, deletions[1] >= 12], [undefined, true]);
    });

    it("lets an operator cordon a finished node and switch it off", async () => {
      const cluster = outdated(3);
      const machine = cluster.machines.get("node1");
      cluster.onDelete = (node) => node === "node2" && Object.assign(machine, { cordoned: true, dead: true });
      cluster.fault = (_app, node) => (cluster.machines.get(node).dead ? "off" : undefined);
      assert.equal(await cluster.roll(), undefined);
    });

    it("lets the node of a killed run settle before it restarts another", async () => {
      const cluster = outdated(2);
      await cluster.deletePod((await cluster.pods("node1"))[0]);
      cluster.startSeconds = () => 0;
      const { deletions } = await timed(cluster);
      assert.deepEqual([nodesIn(cluster.deleted), deletions[0] >= 60], [[2], true]);
    });
  });

  describe("with a new image", () => {
    const withImage = (config = {}) =>
      new FakeCluster(plain(2)).apply({ images: { nova: "example.com/denied:2" }, ...change, ...config });

    it("stops at once with every pod running, if there is no such image", async () => {
      const cluster = withImage();
      cluster.pullFault = (image) => `failed to resolve reference "${image}": not found`;
      const { error, seconds } = await timed(cluster);
      assert.match(error, /node node1: it cannot pull example.com\/denied:2, and its pods run as before: .*not found/);
      assert.deepEqual([cluster.deleted, cluster.pullers, seconds < 5], [[], [], true]);
    });

    it("waits for a registry that is away, and deletes the pods only then", async () => {
      const cluster = withImage();
      const back = Date.now() + 300_000;
      cluster.pullFault = (image) => (Date.now() < back ? `pulling ${image}: 503 Service Unavailable` : undefined);
      const { error, deletions } = await timed(cluster);
      assert.deepEqual([error, deletions[0] >= 300, cluster.pullers], [undefined, true, []]);
    });

    it("pulls only what is new, unless every start pulls", async () => {
      const pulledFor = async (cluster: FakeCluster) => {
        const pulled = new Set();
        cluster.pullFault = (image) => void pulled.add(image);
        await cluster.roll();
        return pulled.size;
      };
      assert.equal(await pulledFor(outdated(1)), 0);
      assert.equal(await pulledFor(withImage()), 1);
      const images = { pullPolicy: "Always" };
      assert.equal(await pulledFor(new FakeCluster(plain(1), 0, { images }).apply({ images, ...change })), 1);
    });

    it("warns once and goes on, if a quota refuses the pod that pulls", async () => {
      const cluster = withImage();
      cluster.createPod = () => Promise.reject(new Refusal(403, "pods is forbidden"));
      assert.deepEqual([await cluster.roll(), cluster.deleted.length], [undefined, 4]);
      assert.match(cluster.warned.join("\n"), /^New images are not pulled ahead.*pods is forbidden$/);
    });
  });
});
