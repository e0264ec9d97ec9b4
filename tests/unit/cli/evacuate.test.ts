import assert from "node:assert/strict";
import { Refusal } from "../../../lib/http/refusal";
import { type FakeCloud, refuse } from "../../support/fake-cloud";
import { addressOf, type FakeCluster, useOwnClock } from "../../support/fake-cluster";
import { FakeSite, fatesOf } from "../../support/fake-site";

const lease = "compute-evacuate-id-of-node1";

describe("computectl evacuate", () => {
  useOwnClock();
  let site: FakeSite;
  let cluster: FakeCluster;
  let cloud: FakeCloud;
  function setUp(layout = ["default", "default"], names?) {
    ({ cluster, cloud } = site = new FakeSite(layout, {}, names));
    cloud.powerOff("node1");
  }
  beforeEach(() => setUp());
  // A test that expects any takes it off the list.
  afterEach(() => assert.deepEqual([cloud.harm, cloud.guarded], [[], []]));

  async function evacuate(flags = "", interruptWhen?) {
    const { code, json, stderr } = await site.run(`evacuate node1 ${flags} --json`, interruptWhen);
    return { code, stderr, ...json, fates: fatesOf(json.guests) };
  }
  const machine = (fields: object) => Object.assign(cluster.machines.get("node1"), fields);
  const addTwo = () => [cloud.add("on", "node1"), cloud.add("off", "node1", { state: "SHUTOFF" })];
  const bothMoved = { on: "ACTIVE on node2", off: "SHUTOFF on node2" };
  const evacuated = () => cloud.changes.flatMap((one) => /servers\/(.+)\/action evacuate/.exec(one)?.[1] ?? []);

  it("restarts the servers that ran, moves those that did not, and disables the host", async () => {
    addTwo();
    const { code, stdout } = await site.run("evacuate node1");
    assert.deepEqual([code, cloud.whereabouts()], [0, bothMoved]);
    assert.match(cloud.host("node1").reason, /^computectl evacuate: /);
    assert.match(stdout, /^node1 is empty.\n {2}on: server on has moved to kvm2/);
    assert.deepEqual([(await evacuate()).code, evacuated().length], [0, 2]);
  });

  describe("of a host that may be alive", () => {
    const alive: [what: string, change: () => unknown, refusal: RegExp][] = [
      [
        "without the taint",
        () => machine({ taints: [] }),
        /kubectl taint node node1 node.kubernetes.io\/out-of-service=/,
      ],
      ["that is ready, though the taint has evicted nova", () => machine({ dead: false }), /it is ready/],
      [
        "whose kubelet says that it is not ready",
        () => machine({ dead: false, unwell: true }),
        /kubelet still reports/,
      ],
      ["that is only cut off from Kubernetes", () => (cloud.host("node1").up = true), /nova lists .* as up/],
      [
        "that is forced down and still reports",
        () => Object.assign(cloud.host("node1"), { up: true, forcedDown: true }),
        /may still be reporting/,
      ],
    ];
    for (const [what, change, expected] of alive) {
      it(`refuses a node ${what}`, async () => {
        addTwo();
        change();
        const { code, refusal } = await evacuate("--allow-disk-loss");
        assert.match(refusal, expected);
        assert.deepEqual([code, cloud.changes], [1, []]);
      });
    }

    for (const [what, fields] of [
      ["its own disk", {}],
      ["a volume", { bootsFromVolume: true, volumes: ["v"] }],
    ] as const) {
      it(`refuses all of a tainted host on which one guest still has ${what} open in Ceph`, async () => {
        ({ cluster, cloud } = site = new FakeSite());
        cloud.add("writer", "node1", fields);
        cloud.add("off", "node1", { state: "SHUTOFF" });
        cloud.cutOff("node1");
        for (const flags of ["--dry-run", ""]) {
          const { code, refusal } = await evacuate(flags);
          assert.match(refusal, /still has a disk of server writer open in Ceph/);
          assert.deepEqual([code, cloud.changes], [1, []]);
        }
      });
    }

    it("waits until Ceph has noticed a power cut", async () => {
      addTwo();
      cloud.powerOff("node1", 0);
      const started = Date.now();
      assert.equal((await evacuate()).code, 0);
      assert.ok(
        cloud.migrations.every(({ updatedAt }) => updatedAt >= started + 30_000),
        "it has not waited",
      );
    });

    it("does not take another server on a multi-attach volume for a sign of life", async () => {
      for (const [id, node] of [
        ["a", "node1"],
        ["b", "node2"],
      ])
        cloud.add(id, node, { volumes: ["v"] });
      cloud.volumes.get("v").multiattach = true;
      assert.equal((await evacuate()).code, 0);
    });

    it("starts nothing while Ceph cannot be asked", async () => {
      addTwo();
      cloud.intercept = (request) => request.endsWith("storage") && refuse(500, "timed out");
      const { code, error } = await evacuate();
      assert.match(error, /Ceph cannot be asked/);
      assert.deepEqual([code, cloud.changes], [1, []]);
    });

    it("starts no further evacuation once the kubelet is heard again", async () => {
      addTwo();
      setTimeout(() => machine({ dead: false }), 2000);
      const { code, error, guests } = await evacuate("--guests-at-once 1");
      assert.match(error, /no longer certain to be dead/);
      assert.deepEqual([code, evacuated(), guests.map(({ outcome }) => outcome)], [1, ["on"], ["moved", "stays"]]);
    });

    it("foresees in a dry run what it would do once the node is tainted", async () => {
      addTwo();
      machine({ taints: [] });
      const { code, stdout } = await site.run("evacuate node1 --dry-run");
      assert.match(
        stdout,
        /^node1 would be NOT evacuated: nothing says that its power is off.*\n.* on would move to kvm2/,
      );
      assert.deepEqual([code, cloud.changes], [1, []]);
    });
  });

  it("finishes what a tool began that forced the host down", async () => {
    Object.assign(cloud.host("node1"), { forcedDown: true, disabled: true, reason: "automatic recovery gave up" });
    cloud.add("first", "node2");
    cloud.host("node1").allocations.set("first", 512);
    cloud.addMigration("first", { type: "evacuation", status: "done", from: "node1", to: "node2" });
    cloud.add("second", "node1");
    const { code, fates } = await evacuate();
    assert.deepEqual([code, fates, cloud.host("node1").reason], [0, { second: "moved" }, "automatic recovery gave up"]);
  });

  it("does not take its own write to a forced-down service for a heartbeat", async () => {
    addTwo();
    cloud.host("node1").forcedDown = true;
    assert.deepEqual([(await evacuate()).code, cloud.whereabouts()], [0, bothMoved]);
  });

  describe("finding the host", () => {
    it("changes nothing in another cloud that has a dead host of that name", async () => {
      setUp(undefined, { areNamesakes: true });
      addTwo();
      const exec = cluster.exec;
      cluster.exec = async (...question) => (await exec(...question)).replace("id-of", "another-id-of");
      assert.match((await evacuate()).error, /credentials/);
      assert.deepEqual(cloud.changes, []);
    });

    const cases: [hypervisors: string[], atAddress: number | undefined, found: string | RegExp][] = [
      [["node1.east", "b"], undefined, "first"],
      [["node1.east", "node1.west"], 1, "second"],
      [["a", "b"], 1, "second"],
      [["node1.east", "node1.west"], undefined, /could be any of nova's hosts first, second/],
      [["a", "b"], undefined, /no hypervisor with this node's name or address/],
    ];
    for (const [hypervisors, atAddress, found] of cases) {
      it(`goes by its name, then by its address, and never guesses: ${hypervisors.join()} and ${atAddress}`, async () => {
        [cloud.host("node1"), cloud.addHost("node9", { up: false })].forEach((host, index) => {
          const address = index === atAddress ? addressOf("node1") : "";
          Object.assign(host, { name: ["first", "second"][index], hypervisor: hypervisors[index], address });
        });
        const { host, error } = await evacuate("--dry-run");
        if (typeof found === "string") assert.equal(host, found);
        else assert.match(error, found);
      });
    }
  });

  describe("where nova's records are wrong or partial", () => {
    const records = {
      "no record": [],
      "a record that is completed": [{ status: "completed", to: "node3" }],
      "a later record that hides the telling one": [{ status: "error", to: "node3" }, { status: "error" }],
    };
    for (const [what, all] of Object.entries(records)) {
      it(`starts no second copy of a server that runs elsewhere, with ${what}`, async () => {
        setUp(["default", "default", "default"]);
        cloud.add("ledger", "node1");
        cloud.add("other", "node1");
        cloud.host("node3").domains.set("ledger", "running");
        for (const record of all) cloud.addMigration("ledger", { from: "node1", ...record });
        for (const flags of ["--dry-run", ""]) {
          const { code, fates } = await evacuate(flags);
          assert.match(fates.ledger, /^it runs on node3, whatever nova says/);
          assert.deepEqual([code, fates.other], [1, "moved"]);
        }
        assert.deepEqual(evacuated(), ["other"]);
      });
    }

    it("starts nothing while a live hypervisor does not say what it runs", async () => {
      setUp(["local", "local", "local"]);
      cloud.add("a", "node1", { bootsFromVolume: true });
      cloud.intercept = (request) => request === "node3 domains" && refuse(500, "no answer");
      const { code, fates } = await evacuate();
      assert.match(fates.a, /not known what runs on node3/);
      assert.deepEqual([code, evacuated()], [1, []]);
    });

    it("leaves a server that a migration may have left running on a host that is not the stack's", async () => {
      cloud.add("a", "node1", { bootsFromVolume: true, state: "ERROR" });
      cloud.addHost("node9").domains.set("a", "running");
      cloud.addMigration("a", { status: "error", from: "node1", to: "node9" });
      assert.match((await evacuate()).fates.a, /may have left it running on kvm9/);
    });

    for (const status of ["accepted", "queued", "running"]) {
      it(`does not wait for an old record that is ${status}`, async () => {
        cloud.add("files", "node1");
        cloud.addMigration("files", {
          status,
          from: "node1",
          to: status === "accepted" ? undefined : "node2",
          daysAgo: 200,
        });
        const started = Date.now();
        assert.deepEqual([(await evacuate()).code, cloud.whereabouts()], [0, { files: "ACTIVE on node2" }]);
        assert.ok(Date.now() - started < 30_000, "it has waited");
      });
    }

    it("tries again after a refusal that nova wrote into an old record", async () => {
      cloud.add("files", "node1");
      cloud.addMigration("files", { status: "accepted", from: "node1", daysAgo: 200 });
      cloud.fail(/action evacuate/, "scheduler's refusal");
      assert.deepEqual([(await evacuate()).code, cloud.whereabouts()], [0, { files: "ACTIVE on node2" }]);
    });

    it("empties a host that died in the middle of its drain", async () => {
      ({ cluster, cloud } = site = new FakeSite(["default", "default"]));
      for (let n = 0; n < 5; n++) cloud.add(`s${n}`, "node1", { seconds: 100 });
      await site.kill("drain node1 --guests-at-once 5", 10);
      assert.deepEqual(new Set(cloud.migrations.map(({ status }) => status)), new Set(["running", "queued"]));
      cloud.powerOff("node1", 0);
      await site.pass(60);
      assert.deepEqual(
        [(await evacuate()).code, new Set(Object.values(cloud.whereabouts()))],
        [0, new Set(["ACTIVE on node2"])],
      );
    });

    it("finds the servers that a slow cell leaves out of nova's lists", async () => {
      addTwo();
      cloud.slowCells.add(cloud.host("node1").cell);
      assert.deepEqual([(await evacuate()).code, cloud.whereabouts()], [0, bothMoved]);
    });

    it("does not call the host empty while its own cell is down", async () => {
      setUp(undefined, { areNamesakes: true });
      addTwo();
      cloud.downCells.add(cloud.host("node1").cell);
      const { code, empty, error } = await evacuate();
      assert.match(error, /cell/);
      assert.deepEqual([code, empty], [1, false]);
    });

    it("works while another cell is down", async () => {
      setUp(["default", "default", "far"], { areNamesakes: true });
      addTwo();
      cloud.downCells.add(cloud.host("node3").cell);
      assert.deepEqual([(await evacuate()).code, cloud.whereabouts()], [0, bothMoved]);
    });
  });

  describe("and disks", () => {
    it("leaves the servers whose disks would be lost, unless it is told", async () => {
      setUp(["local", "local"]);
      cloud.add("own", "node1");
      cloud.add("scratch", "node1", { bootsFromVolume: true, ephemeralGiB: 1 });
      cloud.add("drive", "node1", { bootsFromVolume: true, hasConfigDrive: true });
      cloud.add("volume", "node1", { bootsFromVolume: true });

      const { code, fates } = await evacuate();
      assert.match(fates.own, /would be lost; --allow-disk-loss/);
      assert.deepEqual(
        [code, fates, cloud.harm],
        [1, { own: fates.own, scratch: fates.own, drive: fates.own, volume: "moved" }, []],
      );

      const told = await evacuate("--allow-disk-loss");
      assert.deepEqual([told.code, told.guests.map(({ losesDisks }) => losesDisks)], [0, [true, true, true]]);
      assert.equal(cloud.harm.splice(0).length, 3);
    });

    it("asks Ceph for the disks, whatever the node's pool is now", async () => {
      cloud.add("a", "node1", { store: "local on node1" });
      assert.match((await evacuate()).fates.a, /Ceph does not have its disks/);
    });

    it("sends a server to a host that has its Ceph pool, and to none other even with --allow-disk-loss", async () => {
      setUp(["default", "default", "ssd", "local"]);
      cloud.host("node2").memoryMiB = 512;
      addTwo();
      const { fates } = await evacuate("--allow-disk-loss");
      assert.deepEqual(
        [fates.off, cloud.whereabouts()],
        ["no fitting host has room for it", { on: "ACTIVE on node2", off: "SHUTOFF on node1" }],
      );
    });

    it("sends no disk to a host that is not the stack's, even if the scheduler refuses all others", async () => {
      cloud.addHost("node9", { memoryMiB: 99_999, traits: ["CUSTOM_FAST"] });
      cloud.add("a", "node1");
      cloud.add("picky", "node1", { imageTraits: ["CUSTOM_FAST"] });
      assert.deepEqual(
        [(await evacuate()).code, cloud.whereabouts().a, cloud.host("node9").domains.size],
        [1, "ACTIVE on node2", 0],
      );
    });

    it("loses no disk where hosts share their instances' directory, and does not say that it would", async () => {
      setUp(["local", "local", "local"]);
      for (const node of ["node1", "node2"]) cloud.host(node).share = "nfs";
      cloud.host("node3").memoryMiB *= 2;
      cloud.add("a", "node1");
      for (const flags of ["--dry-run", "--dry-run --allow-disk-loss", "--allow-disk-loss"]) {
        const { code, guests } = await evacuate(flags);
        assert.deepEqual([code, guests[0].to, guests[0].losesDisks], [0, "kvm2", undefined]);
      }
    });

    it("also asks a node whose pod was being replaced when the run began", async () => {
      setUp(["local", "local"]);
      for (const host of cloud.hosts) host.share = "nfs";
      cloud.add("a", "node1", { volumes: ["v"] });
      cluster.replacePods();
      const { code, guests } = await evacuate("--allow-disk-loss");
      assert.deepEqual([code, guests[0].losesDisks], [0, undefined]);
    });

    it("tries the next host when one does not find the disks after all", async () => {
      setUp(["default", "default", "default"]);
      cloud.add("a", "node1");
      cloud.host("node2").disks = "ceph,not,applied";
      assert.deepEqual(
        [(await evacuate("--allow-disk-loss")).code, cloud.whereabouts()],
        [0, { a: "ACTIVE on node3" }],
      );
      assert.deepEqual(cloud.guarded.splice(0), ["a to node2"]);
    });
  });

  describe("and the trait that lets nodes make disks anew", () => {
    const trait = "CUSTOM_EVACUATE_WITH_DISK_LOSS";
    const setsTraits = (request: string) => request.startsWith("placement PUT resource_providers");
    beforeEach(() => {
      setUp(["local", "local"]);
      cloud.add("own", "node1");
    });

    it("removes it afterwards, and keeps what others set meanwhile", async () => {
      const host = cloud.host("node1");
      const theirs = ["CUSTOM_A", "CUSTOM_B"];
      cloud.intercept = (request) => {
        if (!setsTraits(request) || theirs.length === 0) return;
        host.traits.push(theirs.shift());
        host.generation++;
      };
      assert.equal((await evacuate("--allow-disk-loss")).code, 0);
      assert.deepEqual([cloud.harm.splice(0), host.traits], [["own has new disks on node2"], ["CUSTOM_A", "CUSTOM_B"]]);
    });

    it("does not set it in a dry run, and removes a killed run's without the flag", async () => {
      await evacuate("--allow-disk-loss --dry-run");
      assert.deepEqual(cloud.changes, []);
      cloud.host("node1").traits = [trait];
      await evacuate();
      assert.deepEqual(cloud.host("node1").traits, []);
    });

    it("fails if it cannot be set, before any evacuation, or cannot be removed", async () => {
      cloud.intercept = (request) =>
        setsTraits(request) && cloud.host("node1").traits.length > 0 && refuse(409, "always");
      assert.match((await evacuate("--allow-disk-loss")).fates.own, /cannot set the host's trait .* always/);
      assert.deepEqual(cloud.migrations, []);

      cloud.intercept = (request) => setsTraits(request) && cloud.migrations.length > 0 && refuse(500, "away");
      const { code, error, fates } = await evacuate("--allow-disk-loss");
      assert.match(error, /cannot remove the host's trait/);
      assert.deepEqual([code, fates.own, cloud.harm.splice(0).length], [1, "moved", 1]);
    });
  });

  describe("with server groups", () => {
    const addPair = (policy, node = "node1") => {
      cloud.groups.set("db", { policy });
      cloud.add("on", "node1", { group: "db" });
      cloud.add("off", node, { group: "db", state: "SHUTOFF" });
    };

    it("restarts an affinity group on one host of the stack", async () => {
      addPair("affinity");
      cloud.addHost("node9", { memoryMiB: 99_999 });
      for (const id of ["on", "off"]) cloud.server(id).bootsFromVolume = true;
      for (const flags of ["--dry-run", ""]) assert.equal((await evacuate(flags)).code, 0);
      assert.deepEqual(cloud.whereabouts(), bothMoved);
    });

    it("puts no member in ERROR where no host has room for the whole group", async () => {
      addPair("affinity");
      cloud.host("node2").memoryMiB = 800;
      for (const flags of ["--dry-run", ""])
        assert.match((await evacuate(flags)).fates.on, /affinity group db moves only as a whole/);
      assert.deepEqual(evacuated(), []);
    });

    it("puts no member of an anti-affinity group in ERROR for which no host is free", async () => {
      addPair("anti-affinity", "node2");
      for (const flags of ["--dry-run", ""])
        assert.match((await evacuate(flags)).fates.on, /has a member of the anti-affinity group db/);
      assert.deepEqual(evacuated(), []);
    });
  });

  it("names those that cannot go or could run twice, and goes on with the rest", async () => {
    cloud.volumes.set("v", { status: "in-use", metadata: {}, encryption_key_id: "theirs" });
    const cases = {
      tpm: [{ domain: { tpmSecret: "key" } }, /vTPM/],
      paused: [{ state: "PAUSED" }, /is paused; `openstack server set --state error paused`/],
      encrypted: [{ volumes: ["v"] }, /cannot read the key of its volume v/],
      starting: [{ state: "SHUTOFF", task: "powering-on" }, /would still carry out/],
      rolledBack: [{ state: "ERROR" }, /^moved$/],
      rebooting: [{ task: "rebooting_hard" }, /^moved$/],
    };
    for (const [id, [fields]] of Object.entries(cases)) cloud.add(id, "node1", fields);
    cloud.addMigration("rolledBack", { status: "error", from: "node1", to: "node2" });

    const { code, fates } = await evacuate();

    for (const [id, [, fate]] of Object.entries(cases)) assert.match(fates[id], fate);
    assert.deepEqual([code, evacuated().sort()], [1, ["rebooting", "rolledBack"]]);
  });

  it("gives the room that there is to those that ran, and leaves the others as they are", async () => {
    cloud.add("off", "node1", { state: "SHUTOFF", memoryMiB: 5000 });
    cloud.add("on", "node1", { memoryMiB: 5000 });
    assert.deepEqual(
      [(await evacuate()).room.enough, cloud.whereabouts()],
      [false, { off: "SHUTOFF on node1", on: "ACTIVE on node2" }],
    );
  });

  it("asks no host that keeps servers off", async () => {
    addTwo();
    cloud.host("node2").shunned = true;
    assert.match((await evacuate()).fates.on, /no other host takes servers/);
    assert.deepEqual(evacuated(), []);
  });

  describe("with a fault in the middle", () => {
    for (const fault of [
      "500",
      "500 after acting",
      "refused connections",
      "hung request",
      "lost answer",
      "scheduler's refusal",
      "replaced pods",
    ]) {
      it(`outlasts the fault "${fault}" at an evacuation, starts each server once, and keeps a stopped one stopped`, async () => {
        const servers = addTwo();
        cloud.fail(/action evacuate/, fault, 2);
        const { code, fates } = await evacuate();
        assert.deepEqual([code, fates, cloud.whereabouts()], [0, { on: "moved", off: "moved" }, bothMoved]);
        assert.deepEqual(
          servers.map(({ reboots }) => reboots),
          [1, 1],
        );
      });
    }

    it("finishes after a kill at any moment, and evacuates no server twice", async () => {
      for (let seconds = 0.5; seconds < 7; seconds++) {
        setUp();
        addTwo();
        await site.kill("evacuate node1 --guests-at-once 1", seconds);
        cluster.leaseNamed(lease).delete();
        const { code } = await evacuate();
        assert.deepEqual(
          [code, cloud.whereabouts(), evacuated(), cloud.harm],
          [0, bothMoved, ["on", "off"], []],
          `after ${seconds} s`,
        );
      }
    });

    it("says at Ctrl-C what is left, frees its Lease, and takes the permission to lose disks back", async () => {
      setUp(["local", "local"]);
      addTwo();
      const { code, fates, error } = await evacuate(
        "--allow-disk-loss --guests-at-once 1",
        () => cloud.migrations.length > 0,
      );
      assert.match(error, /interrupted/);
      assert.deepEqual([code, fates.off], [1, "the run ended before its turn"]);
      assert.deepEqual(
        [cluster.leaseNamed(lease).holder, cloud.host("node1").traits],
        [undefined, ["CUSTOM_EVACUATE_IN_PROGRESS"]],
      );
    });
  });

  describe("and its Lease", () => {
    it("does not wait for a rollout, but refuses beside another evacuation of the host", async () => {
      site.takeLease();
      assert.equal((await evacuate()).code, 0);
      addTwo();
      site.takeLease(lease);
      const { code, error } = await evacuate();
      assert.match(error, /held by someone.* could start a guest twice/);
      assert.deepEqual([code, evacuated()], [1, []]);
    });

    it("starts no further evacuation once it has lost it", async () => {
      for (const id of ["a", "b", "c", "d"]) cloud.add(id, "node1");
      setTimeout(() => site.takeLease(lease), 2000);
      const { code, error } = await evacuate("--guests-at-once 1");
      assert.match(error, /taken over by someone/);
      assert.deepEqual([code, evacuated()], [1, ["a"]]);
    });

    it("refuses without the right to it, and names the right", async () => {
      addTwo();
      cluster.lease = () => Promise.reject(new Refusal(403, "forbidden"));
      const { code, error } = await evacuate();
      assert.match(error, /may not take the Lease compute-evacuate-id-of-node1.* get, create and update leases/);
      assert.deepEqual([code, cloud.changes], [1, []]);
    });
  });
});
