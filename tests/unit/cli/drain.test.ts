import assert from "node:assert/strict";
import { drainNodes } from "../../../cli/drain/drain";
import { resumeNodes } from "../../../cli/resume/resume";
import { FakeCloud } from "../../support/fake-cloud";
import { refuse, stage } from "../../support/fake-cloud/compute";
import { FakeCluster, useOwnClock } from "../../support/fake-cluster";

describe("computectl drain and resume", () => {
  useOwnClock();
  let cluster: FakeCluster;
  let cloud: FakeCloud;
  const setUp = () => (cloud = new FakeCloud((cluster = new FakeCluster(["default", "default", "default"]))));
  beforeEach(setUp);

  const drainOn = (site, order = {}, confirm = () => Promise.resolve()) =>
    drainNodes(
      site,
      { nodes: ["node1"], guestsAtOnce: 4, ...order },
      { progress: () => undefined, exclusively: (work) => work(confirm) },
    );
  const drain = (order?, confirm?) => cloud.run((site) => drainOn(site, order, confirm));
  const resume = (order = {}) =>
    cloud.run((site) => resumeNodes(site, { nodes: ["node1"], ...order }, () => undefined));
  const fates = ({ nodes }) => Object.fromEntries(nodes[0].guests.map(({ id, outcome, why }) => [id, why ?? outcome]));
  const reboots = () => [...cloud.servers.values()].filter((one) => one.reboots > 0).map(({ id }) => id);
  const addMixture = () => {
    for (const state of ["ACTIVE", "PAUSED", "SHUTOFF"]) cloud.add(state.toLowerCase(), "node1", { state });
  };
  const allMoved = { active: "ACTIVE on node3", paused: "PAUSED on node3", shutoff: "SHUTOFF on node3" };

  it("empty a cordoned node, keep it disabled, and give it back", async () => {
    addMixture();
    cluster.machines.get("node1").cordoned = true;

    const { room, nodes } = await drain({ reason: "new kernel" });

    assert.deepEqual([room.enough, nodes[0].empty, reboots()], [true, true, []]);
    assert.deepEqual(cloud.whereabouts(), allMoved);
    assert.deepEqual(cloud.migrations.map(({ status }) => status).sort(), ["completed", "completed", "confirmed"]);
    await drain();
    assert.equal(cloud.host("node1").reason, "computectl drain: new kernel");

    assert.match((await resume())[0].message, /nova schedules to node1.example.com; .* uncordon/);
    assert.deepEqual([cloud.host("node1").disabled, cloud.host("node1").shunned], [false, false]);
  });

  it("move as many at once as they may, and none to a node that is drained next", async () => {
    for (let n = 0; n < 8; n++) cloud.add(`s${n}`, "node1", { seconds: n === 0 ? 60 : 3 });
    const started = Date.now();
    await drain({ nodes: ["node1", "node3"], guestsAtOnce: 3 });
    assert.deepEqual([cloud.mostInFlight, cloud.migrations.length, cloud.host("node2").domains.size], [3, 8, 8]);
    assert.ok(Date.now() - started < 70_000, "the slow one held up the others");
  });

  it("finish after a kill at any moment, with no second migration", async () => {
    for (let seconds = 0.5; seconds < 10; seconds++) {
      setUp();
      addMixture();
      await cloud.run(async (site) => {
        void drainOn(site);
        await stage(seconds);
        cloud.intercept = () => new Promise(() => undefined);
        await stage(1.5);
        cloud.intercept = () => undefined;
        assert.equal((await drainOn(site)).nodes[0].empty, true);
      });
      assert.deepEqual([cloud.whereabouts(), cloud.migrations.length], [allMoved, 3], `after ${seconds} s`);
    }
  });

  it("say first that room is short, move what fits, and go on after a refusal", async () => {
    cloud.add("huge", "node1", { memoryMiB: 5000 });
    cloud.add("small", "node1");
    for (const node of ["node2", "node3"]) cloud.add(`on-${node}`, node, { memoryMiB: 4000 });

    const summary = await drain({ guestsAtOnce: 1 });

    assert.match(summary.room.message, /no room for 1 of the 2 guests/);
    assert.match(fates(summary).huge, /^No valid host .*req-0/);
    assert.deepEqual(
      [fates(summary).small, summary.nodes[0].empty, cloud.host("node1").disabled],
      ["moved", false, true],
    );
  });

  it("work where Placement cannot be asked", async () => {
    addMixture();
    cloud.intercept = (request) => request.startsWith("placement") && refuse(403, "Forbidden");
    const { room, nodes } = await drain();
    assert.deepEqual([room.enough, nodes[0].empty, (await resume())[0].enabled], [undefined, true, true]);
  });

  it("send guests only to the named nodes, and only if the scheduler agrees", async () => {
    addMixture();
    cloud.setDisabled(cloud.host("node2"), true, "a fan");
    assert.match(fates(await drain({ to: ["node2"] })).shutoff, /No valid host/);
    assert.equal(cloud.host("node1").domains.size, 3);
    await drain({ to: ["node2", "node3"] });
    assert.deepEqual(cloud.whereabouts(), allMoved);
    await assert.rejects(drain({ to: ["node1"] }), /node1 is to be drained itself/);
  });

  it("send no guest with disks of its own to a pool that would look for them elsewhere", async () => {
    const pools = { local: { nova: { disks: { type: "local" } } } };
    cloud = new FakeCloud(new FakeCluster(["default", "default", "local"], 0, { pools }));
    cloud.add("own", "node1");
    cloud.add("volume", "node1", { bootsFromVolume: true });
    cloud.add("scratch", "node1", { bootsFromVolume: true, ephemeralGiB: 1 });
    cloud.add("drive", "node1", { bootsFromVolume: true, hasConfigDrive: true });

    for (const dryRun of [true, false]) {
      const { own, drive } = fates(await drain({ to: ["node3"], dryRun }));
      for (const fate of [own, drive]) assert.match(fate, /keeps guests' disks as this one does/);
    }
    await drain();

    assert.deepEqual(cloud.whereabouts(), {
      own: "ACTIVE on node2",
      volume: "ACTIVE on node3",
      scratch: "ACTIVE on node2",
      drive: "ACTIVE on node2",
    });
  });

  it("send a guest's own disks to a host that is not the stack's only live", async () => {
    cloud.addHost("node9").memoryMiB *= 2;
    cloud.host("node2").shunned = true;
    cloud.add("on", "node1");
    cloud.add("off", "node1", { state: "SHUTOFF" });
    cloud.add("volume", "node1", { state: "SHUTOFF", bootsFromVolume: true });
    await drain();
    assert.deepEqual(cloud.whereabouts(), {
      on: "ACTIVE on node9",
      off: "SHUTOFF on node3",
      volume: "SHUTOFF on node9",
    });
    assert.equal(cloud.migrations.length, 3);
  });

  it("foresee that a stopped guest stays if only such a host is left", async () => {
    cloud.addHost("node9");
    for (const node of ["node2", "node3"]) cloud.host(node).shunned = true;
    cloud.add("off", "node1", { state: "SHUTOFF" });
    for (const dryRun of [true, false]) assert.match(fates(await drain({ dryRun })).off, /no host of this stack/);
  });

  it("know the stack's host by its address where nova has another name for it", async () => {
    cloud.host("node2").shunned = true;
    cloud.host("node3").host = "rack-7.example.com";
    const nodes = await cluster.nodes();
    nodes[2].status.addresses = [{ type: "InternalIP", address: "192.0.2.3" }];
    cluster.nodes = () => Promise.resolve(nodes);
    cloud.add("off", "node1", { state: "SHUTOFF" });
    await drain();
    assert.deepEqual(cloud.whereabouts(), { off: "SHUTOFF on node3" });
  });

  it("keep the Lease until no migration is being followed, also when nova fails", async () => {
    for (const id of ["a", "b"]) cloud.add(id, "node1");
    cloud.intercept = (request) => request.endsWith("GET servers/b") && refuse(500, "away");
    assert.match((await drain()).nodes[0].error, /answers 500/);
    assert.equal(cloud.whereabouts().a, "ACTIVE on node3");
  });

  describe("with the guard on", () => {
    beforeEach(() => cluster.apply({ nodes: { drainGuard: true } }));
    const mark = async () => (await cluster.node("node1")).metadata.annotations["openstack-compute/drained"];

    it("mark a node only while it is empty and disabled", async () => {
      await drain({ dryRun: true });
      assert.equal(await mark(), undefined);
      await drain();
      assert.equal(await mark(), "yes");
      await resume({ dryRun: true });
      assert.equal(await mark(), "yes");
      await resume();
      assert.equal(await mark(), undefined);

      addMixture();
      setTimeout(() => cloud.setDisabled(cloud.host("node1"), false), 4000);
      await drain();
      assert.equal(await mark(), undefined);
    });

    it("take an old mark off a node that they cannot empty", async () => {
      await drain();
      cloud.add("a", "node1", { state: "SUSPENDED" });
      await drain();
      assert.equal(await mark(), undefined);
    });
  });

  describe("with guests that cannot move live", () => {
    beforeEach(() => {
      cloud.readableSecrets.add("mine");
      cloud.volumes.set("v", { status: "in-use", metadata: {}, encryption_key_id: "theirs" });
      cloud.add("gpu", "node1", { domain: { hasDevice: true } });
      cloud.add("ownTpm", "node1", { domain: { tpmSecret: "mine" } });
      cloud.add("tpm", "node1", { domain: { tpmSecret: "theirs" } });
      cloud.add("stoppedTpm", "node1", { state: "SHUTOFF", domain: { tpmSecret: "theirs" } });
      cloud.add("encrypted", "node1", { state: "SHUTOFF", volumes: ["v"] });
      cloud.add("undefined", "node1", { state: "SHUTOFF" });
      cloud.host("node1").domains.delete("undefined");
    });

    it("name them and leave them as they are", async () => {
      const before = cloud.whereabouts();
      const summary = await drain();
      assert.deepEqual([summary.nodes[0].empty, cloud.whereabouts(), reboots()], [false, before, []]);
      assert.match(fates(summary).gpu, /passed-through device, so it moves only with .*--allow-reboot/);
      assert.match(fates(summary).stoppedTpm, /cannot read the key of its vTPM/);
    });

    it("reboot with --allow-reboot only those that nova can start again", async () => {
      const moved = { gpu: "ACTIVE on node3", ownTpm: "ACTIVE on node3" };
      const expected = { ...cloud.whereabouts(), ...moved };
      await drain({ allowReboot: true });
      assert.deepEqual([cloud.whereabouts(), reboots()], [expected, ["gpu", "ownTpm"]]);
    });

    it("take a Barbican that is away for a no, and a nova that is away for no reason to reboot", async () => {
      cloud.intercept = (request) => /^key-manager|gpu\/action os-migrateLive/.test(request) && refuse(500, "away");
      await drain({ allowReboot: true });
      assert.deepEqual([reboots(), cloud.migrations], [[], []]);
    });

    it("foresee all that in a dry run, which changes nothing", async () => {
      const { guests } = (await drain({ allowReboot: true, dryRun: true })).nodes[0];
      assert.deepEqual([guests.flatMap(({ move }) => move ?? []), cloud.changes], [["reboot", "reboot"], []]);
    });
  });

  describe("while owners act", () => {
    it("move a server live that was started after they saw it stopped", async () => {
      const server = cloud.add("a", "node1", { state: "SHUTOFF", volumes: ["v"] });
      cloud.volumes.set("v", { status: "in-use", metadata: {} });
      cloud.intercept = (request) => request.startsWith("block-storage") && (server.state = "ACTIVE");
      await drain();
      assert.deepEqual([cloud.whereabouts(), reboots()], [{ a: "ACTIVE on node3" }, []]);
    });

    it("wait for a snapshot, for a server that is being built there, and for one that is migrating there", async () => {
      const summary = await cloud.run(async (site) => {
        const busy = cloud.add("busy", "node1", { task: "image_uploading" });
        void stage(9).then(() => (busy.task = null));
        void cloud.liveMigrate(cloud.add("arriving", "node2", { seconds: 40 }), "node1.example.com");
        await stage(3);
        void cloud.build(cloud.add("new", null, { state: "BUILD" }), "node1.example.com");
        return drainOn(site);
      });
      assert.deepEqual(fates(summary), { busy: "moved", arriving: "moved", new: "moved" });
    });

    it("confirm no resize, and do not call the host empty while one could be reverted", async () => {
      void cloud.coldMigrate(cloud.add("a", "node1"), undefined, "resize");
      const summary = await drain();
      assert.match(fates(summary).a, /resize is not confirmed/);
      assert.deepEqual([summary.nodes[0].empty, cloud.whereabouts()], [false, { a: "VERIFY_RESIZE on node3" }]);
    });

    it("take a deleted server for gone", async () => {
      cloud.add("a", "node1", { task: "deleting" });
      setTimeout(() => cloud.servers.delete("a") && cloud.host("node1").domains.clear(), 3000);
      const summary = await drain();
      assert.deepEqual([fates(summary), summary.nodes[0].empty], [{ a: "gone" }, true]);
    });
  });

  it("do not call a host empty that has a domain of which nova lists nothing", async () => {
    cloud.host("node1").domains.add("unknown");
    const { empty, strays } = (await drain()).nodes[0];
    assert.deepEqual([empty, strays[0].id], [false, "unknown"]);
  });

  it("report a server that has left the host and is in error", async () => {
    cloud.add("a", "node1", { state: "SHUTOFF" });
    cloud.host("node3").breaks = "arriving";
    assert.match(fates(await drain()).a, /now ERROR on node3/);
  });

  it("are not held up for ever by a record that nova never closed", async () => {
    cloud.add("a", "node1");
    const stale = { uuid: "old", instance_uuid: "a", migration_type: "live-migration", status: "running" };
    cloud.migrations.push({ ...stale, source_compute: "node1.example.com", dest_compute: null });
    assert.equal((await drain()).nodes[0].empty, true);
  });

  it("start no migration once the Lease is lost", async () => {
    addMixture();
    const confirm = async () => assert.equal(cloud.migrations.length, 0, "taken over");
    const summary = await drain({ guestsAtOnce: 1 }, confirm);
    assert.deepEqual([cloud.migrations.length, summary.nodes[0].empty], [1, false]);
  });

  it("do not succeed on a host that was enabled meanwhile", async () => {
    addMixture();
    setTimeout(() => cloud.setDisabled(cloud.host("node1"), false), 4000);
    assert.match((await drain()).nodes[0].error, /enabled it meanwhile/);
  });

  it("change nothing if one of the nodes cannot be asked", async () => {
    cluster.machines.get("node2").dead = true;
    assert.match((await drain({ nodes: ["node1", "node2"] })).error, /Nothing was changed, because of node node2/);
    assert.deepEqual(cloud.changes, []);
  });

  it("leave an operator's reason alone, but replace nova's own and a rollout's", async () => {
    for (const reason of [
      "AUTO: Connection to libvirt lost",
      "computectl roll --drain has not finished with node x (y)",
    ]) {
      cloud.setDisabled(cloud.host("node1"), true, reason);
      await drain();
      assert.equal(cloud.host("node1").reason, "computectl drain: maintenance");
    }
    cloud.setDisabled(cloud.host("node1"), true, "bad memory");
    await drain({ reason: "kernel" });
    const [{ enabled, message }] = await resume();
    assert.deepEqual([enabled, cloud.host("node1").reason], [false, "bad memory"]);
    assert.match(message, /stays disabled.*bad memory/);
  });

  it("enable a host only when its node, its pods and its service are back", async () => {
    await drain();
    const start = Date.now();
    Object.assign(cluster.machines.get("node1"), { dead: true, evicted: true });
    cloud.host("node1").up = false;
    cluster.fault = (app, node) =>
      app === "nova-compute" && node === "node1" && Date.now() < start + 20_000 ? "no" : undefined;
    assert.deepEqual((await resume({ dryRun: true }))[0], {
      node: "node1",
      enabled: false,
      message: "the node is not ready",
    });
    setTimeout(() => (cluster.machines.get("node1").dead = false), 10_000);
    setTimeout(() => (cluster.machines.get("node1").evicted = false), 15_000);
    setTimeout(() => (cloud.host("node1").up = true), 30_000);
    let enabledAt;
    cloud.intercept = (request) => request.includes("PUT") && (enabledAt = Date.now());

    assert.equal((await resume())[0].enabled, true);
    assert.ok(enabledAt >= start + 30_000);
  });
});
