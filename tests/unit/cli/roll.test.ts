import assert from "node:assert/strict";
import { mock } from "node:test";
import { rollByHand } from "../../../lib/hypervisors/roll/roll";
import { computectl } from "../../support/computectl";
import { FakeCluster, useOwnClock } from "../../support/fake-cluster";

const pools = { pets: { rollout: { manual: true } } };
const change = { pools, libvirt: { conf: { libvirtd: { max_workers: 7 } } } };
const outdatedFleet = () => new FakeCluster(["pets", "default", "pets"], 0, { pools }).apply(change);
const guests = (...pairs) => pairs.map(([name, pid]) => ({ name, pid }));
const byHand = (cluster: FakeCluster, choice = {}) => cluster.run((rollout) => rollByHand(rollout, choice));

describe("computectl roll", () => {
  useOwnClock();

  for (const [what, choice, nodes] of [
    ["every outdated node, hand-rolled or not", {}, [1, 2, 3]],
    ["a pool", { pools: ["pets"] }, [1, 3]],
    ["a node", { nodes: ["node2"] }, [2]],
    ["nothing in a dry run", { dryRun: true }, []],
  ] as const) {
    it(`restarts ${what}`, async () => {
      const cluster = outdatedFleet();
      assert.equal((await byHand(cluster, choice)).error, undefined);
      assert.deepEqual(
        cluster.deleted,
        nodes.map((node) => `libvirt@node${node}`),
      );
    });
  }

  it("restarts current pods with --force, of the chosen nodes alone", async () => {
    const cluster = new FakeCluster(["pets", "default"], 2, { pools });
    assert.deepEqual((await byHand(cluster, { pools: ["pets"] })).steps, []);
    assert.equal((await byHand(cluster, { pools: ["pets"], force: true })).error, undefined);
    assert.deepEqual(cluster.deleted, ["libvirt@node1", "nova-compute@node1", "drain-agent@node1"]);
  });

  it("does not call a node done that fell ill afterwards", async () => {
    const cluster = outdatedFleet();
    cluster.fault = (app, node) => (node === "node1" && cluster.deleted.length === 3 ? "ill" : undefined);
    const { steps } = await byHand(cluster);
    assert.deepEqual(steps.map(({ done }) => done).slice(0, 2), [false, true]);
  });

  it("refuses a name that it does not know, before it touches any other", async () => {
    const cluster = outdatedFleet();
    await assert.rejects(
      byHand(cluster, { nodes: ["node1"], pools: ["pest"] }),
      /--pool: "pest" .* did you mean "pets"/,
    );
    assert.deepEqual(cluster.deleted, []);
  });

  it("stops when a guest has gone or has another process, but not for one that was migrating", async () => {
    const cluster = outdatedFleet();
    cluster.guests.set("node1", guests(["kept", 1], ["gone", 2], ["rebooted", 3], ["instance-7", 4]));
    const landed = Date.now() + 5000;
    cluster.migrations.set("node1", () => Date.now() < landed);
    setTimeout(() => cluster.guests.get("node1").pop(), 5000);
    cluster.onDelete = (node) => cluster.guests.set(node, guests(["kept", 1], ["rebooted", 9]));

    assert.match((await byHand(cluster)).error, /stopped at node node1: gone, rebooted stopped meanwhile/);
    assert.deepEqual(cluster.deleted, ["libvirt@node1"]);
  });

  describe("while nova migrates two guests off a node in turn", () => {
    const both = { ...change, nova: { reservedMemoryMiB: 2048 } };

    function migrateInTurn(cluster: FakeCluster): void {
      const start = Date.now();
      cluster.migrations.set("node1", () => Date.now() >= start + 1000 && Date.now() < start + 15_000);
      for (const seconds of [8, 15]) setTimeout(() => cluster.guests.get("node1").pop(), seconds * 1000);
    }
    function fleet(): FakeCluster {
      const cluster = new FakeCluster(["default"], 0, { pools }).apply(both);
      cluster.guests.set("node1", guests(["kept", 1], ["second", 2], ["instance-7", 3]));
      return cluster;
    }

    it("takes neither for lost, before the first restart", async () => {
      const cluster = fleet();
      migrateInTurn(cluster);
      mock.timers.tick(1000);
      assert.equal((await byHand(cluster)).error, undefined);
      assert.match(cluster.progress.join(), /1 of 1 guests run as before/);
    });

    it("takes neither for lost, between two restarts", async () => {
      const cluster = fleet();
      cluster.onDelete = () => cluster.deleted.length === 1 && migrateInTurn(cluster);
      assert.equal((await byHand(cluster)).error, undefined);
      assert.deepEqual(cluster.deleted, ["libvirt@node1", "nova-compute@node1"]);
    });

    it("still notices a guest that the first restart cost", async () => {
      const cluster = fleet();
      cluster.onDelete = () => (cluster.guests.get("node1").shift(), migrateInTurn(cluster));
      assert.match((await byHand(cluster)).error, /node1: kept stopped meanwhile/);
      assert.deepEqual(cluster.deleted, ["libvirt@node1"]);
    });
  });

  it("outlasts a failure of any one call to the cluster, and still counts the guests", async () => {
    const rollWithFailure = async (failing: number) => {
      const cluster = new FakeCluster(["default"], 0, { pools }).apply(change);
      cluster.guests.set("node1", guests(["kept", 1]));
      let calls = 0;
      for (const method of ["exec", "deletePod"]) {
        const real = cluster[method].bind(cluster);
        cluster[method] = (...args) => (++calls === failing ? Promise.reject(new Error("refused")) : real(...args));
      }
      assert.equal((await byHand(cluster)).error, undefined, `call ${failing}`);
      assert.match(cluster.progress.join(), /1 of 1 guests run as before/);
      return calls;
    };
    const calls = await rollWithFailure(0);
    for (let failing = 1; failing <= calls; failing++) await rollWithFailure(failing);
  });

  it("skips a node that stops being a hypervisor after its pod was deleted, without waiting for another", async () => {
    const cluster = outdatedFleet();
    const [nodes, pods] = [cluster.nodes.bind(cluster), cluster.pods.bind(cluster)];
    const isRetired = (name: string) => name === "node1" && cluster.deleted.length > 0;
    const withoutLabels = (node) => ({ ...node, metadata: { ...node.metadata, labels: {} } });
    cluster.nodes = async () =>
      (await nodes()).map((node) => (isRetired(node.metadata.name) ? withoutLabels(node) : node));
    cluster.pods = async (name) => (await pods(name)).filter(({ spec }) => !isRetired(spec.nodeName));

    const { steps, error } = await byHand(cluster);
    assert.equal(error, undefined);
    assert.deepEqual(
      steps.map(({ skipped, done }) => skipped ?? done),
      ["no longer has the labels for libvirt", true, true],
    );
  });

  it("waits for a node that changes its pool after its pod was deleted", async () => {
    const cluster = outdatedFleet();
    const pods = cluster.pods.bind(cluster);
    let scheduled = 0;
    cluster.onDelete = (node) => {
      cluster.machines.get(node).pool = "default";
      scheduled = Date.now() + 2000;
    };
    cluster.pods = async (name) => (Date.now() < scheduled ? [] : pods(name));
    assert.equal((await byHand(cluster, { nodes: ["node1"] })).steps[0].done, true);
  });
});

describe("computectl roll, in a namespace that two stacks share", () => {
  useOwnClock();

  it("plans no restart of the other stack's pods", async () => {
    const cluster = new FakeCluster(["default"], 1).apply({ libvirt: change.libvirt });
    const recordOf = (config: object) =>
      [...new FakeCluster([], 0, config).rendered].filter(([name]) => name.includes("deployed"));
    const restartsFor = async (config: object) => {
      cluster.rendered = new Map(recordOf(config));
      return (await computectl(["roll", "--dry-run", "--json"], { cluster })).json.steps.flatMap(
        ({ restart }) => restart,
      );
    };

    assert.deepEqual(await restartsFor({ keepalived: undefined }), ["libvirt"]);
    assert.deepEqual(await restartsFor({ controlPlane: undefined, ceph: undefined, nova: undefined }), []);
  });
});
