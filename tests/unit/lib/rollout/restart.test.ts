import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mock } from "node:test";
import { novaDaemon } from "../../../../components/nova-compute/daemon";
import { FakeCluster, useOwnClock } from "../../../support/fake-cluster";
import { libvirtChange, novaChange, on, plain } from "../../../support/rollout";

const resize = [{ server: "a-uuid", task: "resize" }];
const noAnswer = JSON.stringify({ error: "timed out" });

function resizingFor(seconds: number) {
  const end = Date.now() + seconds * 1000;
  return () => (Date.now() < end ? resize : []);
}

describe("a node in a rollout", () => {
  useOwnClock();

  it("goes quiet before each of its restarts, with one question if it is idle", async () => {
    const cluster = new FakeCluster(plain(2)).apply({ ...libvirtChange, ...novaChange });
    let questions = 0;
    cluster.novaSays = () => void questions++;
    assert.equal(await cluster.roll(), undefined);
    assert.deepEqual([cluster.deleted.length, cluster.interrupted, questions], [4, [], 4]);
  });

  for (const [app, change] of [
    ["nova-compute", novaChange],
    ["libvirt", libvirtChange],
  ] as const) {
    it(`finishes its work before ${app} restarts, and takes no more meanwhile`, async () => {
      const cluster = new FakeCluster(plain(1)).apply(change);
      const held = new Set<boolean>();
      cluster.tasks.set("node1", resizingFor(300));
      cluster.onTick = () => cluster.heldUntil.has("node1") && held.add(cluster.isHeld("node1"));

      assert.equal(await cluster.roll(), undefined);

      assert.deepEqual([cluster.deleted, cluster.interrupted, [...held]], [on(app, 1), [], [true]]);
      assert.match(cluster.progress.join("\n"), /node1: .* busy with server a-uuid \(resize\)/);
    });
  }

  it("is asked although nova's startup probe has not passed", async () => {
    const cluster = new FakeCluster(plain(1)).apply(novaChange);
    cluster.runsDespiteFault = true;
    cluster.fault = (app) => (app === "nova-compute" && cluster.deleted.length === 0 ? "starting" : undefined);
    cluster.tasks.set("node1", resizingFor(300));
    assert.equal(await cluster.roll(), undefined);
    assert.deepEqual(cluster.interrupted, []);
  });

  it("is not restarted while nova names no server but is not quiet", async () => {
    const cluster = new FakeCluster(plain(1)).apply(novaChange);
    cluster.novaSays = () => JSON.stringify({ answer: { busy: [], quiet: false } });
    assert.match(await cluster.roll(), /node1 was still busy/);
    assert.deepEqual(cluster.deleted, []);
  });

  it("is restarted at once if nova has not started", async () => {
    const cluster = new FakeCluster(plain(1)).apply(novaChange);
    cluster.novaSays = () => JSON.stringify({ answer: null });
    assert.deepEqual([await cluster.roll(), cluster.deleted], [undefined, on("nova-compute", 1)]);
  });

  describe("whose nova is of 0.2.0", () => {
    async function oldCluster(nodes: number) {
      const cluster = new FakeCluster(plain(nodes));
      for (const { spec } of await cluster.pods())
        spec.containers = spec.containers.map((container) => ({ ...container, lifecycle: undefined }));
      return cluster.apply({ ...libvirtChange, ...novaChange });
    }

    it("is sent the question itself, which has no answer before nova has started", async () => {
      const printed: string[] = [];
      const ask = ([program, ...args]: string[]) => {
        printed.push(execFileSync(program, args, { encoding: "utf8" }));
        return Promise.resolve(printed.at(-1));
      };
      assert.equal(await novaDaemon.work.quiesce(ask), undefined);
      assert.deepEqual(printed, ["", '{"answer": null}\n']);
    });

    it("finishes its work, and gets the new nova before libvirt restarts", async () => {
      const cluster = await oldCluster(1);
      const down: string[] = [];
      cluster.tasks.set("node1", resizingFor(300));
      cluster.onDelete = () => cluster.deleted.length === 2 && down.push(...cluster.nodesDown(["nova-compute"]));
      assert.equal(await cluster.roll(), undefined);
      assert.deepEqual([cluster.deleted, cluster.interrupted, down], [["nova-compute@node1", "libvirt@node1"], [], []]);
    });

    it("has a broken libvirt mended first", async () => {
      const cluster = await oldCluster(1);
      cluster.fault = (app) => (app === "libvirt" && cluster.deleted.length === 0 ? "broken" : undefined);
      assert.deepEqual([await cluster.roll(), cluster.deleted], [undefined, ["libvirt@node1", "nova-compute@node1"]]);
    });

    it("gets the new libvirt too if the new nova needs that", async () => {
      const cluster = await oldCluster(1);
      cluster.fault = (app) => (app === "nova-compute" && cluster.deleted.length === 1 ? "no SPICE" : undefined);
      assert.deepEqual([await cluster.roll(), cluster.deleted], [undefined, ["nova-compute@node1", "libvirt@node1"]]);
    });

    it("stops the rollout if the new nova never becomes ready", async () => {
      const cluster = await oldCluster(2);
      cluster.fault = (app, node) =>
        app === "nova-compute" && cluster.deleted.includes(`${app}@${node}`) ? "broken" : undefined;
      assert.match(await cluster.roll(), /stopped at node node1: .*broken/);
      assert.deepEqual(cluster.deleted, ["nova-compute@node1", "libvirt@node1"]);
    });
  });

  it("is not held for a migration that only libvirt knows of, and restarts right after it", async () => {
    const cluster = new FakeCluster(plain(1)).apply(novaChange);
    const end = Date.now() + 100_000;
    let [wasHeld, deletedAt] = [false, 0];
    cluster.longestTick = 1000;
    cluster.migrations.set("node1", () => Date.now() < end);
    cluster.onTick = () => (wasHeld ||= Date.now() < end && cluster.isHeld("node1"));
    cluster.onDelete = () => (deletedAt = Date.now());
    assert.equal(await cluster.roll(), undefined);
    assert.deepEqual([wasHeld, cluster.interrupted], [false, []]);
    assert.ok(deletedAt >= end && deletedAt < end + 5000);
  });

  it("is asked again if its answer has grown old", async () => {
    const cluster = new FakeCluster(plain(1)).apply(novaChange);
    let looks = 0;
    cluster.migrations.set("node1", () => {
      if (looks++ === 0) mock.timers.tick(31_000);
      return false;
    });
    assert.deepEqual([await cluster.roll(), cluster.interrupted], [undefined, []]);
  });

  describe("whose nova does not answer", () => {
    it("is left alone while it is ready", async () => {
      const cluster = new FakeCluster(plain(1)).apply(novaChange);
      cluster.novaSays = () => noAnswer;
      assert.match(await cluster.roll(), /after 900 s, nova-compute does not say what it is doing: timed out/);
      assert.deepEqual(cluster.deleted, []);
    });

    it("is restarted after a minute if it is not ready", async () => {
      const cluster = new FakeCluster(plain(1)).apply(novaChange);
      const start = Date.now();
      let waited = 0;
      cluster.runsDespiteFault = true;
      cluster.fault = (app) => (app === "nova-compute" && cluster.deleted.length === 0 ? "it hangs" : undefined);
      cluster.novaSays = () => noAnswer;
      cluster.onDelete = () => (waited = Date.now() - start);
      assert.equal(await cluster.roll(), undefined);
      assert.ok(waited >= 60_000 && waited < 120_000);
      assert.match(cluster.warned.join(), /node1 is restarted without going quiet/);
    });
  });

  describe("that is busy at the limit", () => {
    it("takes servers again, does not raise the limit, and is tried last", async () => {
      const cluster = new FakeCluster(plain(3)).apply({ ...novaChange, rollout: { nodesAtOnce: 3 } });
      const seen: [number, boolean][] = [];
      cluster.tasks.set("node1", () => (cluster.deleted.length < 2 ? resize : []));
      cluster.onDelete = () => seen.push([cluster.nodesDown().length, cluster.isHeld("node1")]);

      assert.equal(await cluster.roll(), undefined);

      assert.deepEqual([cluster.deleted, cluster.interrupted], [on("nova-compute", 2, 3, 1), []]);
      assert.deepEqual(seen, Array(3).fill([1, false]));
    });

    it("fails the update the second time, after the rest, with the server and its task", async () => {
      const cluster = new FakeCluster(plain(3)).apply(novaChange);
      cluster.tasks.set("node1", () => resize);
      cluster.tasks.set("node2", () => (cluster.deleted.length === 0 ? resize : []));
      assert.match(await cluster.roll(), /\nNode node1 was still busy after 900 s with server a-uuid \(resize\)\./);
      assert.deepEqual([cluster.deleted, cluster.isHeld("node1")], [on("nova-compute", 3, 2), false]);
    });

    it("restarts only what is left at its second turn", async () => {
      const cluster = new FakeCluster(plain(2)).apply({ ...libvirtChange, ...novaChange });
      cluster.tasks.set("node1", () => (cluster.deleted.length === 1 ? resize : []));
      assert.equal(await cluster.roll(), undefined);
      assert.deepEqual(cluster.deleted, [...on("libvirt", 1, 2), ...on("nova-compute", 2, 1)]);
    });

    it("stops the rollout if the half that has restarted fails meanwhile", async () => {
      const cluster = new FakeCluster(plain(2)).apply({ ...libvirtChange, ...novaChange });
      const breaksAt = Date.now() + 300_000;
      cluster.tasks.set("node1", () => (cluster.deleted.length === 1 ? resize : []));
      cluster.fault = (app, node) =>
        app === "libvirt" && node === "node1" && Date.now() > breaksAt ? "full disk" : undefined;
      assert.match(await cluster.roll(), /stopped at node node1: .*full disk/);
      assert.deepEqual(cluster.deleted, on("libvirt", 1));
    });
  });

  for (const [event, happen] of [
    ["it is cordoned", (cluster: FakeCluster) => (cluster.machines.get("node1").cordoned = true)],
    ["the rollout stops", (cluster: FakeCluster) => cluster.apply({})],
  ] as const) {
    it(`takes servers again at once when ${event}`, async () => {
      const cluster = new FakeCluster(plain(1)).apply(novaChange);
      cluster.longestTick = 1000;
      cluster.tasks.set("node1", () => resize);
      cluster.onTick = () => cluster.isHeld("node1") && happen(cluster);
      await cluster.roll();
      assert.deepEqual([cluster.deleted, cluster.heldUntil.get("node1")], [[], 0]);
    });
  }

  it("is not held while another node blocks the rollout", async () => {
    const cluster = new FakeCluster(plain(2)).apply(novaChange);
    const start = Date.now();
    const isBetween = (from: number, to: number) => Date.now() > start + from * 1000 && Date.now() < start + to * 1000;
    const held = new Set<boolean>();
    cluster.longestTick = 1000;
    cluster.tasks.set("node2", resizingFor(300));
    cluster.fault = (app, node) =>
      app === "nova-compute" && node === "node1" && isBetween(100, 140) ? "x" : undefined;
    cluster.onTick = () => isBetween(105, 135) && held.add(cluster.isHeld("node2"));
    assert.equal(await cluster.roll(), undefined);
    assert.deepEqual([[...held], cluster.interrupted], [[false], []]);
  });

  describe("on a node with a migration in flight", () => {
    for (const [app, change] of [
      ["nova-compute", novaChange],
      ["libvirt", libvirtChange],
    ] as const) {
      it(`restarts ${app} only when a nova that gives no answer has had time to finish it`, async () => {
        const cluster = new FakeCluster(plain(1)).apply(change);
        const end = Date.now() + 300_000;
        let deletedAt = 0;
        cluster.novaSays = () => JSON.stringify({ answer: null });
        cluster.migrations.set("node1", () => Date.now() < end);
        cluster.onDelete = () => (deletedAt = Date.now());

        assert.equal(await cluster.roll(), undefined);
        assert.ok(deletedAt > end + 15_000);
      });
    }

    it("fails after the other nodes, with the guest's name and nothing restarted there", async () => {
      const cluster = new FakeCluster(plain(2)).apply(libvirtChange);
      cluster.migrations.set("node1", () => true);
      assert.match(await cluster.roll(), /Node node1 was still busy after 900 s with the migration of instance-7\./);
      assert.deepEqual(cluster.deleted, on("libvirt", 2));
    });

    it("restarts nothing while it cannot tell", async () => {
      const cluster = new FakeCluster(plain(1)).apply(libvirtChange);
      cluster.exec = () => Promise.reject(new Error("cannot exec: 403"));
      assert.match(await cluster.roll(), /cannot exec: 403/);
      assert.deepEqual(cluster.deleted, []);
    });
  });
});
