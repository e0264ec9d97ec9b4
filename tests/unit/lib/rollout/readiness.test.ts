import assert from "node:assert/strict";
import { FakeCluster, useOwnClock } from "../../../support/fake-cluster";
import { ageOf, isNew, libvirtChange, nodesIn, on, outdated, plain, timed } from "../../../support/rollout";

const says = (text: string, fault: string) => `${text}\n{"state": "unready", "fault": "${fault}"}`;
const exporterChange = { images: { exporter: "example.com/exporter:2" } };

describe("the wait for a node's health", () => {
  useOwnClock();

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

  describe("after the node is ready", () => {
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

  describe("with a new exporter", () => {
    const isNew = ({ spec }) => spec.containers[0].image === exporterChange.images.exporter;

    for (const seconds of [0, 30]) {
      it(`stops at the first node, in the next run too, if it crashes after ${seconds} s`, async () => {
        const cluster = new FakeCluster(plain(3)).apply({ ...exporterChange, rollout: { nodesAtOnce: 3 } });
        cluster.crash = (_app, _node, pod) =>
          isNew(pod) && Date.now() >= Number(pod.metadata.creationTimestamp) + seconds * 1000
            ? { message: "unknown flag", finishedAt: new Date() }
            : undefined;

        assert.match(await cluster.roll(), /stopped at node node1: .*exporter.*unknown flag/);
        assert.deepEqual(cluster.deleted, on("libvirt-exporter", 1));
        assert.match(await cluster.roll(), /stopped at node node1: .*unknown flag/);
        assert.deepEqual(cluster.deleted, []);
        assert.deepEqual([await cluster.apply({}).roll(), cluster.deleted], [undefined, on("libvirt-exporter", 1)]);
      });
    }

    async function secondsFor(change: object): Promise<number> {
      const [cluster, start] = [new FakeCluster(plain(10)).apply(change), Date.now()];
      cluster.longestTick = 500;
      assert.equal(await cluster.roll(), undefined);
      return (Date.now() - start) / 1000;
    }

    it("lets it settle on one node only", async () => {
      assert.ok((await secondsFor(exporterChange)) < 120);
    });

    it("adds no time to the nodes after the first", async () => {
      assert.ok((await secondsFor({ ...libvirtChange, ...exporterChange })) < (await secondsFor(libvirtChange)) + 10);
    });
  });
});
