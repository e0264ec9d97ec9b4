import assert from "node:assert/strict";
import { readLocks } from "../../../lib/rollout/locks";
import { type FakeCloud, refuse, stage } from "../../support/fake-cloud";
import { type FakeCluster, useOwnClock } from "../../support/fake-cluster";
import { FakeSite, fatesOf } from "../../support/fake-site";

describe("computectl drain", () => {
  useOwnClock();
  let site: FakeSite;
  let cluster: FakeCluster;
  let cloud: FakeCloud;
  const setUp = (layout?, config?, names?) => ({ cluster, cloud } = site = new FakeSite(layout, config, names));
  beforeEach(() => void setUp());
  afterEach(() => assert.deepEqual([cloud.harm, cloud.guarded], [[], []]));

  async function drain(flags = "", interruptWhen?) {
    const { code, json, stderr } = await site.run(`drain node1 ${flags} --json`, interruptWhen);
    const [first] = json.nodes;
    return { code, stderr, ...json, ...first, error: json.error ?? first?.error, fates: fatesOf(first?.guests) };
  }
  const reboots = () => [...cloud.servers.values()].filter((one) => one.reboots > 0).map(({ id }) => id);
  const addMixture = () => {
    for (const state of ["ACTIVE", "PAUSED", "SHUTOFF"]) cloud.add(state.toLowerCase(), "node1", { state });
  };
  /** It then has the most room, whatever arrives. */
  const prefer = (node: string) => (cloud.host(node).memoryMiB *= 4);
  const allOn = (node: string) => ({
    active: `ACTIVE on ${node}`,
    paused: `PAUSED on ${node}`,
    shutoff: `SHUTOFF on ${node}`,
  });

  it("empties a cordoned node, and keeps it disabled", async () => {
    addMixture();
    prefer("node3");
    cluster.machines.get("node1").cordoned = true;

    const { code, stdout } = await site.run("drain node1 --reason 'new kernel'");

    assert.deepEqual([code, cloud.whereabouts(), reboots()], [0, allOn("node3"), []]);
    assert.match(stdout, /^node1 is empty. To use it again, run `computectl resume node1 --context test/);
    assert.match(stdout, /active: server active has moved live to kvm3\n.*shutoff has moved cold to kvm3/s);
    assert.deepEqual(cloud.migrations.map(({ status }) => status).sort(), ["completed", "completed", "confirmed"]);
    assert.equal((await drain()).code, 0);
    assert.deepEqual(
      [cloud.host("node1").reason, cluster.leases.holder],
      ["computectl drain: new kernel; computectl drain: maintenance", undefined],
    );
  });

  it("moves as many at once as it may, and none to a node that is drained next", async () => {
    for (let n = 0; n < 8; n++) cloud.add(`s${n}`, "node1", { seconds: n === 0 ? 60 : 3 });
    prefer("node3");
    const started = Date.now();
    await drain("node3 --guests-at-once 3");
    assert.deepEqual([cloud.mostInFlight, cloud.migrations.length, cloud.host("node2").domains.size], [3, 8, 8]);
    assert.ok(Date.now() - started < 75_000, "the slow one held up the others");
  });

  it("finishes after a kill at any moment, with no second migration", async () => {
    for (let seconds = 0.5; seconds < 10; seconds++) {
      setUp(["default", "default"]);
      addMixture();
      await site.kill("drain node1", seconds);
      const { code } = await drain();
      assert.deepEqual(
        [code, cloud.whereabouts(), cloud.migrations.length],
        [0, allOn("node2"), 3],
        `after ${seconds} s`,
      );
    }
  });

  it("foretells that room is short, and moves what fits", async () => {
    cloud.add("huge", "node1", { memoryMiB: 5000 });
    cloud.add("small", "node1");
    for (const node of ["node2", "node3"]) cloud.add(`on-${node}`, node, { memoryMiB: 4000 });

    for (const flags of ["--dry-run", ""]) {
      const { code, room, fates } = await drain(flags);
      assert.match(room.message, /no room for 1 of the 2 guests/);
      assert.deepEqual([code, fates], [1, { huge: "no fitting host has room for it", small: "moved" }]);
    }
    assert.deepEqual([cloud.migrations.length, cloud.host("node1").disabled], [1, true]);
  });

  it("gives no room away twice in a dry run that takes long", async () => {
    for (const node of ["node1", "node2"]) cloud.add(`on-${node}`, node, { memoryMiB: 5000 });
    cloud.delaySeconds = 15;
    for (let n = 0; n < 200; n++) cloud.add(`small${n}`, "node1", { memoryMiB: 1 });

    const { code, room } = await drain("node2 --dry-run");

    assert.equal(code, 1);
    assert.match(room.message, /no room for 1 of the 202 guests/);
  });

  it("changes nothing where Placement cannot be asked", async () => {
    addMixture();
    cloud.intercept = (request) => request.startsWith("placement") && refuse(403, "Forbidden");
    const { code, error } = await drain();
    assert.match(error, /placement.* answers 403/);
    assert.deepEqual([code, cloud.changes], [1, []]);
  });

  it("sends guests only to the named nodes, and only if they take servers", async () => {
    addMixture();
    prefer("node2");
    cloud.host("node3").shunned = true;
    assert.match((await drain("--to node3")).fates.shutoff, /no node of --to takes servers/);
    cloud.host("node3").shunned = false;
    await drain("--to node3");
    assert.deepEqual(cloud.whereabouts(), allOn("node3"));
    const { code, stderr } = await site.run("drain node1 --to node1");
    assert.deepEqual([code, stderr], [2, "--to: node1 is to be drained itself; name another node\n"]);
  });

  it("leaves a zone only with a server whose owner asked for none", async () => {
    for (const node of ["node2", "node3"]) cloud.host(node).zone = "other";
    cloud.add("bound", "node1", { zone: "nova" });
    cloud.add("free", "node1");
    for (const flags of ["--dry-run", ""]) {
      assert.deepEqual((await drain(flags)).fates, {
        bound: "no other host in the zone nova takes servers",
        free: "moved",
      });
    }
  });

  describe("where pools keep disks differently", () => {
    for (const other of ["local", "ssd"]) {
      for (const areNamesakes of [false, true]) {
        it(`sends no disk to the pool ${other}, with hosts named ${areNamesakes ? "as" : "unlike"} their nodes`, async () => {
          setUp(["default", "default", other], {}, { areNamesakes });
          prefer("node3");
          cloud.add("on", "node1");
          cloud.add("off", "node1", { state: "SHUTOFF" });
          cloud.add("scratch", "node1", { bootsFromVolume: true, ephemeralGiB: 1 });
          cloud.add("drive", "node1", { bootsFromVolume: true, hasConfigDrive: true });
          cloud.add("volume", "node1", { bootsFromVolume: true });

          for (const flags of ["--dry-run", ""]) {
            const { volume, ...others } = (await drain(`--to node3 ${flags}`)).fates;
            for (const fate of Object.values(others)) assert.match(fate, /will find its disks/);
            assert.equal(volume, "moved");
          }
          assert.equal((await drain()).code, 0);

          assert.deepEqual([...cloud.host("node2").domains.keys()].sort(), ["drive", "off", "on", "scratch"]);
        });
      }
    }

    it("goes by what a node says that it is, and not by a host that has its name", async () => {
      setUp(["default", "default", "local"]);
      const [node2, node3] = [cloud.host("node2"), cloud.host("node3")];
      Object.assign(node3, { hypervisor: "node2", address: node2.address });
      Object.assign(node2, { hypervisor: "node3", address: "" });
      prefer("node3");
      cloud.add("off", "node1", { state: "SHUTOFF" });
      assert.deepEqual([(await drain()).code, cloud.whereabouts()], [0, { off: "SHUTOFF on node2" }]);
    });

    it("foretells that a pool's only node cannot be emptied", async () => {
      setUp(["raw", "default", "local"]);
      cloud.add("a", "node1");
      const { code, stdout } = await site.run("drain node1 --dry-run");
      assert.match(
        stdout,
        /^node1 would be NOT empty.\n {2}a of the project name-of-tenant: server a stays: no host .* will find its disks/,
      );
      assert.equal(code, 1);
    });

    it("sends a host that is not the stack's only guests without disks of their own", async () => {
      cloud.addHost("node9");
      for (const node of ["node2", "node3"]) cloud.host(node).shunned = true;
      cloud.add("own", "node1");
      cloud.add("volume", "node1", { state: "SHUTOFF", bootsFromVolume: true });
      for (const flags of ["--dry-run", ""]) assert.match((await drain(flags)).fates.own, /no host of this stack/);
      assert.deepEqual(cloud.whereabouts(), { own: "ACTIVE on node1", volume: "SHUTOFF on node9" });
    });

    it("never leaves the choice to the scheduler, even when that refuses each named host", async () => {
      setUp(["default", "default", "local"]);
      cloud.add("a", "node1", { imageTraits: ["CUSTOM_FAST"] });
      cloud.host("node3").traits = ["CUSTOM_FAST"];
      assert.deepEqual([(await drain()).code, cloud.whereabouts()], [1, { a: "ACTIVE on node1" }]);
    });
  });

  it("leaves the choice to the scheduler where that refuses the named hosts, and all keep disks alike", async () => {
    setUp(Array(6).fill("default"));
    cloud.add("a", "node1", { imageTraits: ["CUSTOM_FAST"] });
    Object.assign(cloud.host("node6"), { traits: ["CUSTOM_FAST"], memoryMiB: 1024 });
    assert.deepEqual([(await drain()).code, cloud.whereabouts()], [0, { a: "ACTIVE on node6" }]);
  });

  describe("with server groups", () => {
    const addGroup = (policy, ...members: [id: string, node: string, fields?: object][]) => {
      cloud.groups.set("db", { policy });
      for (const [id, node, fields] of members) cloud.add(id, node, { group: "db", ...fields });
    };
    const addPair = (fields = {}) => addGroup("affinity", ["a", "node1"], ["b", "node1", fields]);
    const bothOn = (node: string) => ({ a: `ACTIVE on ${node}`, b: `ACTIVE on ${node}` });

    it("moves an affinity group together, as its dry run foretells, and relaxes the check for that group alone", async () => {
      addPair({ state: "SHUTOFF" });
      prefer("node2");
      const { code, stdout } = await site.run("drain node1 --dry-run");
      assert.match(
        stdout,
        /would be empty.\n.* a would move live to kvm2 \(in the affinity group db\)\n.* b would move cold to kvm2/,
      );
      assert.deepEqual([code, cloud.host("node2").expectedGroups.size], [0, 0]);

      assert.deepEqual(
        [(await drain()).code, cloud.whereabouts()],
        [0, { a: "ACTIVE on node2", b: "SHUTOFF on node2" }],
      );
      assert.deepEqual(
        cloud.hosts.map(({ expectedGroups }) => [...expectedGroups]),
        [[], ["db"], []],
      );
    });

    it("moves a group of one, also to a pod that cannot be told of it", async () => {
      addGroup("affinity", ["a", "node1"]);
      for (const host of cloud.hosts) host.isOld = true;
      assert.equal((await drain()).code, 0);
    });

    const unfit: [what: string, spoil: () => unknown][] = [
      ["in another zone", () => (cloud.host("node3").zone = "other")],
      ["that is disabled", () => cloud.setDisabled(cloud.host("node3"), true, "a fan")],
      ["that is cordoned", () => (cluster.machines.get("node3").cordoned = true)],
      ["that keeps servers off", () => (cloud.host("node3").shunned = true)],
      ["without a trait of the flavor", () => (cloud.server("b").traits = ["CUSTOM_FAST"])],
      ["without a trait of the image", () => (cloud.server("b").imageTraits = ["CUSTOM_FAST"])],
      ["that is kept for another project", () => cloud.aggregates.push({ nodes: ["node3"], project: "other" })],
      ["whose pod is too old", () => (cloud.host("node3").isOld = true)],
    ];
    for (const [what, spoil] of unfit) {
      it(`forces no group onto a host ${what}`, async () => {
        addPair();
        prefer("node3");
        cloud.host("node2").traits = ["CUSTOM_FAST"];
        spoil();
        assert.deepEqual([(await drain()).code, cloud.whereabouts()], [0, bothOn("node2")]);
      });
    }

    const held: [what: string, hold: () => unknown, why: RegExp][] = [
      ["a member that cannot move", () => (cloud.server("b").state = "SUSPENDED"), /its member b cannot/],
      [
        "no host with room for all",
        () => ["node2", "node3"].map((node) => (cloud.host(node).memoryMiB = 800)),
        /room for it and the rest/,
      ],
      [
        "only stopped members",
        () => ["a", "b"].map((id) => cloud.stop(cloud.server(id), cloud.host("node1"))),
        /start one/,
      ],
      [
        "only members that nova cannot force",
        () => ["a", "b"].map((id) => (cloud.server(id).hasChildProvider = true)),
        /several providers/,
      ],
      [
        "only old pods to go to",
        () => cloud.hosts.map((host) => (host.isOld = true)),
        /`computectl roll --node node\d .*` updates it/,
      ],
    ];
    for (const [what, hold, why] of held) {
      it(`names a group with ${what} beforehand, and leaves it as it is`, async () => {
        addPair();
        hold();
        for (const flags of ["--dry-run", ""]) {
          const { code, fates } = await drain(flags);
          assert.match(fates.a, /^the affinity group db moves only as a whole/);
          assert.match(fates.a, why);
          assert.deepEqual([code, cloud.migrations], [1, []]);
        }
      });
    }

    it("joins a group again that a killed run has split", async () => {
      addPair();
      await site.kill("drain node1", 3);
      prefer("node3");
      assert.deepEqual([(await drain()).code, cloud.whereabouts()], [0, bothOn("node2")]);
    });

    it("leaves the others where they are if the first member's migration fails", async () => {
      addPair();
      cloud.host("node1").breaks = "leaving";
      const { code, fates } = await drain();
      assert.match(fates.b, /its member a did not/);
      assert.deepEqual([code, cloud.whereabouts(), cloud.migrations.length], [1, bothOn("node1"), 1]);
    });

    it("sends a member of an anti-affinity group to a host without one, and foretells that there is none", async () => {
      addGroup("anti-affinity", ["a", "node1"], ["b", "node3"]);
      prefer("node3");
      assert.deepEqual(
        [(await drain()).code, cloud.whereabouts().a, cloud.migrations.length],
        [0, "ACTIVE on node2", 1],
      );

      cloud.add("c", "node1", { group: "db" });
      for (const flags of ["--dry-run", ""]) {
        assert.match((await drain(flags)).fates.c, /each other host .* has a member of the anti-affinity group db/);
      }
      cloud.groups.get("db").mostOnHost = 2;
      assert.equal((await drain()).code, 0);
    });

    it("moves a member of a group that nova cannot show, since another is in a cell that is down", async () => {
      setUp(["default", "default", "default", "far"]);
      addGroup("anti-affinity", ["a", "node1"], ["b", "node2"], ["c", "node4"]);
      prefer("node2");
      cloud.downCells.add(cloud.host("node4").cell);
      assert.deepEqual([(await drain()).code, cloud.whereabouts().a], [0, "ACTIVE on node3"]);
    });

    it("moves no member of a group that nova cannot show for another reason", async () => {
      addPair();
      cloud.intercept = (request) => request.includes("os-server-groups") && refuse(500, "a bug");
      assert.deepEqual([(await drain()).code, cloud.migrations], [1, []]);
    });

    it("keeps apart the members of two hosts that are drained in one run", async () => {
      addGroup("anti-affinity", ["a", "node1"], ["b", "node2"]);
      for (const flags of ["--dry-run", ""]) {
        assert.deepEqual(
          (await drain(`node2 ${flags}`)).nodes.map(({ empty }) => empty),
          [true, false],
        );
      }
    });
  });

  describe("with guests that cannot move live", () => {
    beforeEach(() => {
      prefer("node3");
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

    it("names them and leaves them as they are", async () => {
      const before = cloud.whereabouts();
      const { code, fates } = await drain();
      assert.deepEqual([code, cloud.whereabouts(), reboots()], [1, before, []]);
      assert.match(fates.gpu, /passed-through device, so it moves only with .*--allow-reboot/);
      assert.match(fates.stoppedTpm, /cannot read the key of its vTPM/);
    });

    it("reboots with --allow-reboot only those that nova can start again", async () => {
      const expected = { ...cloud.whereabouts(), gpu: "ACTIVE on node3", ownTpm: "ACTIVE on node3" };
      await drain("--allow-reboot");
      assert.deepEqual([cloud.whereabouts(), reboots()], [expected, ["gpu", "ownTpm"]]);
    });

    it("takes a Barbican that is away for no yes, and a nova that is away for no reason to reboot", async () => {
      cloud.intercept = (request) => /^key-manager|gpu\/action os-migrateLive/.test(request) && refuse(500, "away");
      await drain("--allow-reboot");
      assert.deepEqual([reboots(), cloud.migrations], [[], []]);
    });

    it("foresees all that in a dry run, which changes nothing", async () => {
      const { guests } = await drain("--allow-reboot --dry-run");
      assert.deepEqual([guests.flatMap(({ move }) => move ?? []), cloud.changes], [["reboot", "reboot"], []]);
    });
  });

  for (const port of ["direct", "direct-physical"]) {
    it(`moves a guest with a ${port} port only with --allow-unplug`, async () => {
      const server = cloud.add("a", "node1", { port });
      for (const flags of ["--dry-run", "", "--allow-reboot"]) {
        assert.match((await drain(flags)).fates.a, /SR-IOV port.* `computectl drain node1 --allow-unplug/);
      }
      assert.equal(server.unplugs, 0);
      const { code, guests } = await drain("--allow-unplug");
      assert.deepEqual([code, guests[0].move, server.unplugs, server.reboots], [0, "unplug", 1, 0]);
    });
  }

  describe("while owners act", () => {
    it("moves a server live that was started after it was seen stopped", async () => {
      const server = cloud.add("a", "node1", { state: "SHUTOFF", volumes: ["v"] });
      cloud.intercept = (request) => {
        if (request.startsWith("block-storage"))
          Object.assign(server, { state: "ACTIVE" }).host.domains.set("a", "running");
      };
      assert.deepEqual([(await drain()).code, cloud.whereabouts(), reboots()], [0, { a: "ACTIVE on node2" }, []]);
    });

    it("waits for a snapshot, for a server that is being built there, and for one that is migrating there", async () => {
      const busy = cloud.add("busy", "node1", { task: "image_uploading" });
      void stage(9).then(() => (busy.task = null));
      void cloud.liveMigrate(cloud.add("arriving", "node2", { seconds: 40 }), { to: cloud.host("node1") });
      await site.pass(3);
      void cloud.build(cloud.add("new", null, { state: "BUILD" }), cloud.host("node1"));
      const { code, fates } = await drain();
      assert.deepEqual([code, fates], [0, { busy: "moved", arriving: "moved", new: "moved" }]);
    });

    it("confirms no resize, and does not call the host empty while one could be reverted", async () => {
      void cloud.coldMigrate(cloud.add("a", "node1"), {}, "resize");
      const { code, fates } = await drain();
      assert.match(fates.a, /resize is not confirmed/);
      assert.deepEqual([code, cloud.whereabouts()], [1, { a: "VERIFY_RESIZE on node3" }]);
    });

    it("takes a server for gone whose deletion breaks its migration, and leaves it in ERROR meanwhile", async () => {
      const server = cloud.add("a", "node1");
      cloud.liveMigrate = async () => {
        cloud.record(server, "live-migration").result = "Error";
        cloud.record(server, "delete");
        server.state = "ERROR";
        await stage(9);
        cloud.remove(server);
      };
      const { code, fates } = await drain();
      assert.deepEqual([code, fates], [0, { a: "gone" }]);
    });

    it("moves a server whose resize is confirmed, though its status does not say so yet", async () => {
      const server = cloud.add("a", "node2");
      void cloud.coldMigrate(server, { to: cloud.host("node1") }, "resize");
      await site.pass(10);
      const [migration] = cloud.migrations;
      migration.from.domains.delete(server.id);
      migration.from.allocations.clear();
      migration.status = "confirmed";
      setTimeout(() => (server.state = "ACTIVE"), 20_000);
      const { code, fates } = await drain();
      assert.deepEqual([code, fates], [0, { a: "moved" }]);
    });

    it("takes a deleted server for gone", async () => {
      const server = cloud.add("a", "node1", { task: "deleting" });
      setTimeout(() => cloud.remove(server), 3000);
      const { code, fates } = await drain();
      assert.deepEqual([code, fates], [0, { a: "gone" }]);
    });
  });

  describe("where nova's records are wrong or partial", () => {
    it("does not call a host empty that has a domain of which nova knows nothing, and names the command for it", async () => {
      cloud.host("node1").domains.set("unknown", "stopped");
      const { code, strays } = await drain();
      assert.deepEqual([code, strays.length], [1, 1]);
      assert.match(
        strays[0].fix,
        /^`kubectl --context test -n openstack exec compute-libvirt\S+ -c libvirt -- virsh undefine .* instance-unknown`/,
      );
    });

    for (const state of ["ACTIVE", "ERROR"]) {
      it(`advises no reboot for a server that is ${state} here and runs elsewhere`, async () => {
        cloud.add("a", "node1", { state });
        cloud.host("node1").domains.delete("a");
        cloud.host("node3").domains.set("a", "running");
        const { code, fates } = await drain();
        assert.match(fates.a, /^it runs on node3, whatever nova says. Do not start, reboot or evacuate it/);
        assert.deepEqual([code, cloud.migrations], [1, []]);
      });
    }

    it("does not wait for an old record that nova never closed", async () => {
      cloud.add("a", "node1", { state: "SHUTOFF" });
      cloud.add("left", "node2");
      for (const id of ["a", "left"])
        cloud.addMigration(id, { status: "running", from: "node1", to: "node2", daysAgo: 200 });
      const started = Date.now();
      const { code, fates } = await drain();
      assert.deepEqual([code, fates, Date.now() - started < 30_000], [0, { a: "moved" }, true]);
    });

    it("finds the guests that a slow cell leaves out of nova's lists", async () => {
      cloud.add("a", "node1");
      cloud.slowCells.add(cloud.host("node1").cell);
      const { code, guests } = await drain();
      assert.deepEqual([code, guests[0].move, cloud.whereabouts()], [0, "live", { a: "ACTIVE on node2" }]);
    });

    it("does not call a host empty while a slow cell hides a cold migration that is not confirmed", async () => {
      cloud.add("a", "node1", { state: "SHUTOFF" });
      cloud.slowCells.add(cloud.host("node1").cell);
      assert.match((await drain()).fates.a, /nova shows no record of its migration/);
      for (const flags of ["--dry-run", ""]) assert.equal((await drain(flags)).code, 1);
      cloud.slowCells.clear();
      assert.deepEqual([(await drain()).code, cloud.whereabouts()], [0, { a: "SHUTOFF on node2" }]);
    });

    it("does not overlook a stray domain while its server is busy on another host", async () => {
      const busy = cloud.add("a", "node2", { task: "image_uploading" });
      setTimeout(() => (busy.task = null), 20_000);
      cloud.host("node1").domains.set("a", "stopped");
      const { code, strays } = await drain();
      assert.deepEqual([code, strays.map(({ id }) => id)], [1, ["a"]]);
    });

    for (const flags of ["", "--to node2"]) {
      it(`works while another cell is down${flags && ", also with --to"}`, async () => {
        setUp(["default", "default", "far"]);
        addMixture();
        prefer("node3");
        cloud.downCells.add(cloud.host("node3").cell);
        assert.deepEqual([(await drain(flags)).code, cloud.whereabouts()], [0, allOn("node2")]);
        assert.deepEqual([(await site.run("resume node1")).code, cloud.host("node1").disabled], [0, false]);
      });
    }

    it("does not call a host empty whose own cell is down", async () => {
      addMixture();
      cloud.downCells.add(cloud.host("node1").cell);
      const { code, error } = await drain();
      assert.match(error, /its cell may be down/);
      assert.equal(code, 1);
    });

    it("foretells that no guest leaves its cell", async () => {
      setUp(["default", "far"]);
      cloud.add("a", "node1", { bootsFromVolume: true });
      assert.match((await drain("--dry-run")).fates.a, /no other host .* in its cell/);
    });
  });

  describe("with a fault in the middle", () => {
    const passing: [request: RegExp, fault: string, shown: RegExp][] = [
      [/GET servers\/paused$/, "500", /answers 500.*trying again/],
      [/os-migrateLive/, "500", /answers 500.*trying again/s],
      [/os-migrateLive/, "refused connections", /ECONNREFUSED; trying again/],
      [/GET os-migrations/, "hung request", /gives no answer in 20 s; trying again/],
      [/os-migrateLive/, "hung request", /gives no answer.*trying again/s],
      [/confirmResize/, "500", /answers 500.*trying again/s],
      [/GET servers\/shutoff$/, "gateway's 404", /a gateway.*trying again/s],
      [/node1 domains/, "replaced pods", /container not found; asking again/],
      [/os-migrateLive/, "scheduler's refusal", /No valid host.*trying again/s],
      [/action migrate/, "lost answer", /has moved cold/],
    ];
    for (const [request, fault, shown] of passing) {
      it(`outlasts the fault "${fault}" at ${request.source}, and shows that`, async () => {
        setUp(["default", "default"]);
        addMixture();
        cloud.fail(request, fault);
        const { code, fates, stderr } = await drain();
        assert.deepEqual(
          [code, cloud.whereabouts(), Object.values(fates)],
          [0, allOn("node2"), ["moved", "moved", "moved"]],
        );
        assert.match(stderr, shown);
      });
    }

    it("keeps every guest in its report when nova stays away", async () => {
      addMixture();
      cloud.intercept = () => cloud.migrations.length > 1 && refuse(500, "away");
      site.apply({ rollout: { timeoutSeconds: 60 } });
      const { code, guests } = await drain("--guests-at-once 1");
      assert.deepEqual(
        [code, guests.map(({ id, outcome }) => `${id} ${outcome}`)],
        [1, ["active moved", "paused failed", "shutoff failed"]],
      );
    });

    it("gives a migration time for as long as it makes progress, and aborts one that makes none", async () => {
      site.apply({ rollout: { timeoutSeconds: 60 } });
      cloud.add("slow", "node1", { seconds: 200 });
      cloud.add("stuck", "node1", { stalls: true });
      const { code, fates } = await drain();
      assert.match(fates.stuck, /no progress in 60 s, and was aborted/);
      assert.deepEqual([code, fates.slow, cloud.whereabouts().stuck], [1, "moved", "ACTIVE on node1"]);
      assert.deepEqual(cloud.migrations.map(({ status }) => status).sort(), ["cancelled", "completed"]);
    });

    it("does not abort a migration that only waits for its turn behind others that make progress", async () => {
      site.apply({ rollout: { timeoutSeconds: 60 } });
      for (let n = 0; n < 5; n++) cloud.add(`s${n}`, "node1", { seconds: 100 });
      assert.equal((await drain("--guests-at-once 5")).code, 0);
    });

    it("reports a server that has left the host and is in error", async () => {
      cloud.add("a", "node1", { state: "SHUTOFF" });
      cloud.host("node2").breaks = "arriving";
      assert.match((await drain()).fates.a, /now ERROR on kvm2/);
    });

    it("says at Ctrl-C what is left, and frees its lock", async () => {
      addMixture();
      const { code, guests, error } = await drain("--guests-at-once 1", () => cloud.migrations.length > 1);
      assert.deepEqual(
        guests.map(({ outcome }) => outcome),
        ["moved", "failed", "stays"],
      );
      assert.match(guests[1].why, /may have been moving; nova goes on/);
      assert.match(error, /interrupted. Run it again/);
      assert.deepEqual([code, await readLocks(cluster), cloud.migrations.length], [1, [], 2]);
    });

    it("lets neither a name nor a reason steer the terminal", async () => {
      const escape = "x\u001b[2J\ny";
      cloud.add("a", "node1", { name: escape });
      cloud.setDisabled(cloud.host("node1"), true, escape);
      const { stdout, stderr } = await site.run("drain node1");
      assert.match(stderr, /keeps its reason: x \[2J y\n/);
      assert.ok(!(stdout + stderr).includes("\u001b"), "an escape has passed");
    });
  });

  describe("beside other operators", () => {
    it("does not succeed on a host that was enabled meanwhile", async () => {
      addMixture();
      setTimeout(() => cloud.setDisabled(cloud.host("node1"), false), 4000);
      const { code, error } = await drain();
      assert.match(error, /enabled it meanwhile/);
      assert.equal(code, 1);
    });

    it("leaves an operator's reason alone, but replaces nova's own and a rollout's", async () => {
      for (const reason of [
        "AUTO: Connection to libvirt lost",
        "computectl roll --drain has not finished with node x (y)",
      ]) {
        cloud.setDisabled(cloud.host("node1"), true, reason);
        await drain();
        assert.equal(cloud.host("node1").reason, "computectl drain: maintenance");
      }
      cloud.setDisabled(cloud.host("node1"), true, "bad memory");
      assert.match((await drain("--reason kernel")).stderr, /keeps its reason: bad memory/);
      assert.equal(cloud.host("node1").reason, "bad memory");
    });
  });

  it("changes nothing if one of the nodes cannot be asked", async () => {
    cluster.machines.get("node2").dead = true;
    assert.match((await drain("node2")).error, /Nothing was changed, because of node node2/);
    assert.deepEqual(cloud.changes, []);
  });
});
