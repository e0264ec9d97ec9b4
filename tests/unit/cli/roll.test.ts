import assert from "node:assert/strict";
import { basename } from "node:path";
import { mock } from "node:test";
import { asStackFile } from "../../../cli/adopt";
import { rollByHand } from "../../../cli/roll/by-hand";
import { run } from "../../../tools/toolchain/run";
import { baseConfig, FakeCluster, useOwnClock } from "../../support/fake-cluster";
import { json, StandInApi, status } from "../../support/stand-in-api";

const pools = { pets: { rollout: { manual: true } } };
const change = { pools, libvirt: { conf: { libvirtd: { max_workers: 7 } } } };
const outdatedFleet = () => new FakeCluster(["pets", "default", "pets"], 0, { pools }).apply(change);
const guests = (...pairs) => pairs.map(([name, pid]) => ({ name, pid }));
const byHand = (cluster: FakeCluster, choice = {}) => cluster.run((rollout) => rollByHand(rollout, choice));

/** A server that is told to migrate is busy for two seconds, and then on the host "elsewhere". */
function fakeNova(servers = []) {
  const services = [1, 2, 3].map((n) => ({
    id: `id-of-node${n}`,
    host: `node${n}.example.com`,
    disabled: false,
    reason: null,
  }));
  const answer = (value?) => Promise.resolve(structuredClone(value));
  const set = (list, id, fields) =>
    answer(
      void Object.assign(
        list.find((one) => one.id === id),
        fields,
      ),
    );
  return {
    reasons: () => services.map(({ reason }) => reason),
    services: () => answer(services),
    serviceOf: (id) => answer(services.find((service) => service.id === id)),
    disable: ({ id }, reason) => set(services, id, { disabled: true, reason }),
    enable: ({ id }) => set(services, id, { disabled: false, reason: null }),
    serversOn: (host) => answer(servers.filter((server) => server.host === host)),
    server: (id) => answer(servers.find((server) => server.id === id)),
    isMigrating: () => answer(false),
    liveMigrate(id) {
      setTimeout(() => void set(servers, id, { task: null, host: "elsewhere" }), 2000);
      return set(servers, id, { task: "migrating" });
    },
  };
}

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
    assert.deepEqual(cluster.deleted, ["libvirt@node1", "nova-compute@node1"]);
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

  describe("--drain", () => {
    const markFor = (uid: string) => `computectl roll --drain has not finished with node node1 (${uid})`;
    const server = (id: string, status: string, task = null) => ({ id, status, task, host: "node1.example.com" });

    it("waits for a busy server, moves those that run, and names those that stay", async () => {
      const servers = [
        server("off", "SHUTOFF"),
        server("busy", "ACTIVE", "image_snapshot"),
        server("paused", "PAUSED"),
      ];
      const [cluster, nova] = [outdatedFleet(), fakeNova(servers)];
      setTimeout(() => (servers[1].task = null), 9000);
      let hostsAtRestart;
      cluster.onDelete = () => (hostsAtRestart ??= servers.map(({ host }) => host));

      await byHand(cluster, { nova });

      assert.deepEqual(hostsAtRestart, ["node1.example.com", "elsewhere", "elsewhere"]);
      assert.match(cluster.progress.join(), /server off stays/);
      assert.deepEqual(nova.reasons(), [null, null, null]);
    });

    it("empties a named node that is up to date, and restarts nothing", async () => {
      const [cluster, servers] = [new FakeCluster(["default"]), [server("a", "ACTIVE")]];
      await byHand(cluster, { nova: fakeNova(servers), nodes: ["node1"] });
      assert.deepEqual([servers[0].host, cluster.deleted], ["elsewhere", []]);
    });

    it("does not drain a node that it will skip", async () => {
      const [cluster, servers] = [outdatedFleet(), [server("a", "ACTIVE")]];
      cluster.machines.get("node1").cordoned = true;
      const { steps } = await byHand(cluster, { nova: fakeNova(servers) });
      assert.deepEqual([steps[0].skipped, servers[0].host], ["is cordoned", "node1.example.com"]);
    });

    it("moves no guest for an image that the node cannot pull", async () => {
      const [cluster, servers] = [outdatedFleet(), [server("a", "ACTIVE")]];
      cluster.apply({ pools, images: { libvirt: "example.com/missing:1" } }).pullFault = () => "not found";
      assert.match((await byHand(cluster, { nova: fakeNova(servers) })).error, /cannot pull/);
      assert.equal(servers[0].host, "node1.example.com");
    });

    it("keeps a node that it broke disabled, and enables it once a revert has mended it", async () => {
      const [cluster, nova] = [outdatedFleet(), fakeNova()];
      cluster.apply({ pools, images: { libvirt: "example.com/bad:1" } });
      cluster.fault = (_app, _node, { spec }) =>
        spec.containers[0].image.includes("/bad") ? "no such image" : undefined;

      assert.match((await byHand(cluster, { nova })).error, /no such image. Its service stays disabled/);
      assert.match(nova.reasons()[0], /node node1 \(uid-node1\)$/);

      assert.equal((await byHand(cluster.apply({ pools }), { nova })).error, undefined);
      assert.deepEqual([cluster.deleted, nova.reasons()], [["libvirt@node1"], [null, null, null]]);
    });

    it("leaves a host disabled if an operator does that during the drain", async () => {
      const [cluster, nova] = [outdatedFleet(), fakeNova()];
      cluster.onDelete = (node) => void nova.disable({ id: `id-of-${node}` }, "bad memory");
      await byHand(cluster, { nova, nodes: ["node1"] });
      assert.equal(nova.reasons()[0], "bad memory");
    });

    it("stops when a migration that an earlier run began leaves its server in error", async () => {
      const [cluster, servers] = [outdatedFleet(), [server("a", "MIGRATING", "migrating")]];
      setTimeout(() => Object.assign(servers[0], { status: "ERROR", task: null }), 3000);
      const nova = { ...fakeNova(servers), whyNotMigrated: () => Promise.resolve("no route") };
      assert.match((await byHand(cluster, { nova })).error, /migration of server a failed: no route/);
      assert.deepEqual(cluster.deleted, []);
    });

    it("does not enable a host that an earlier run left broken, just because nova fails", async () => {
      const [cluster, nova] = [outdatedFleet(), fakeNova()];
      cluster.fault = (app, node) => (app === "libvirt" && node === "node1" ? "broken" : undefined);
      await nova.disable({ id: "id-of-node1" }, markFor("uid-node1"));

      const { error } = await byHand(cluster, { nova: { ...nova, serversOn: () => Promise.reject(new Error("503")) } });

      assert.match(error, /503/);
      assert.match(nova.reasons()[0], /has not finished/);
    });

    it("touches nothing with the credentials of another cloud, even one that is draining a node of that name", async () => {
      const [cluster, nova] = [outdatedFleet(), { ...fakeNova(), serviceOf: () => Promise.resolve(undefined) }];
      await nova.disable({ id: "id-of-node1" }, markFor("elsewhere"));
      assert.match((await byHand(cluster, { nova })).error, /knows no hypervisor id-of-node1/);
      assert.deepEqual([cluster.deleted, nova.reasons()], [[], [markFor("elsewhere"), null, null]]);
    });
  });
});

describe("computectl roll, in a namespace that two stacks share", () => {
  const api = new StandInApi();

  it("plans no restart of the other stack's pods", async () => {
    const cluster = new FakeCluster(["default"], 1).apply({ libvirt: change.libvirt });
    const lists = { daemonsets: "daemonSets", controllerrevisions: "revisions", pods: "pods", nodes: "nodes" };
    api.otherwise = async (response, call) => {
      if (call.path.includes("watch=true")) return;
      const list = lists[basename(call.path.replace(/\?.*/, ""))];
      (list ? json({ items: await cluster[list]() }) : status(404))(response, call);
    };
    api.save(api.config());
    const restartsFor = async (settings: object) => {
      const file = api.save(asStackFile({ ...settings, cluster: { context: "prod" } }), "stack.yaml");
      const args = [require.resolve("../../../cli/computectl.js"), "roll", "--config", file, "--dry-run", "--json"];
      return JSON.parse(await run(process.execPath, args)).steps.flatMap(({ restart }) => restart);
    };

    assert.deepEqual(await restartsFor({ controlPlane: baseConfig.controlPlane }), ["libvirt"]);
    assert.deepEqual(await restartsFor({ keepalived: baseConfig.keepalived }), []);
  });
});
