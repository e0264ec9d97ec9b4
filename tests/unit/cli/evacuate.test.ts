import assert from "node:assert/strict";
import { asText } from "../../../cli/evacuate";
import { evacuateNode } from "../../../cli/evacuate/evacuate";
import { hypervisorOfSilent } from "../../../cli/guests/silent";
import { resumeNodes } from "../../../cli/resume/resume";
import { FakeCloud } from "../../support/fake-cloud";
import { refuse, stage } from "../../support/fake-cloud/compute";
import { FakeCluster, useOwnClock } from "../../support/fake-cluster";

const taints = [{ key: "node.kubernetes.io/out-of-service", effect: "NoExecute" }];
const pools = { local: { nova: { disks: { type: "local" } } } };

describe("computectl evacuate", () => {
  useOwnClock();
  let cluster: FakeCluster;
  let cloud: FakeCloud;
  const machine = (fields: object) => Object.assign(cluster.machines.get("node1"), fields);
  function setUp(layout = ["default", "default", "default"]) {
    cloud = new FakeCloud((cluster = new FakeCluster(layout, 0, { pools })));
    machine({ dead: true, evicted: true, taints });
    cloud.host("node1").up = false;
  }
  beforeEach(() => setUp());

  const operator = { progress: () => undefined, exclusively: (_, work) => work(() => Promise.resolve()) };
  const evacuateOn = (site, order = {}) => evacuateNode(site, { node: "node1", guestsAtOnce: 4, ...order }, operator);
  const evacuate = (order?) => cloud.run((site) => evacuateOn(site, order));
  const resume = async () => (await cloud.run((site) => resumeNodes(site, { nodes: ["node1"] }, () => undefined)))[0];
  const fates = ({ guests }) => Object.fromEntries(guests.map(({ id, outcome, why }) => [id, why ?? outcome]));
  const addTwo = () => [cloud.add("on", "node1"), cloud.add("off", "node1", { state: "SHUTOFF" })];
  const bothMoved = { on: "ACTIVE on node3", off: "SHUTOFF on node3" };
  const migration = (id: string, status: string) => {
    const route = { source_compute: "node1.example.com", dest_compute: "node2.example.com" };
    cloud.migrations.push({ uuid: id, instance_uuid: id, migration_type: "live-migration", status, ...route });
  };

  it("restarts the servers that ran, moves those that did not, and disables the host", async () => {
    addTwo();
    const summary = await evacuate();
    assert.deepEqual([summary.empty, cloud.whereabouts()], [true, bothMoved]);
    assert.match(cloud.host("node1").reason, /^computectl evacuate: /);
    assert.match(asText(summary, false).join("\n"), /^node1 is empty.\n {2}on: server on is now on node3/);
  });

  const alive: [what: string, change: () => unknown, refusal: RegExp][] = [
    [
      "without the taint",
      () => machine({ taints: [] }),
      /kubectl taint node node1 node.kubernetes.io\/out-of-service=/,
    ],
    ["that is ready, though the taint has evicted nova", () => machine({ dead: false }), /it is ready/],
    ["whose kubelet says that it is not ready", () => machine({ dead: false, unwell: true }), /kubelet still reports/],
    ["that is only cut off from Kubernetes", () => (cloud.host("node1").up = true), /nova lists .* as up/],
    ["that is forced down", () => Object.assign(cloud.host("node1"), { up: true, forcedDown: true }), /forced down/],
  ];
  for (const [what, change, refusal] of alive) {
    it(`refuses a node ${what}`, async () => {
      addTwo();
      change();
      const summary = await evacuate({ allowDiskLoss: true });
      assert.match(summary.refusal, refusal);
      assert.deepEqual([summary.empty, cloud.changes], [false, []]);
    });
  }

  it("starts no further evacuation once the kubelet is heard again", async () => {
    addTwo();
    setTimeout(() => machine({ dead: false }), 2000);
    assert.match(fates(await evacuate({ guestsAtOnce: 1 })).off, /no longer certain to be dead/);
    assert.equal(cloud.migrations.length, 1);
  });

  it("changes nothing in another cloud that has a dead host of that name", async () => {
    addTwo();
    cloud.intercept = (request) => request.includes("os-hypervisors/id-of") && refuse(404, "not found");
    assert.match((await evacuate()).error, /credentials/);
    assert.deepEqual(cloud.changes, []);
  });

  it("finishes after a kill at any moment, and evacuates no server twice", async () => {
    for (let seconds = 0.5; seconds < 6; seconds += 0.5) {
      setUp();
      addTwo();
      await cloud.run(async (site) => {
        const killed = new Proxy(site.cloud.nova, {
          get: (nova, key) => (Date.now() < end ? nova[key].bind?.(nova) : () => new Promise(() => undefined)),
        });
        const end = Date.now() + seconds * 1000;
        void evacuateOn({ ...site, cloud: { ...site.cloud, nova: killed } });
        await stage(seconds);
        assert.equal((await evacuateOn(site)).empty, true);
      });
      assert.deepEqual([cloud.whereabouts(), cloud.migrations.length], [bothMoved, 2], `after ${seconds} s`);
    }
  });

  it("leaves the servers whose disks would be lost, unless it is told", async () => {
    setUp(["local", "local"]);
    cloud.add("own", "node1");
    cloud.add("scratch", "node1", { bootsFromVolume: true, ephemeralGiB: 1 });
    cloud.add("drive", "node1", { bootsFromVolume: true, hasConfigDrive: true });
    cloud.add("volume", "node1", { bootsFromVolume: true });

    const first = await evacuate();
    assert.match(fates(first).own, /would be lost; --allow-disk-loss/);
    assert.deepEqual([first.empty, fates(first).scratch, fates(first).volume], [false, fates(first).own, "moved"]);
    assert.equal(fates(first).drive, fates(first).own);

    const { empty, guests } = await evacuate({ allowDiskLoss: true });
    assert.deepEqual([empty, guests.map(({ losesDisks }) => losesDisks)], [true, [true, true, true]]);
  });

  describe("the trait that lets nodes make disks anew", () => {
    const trait = "CUSTOM_EVACUATE_WITH_DISK_LOSS";
    const setsTraits = (request: string) => request.startsWith("placement PUT resource_providers");
    beforeEach(() => {
      setUp(["local", "local"]);
      cloud.add("own", "node1");
    });

    it("is gone afterwards, and what others set meanwhile stays", async () => {
      const host = cloud.host("node1");
      const theirs = ["CUSTOM_A", "CUSTOM_B"];
      cloud.intercept = (request) => {
        if (!setsTraits(request) || theirs.length === 0) return;
        host.traits.push(theirs.shift());
        host.generation++;
      };
      assert.equal((await evacuate({ allowDiskLoss: true })).empty, true);
      assert.deepEqual([cloud.servers.get("own").lostDisks, host.traits], [true, ["CUSTOM_A", "CUSTOM_B"]]);
    });

    it("is not set in a dry run, and a killed run's is removed by one without the flag", async () => {
      await evacuate({ allowDiskLoss: true, dryRun: true });
      assert.deepEqual(cloud.changes, []);
      cloud.host("node1").traits = [trait];
      await evacuate();
      assert.deepEqual(cloud.host("node1").traits, []);
    });

    it("is not there for disks that should be on Ceph, so a node that does not find them refuses", async () => {
      setUp(["default", "default"]);
      cloud.add("own", "node1");
      cloud.host("node1").traits = [trait];
      cloud.host("node2").disks = "ceph,not,applied";
      assert.match(fates(await evacuate({ allowDiskLoss: true })).own, /is ACTIVE on node1/);
    });

    it("fails the run if it cannot be set, before any evacuation, or cannot be removed", async () => {
      cloud.intercept = (request) => setsTraits(request) && refuse(409, "always");
      assert.match((await evacuate({ allowDiskLoss: true })).error, /cannot set the host's trait .* always/);
      assert.deepEqual(cloud.migrations, []);

      cloud.intercept = (request) => setsTraits(request) && cloud.migrations.length > 0 && refuse(500, "away");
      const summary = await evacuate({ allowDiskLoss: true });
      assert.match(summary.error, /cannot remove the host's trait/);
      assert.deepEqual([summary.empty, fates(summary).own], [true, "moved"]);
    });
  });

  it("needs no Placement for servers that keep their disks", async () => {
    addTwo();
    cloud.intercept = (request) => request.startsWith("placement") && refuse(403, "Forbidden");
    assert.deepEqual([(await evacuate()).empty, cloud.whereabouts()], [true, bothMoved]);
  });

  it("asks no host that keeps servers off, and counts no room there", async () => {
    setUp(["default", "default", "local"]);
    cloud.add("on", "node1");
    for (const node of ["node2", "node3"]) cloud.host(node).shunned = true;
    const summary = await evacuate();
    assert.match(fates(summary).on, /no host of this stack that takes servers/);
    assert.deepEqual([summary.room.enough, cloud.migrations], [false, []]);
  });

  it("sends a server on Ceph to no host that would make its disk anew, and keeps it stopped through a refusal", async () => {
    setUp(["default", "default", "default", "local"]);
    cloud.add("off", "node1", { state: "SHUTOFF" });
    cloud.intercept = (request) => request.endsWith("evacuate") && (cloud.host("node2").shunned = true);
    assert.equal((await evacuate()).empty, true);
    assert.deepEqual([cloud.whereabouts(), cloud.migrations.length], [{ off: "SHUTOFF on node3" }, 2]);

    setUp(["default", "local"]);
    cloud.add("on", "node1");
    assert.match(fates(await evacuate()).on, /keeps guests' disks as this one does/);
  });

  it("names those that cannot go or could run twice, and goes on with the rest", async () => {
    cloud.volumes.set("v", { status: "in-use", metadata: {}, encryption_key_id: "theirs" });
    const cases = {
      tpm: [{ domain: { tpmSecret: "key" } }, /vTPM/],
      paused: [{ state: "PAUSED" }, /is paused; `openstack server set --state error paused`/],
      encrypted: [{ volumes: ["v"] }, /cannot read the key of its volume v/],
      starting: [{ state: "SHUTOFF", task: "powering-on" }, /would still carry out/],
      migrating: [{ task: "migrating" }, /may be running on the other host/],
      arrived: [{ state: "ERROR" }, /left it running on node2/],
      rolledBack: [{ state: "ERROR" }, /^moved$/],
      rebooting: [{ task: "rebooting_hard" }, /^moved$/],
    };
    for (const [id, [fields]] of Object.entries(cases)) cloud.add(id, "node1", fields);
    migration("migrating", "running");
    for (const id of ["arrived", "rolledBack"]) migration(id, "error");
    cloud.host("node2").domains.add("arrived");

    const summary = await evacuate();

    for (const [id, [, fate]] of Object.entries(cases)) assert.match(fates(summary)[id], fate);
    assert.deepEqual([summary.empty, cloud.changes.filter((one) => one.endsWith("evacuate")).length], [false, 2]);
  });

  it("gives the room that there is to those that ran, and leaves the others stopped when there is more", async () => {
    setUp(["default", "default"]);
    cloud.add("off", "node1", { state: "SHUTOFF", memoryMiB: 5000 });
    cloud.add("on", "node1", { memoryMiB: 5000 });
    const summary = await evacuate({ guestsAtOnce: 1 });
    assert.deepEqual([summary.room.enough, fates(summary).on], [false, "moved"]);
    assert.match(fates(summary).off, /is ERROR on node1.* No valid host/);

    cloud.host("node2").memoryMiB *= 2;
    await evacuate();
    assert.equal(cloud.whereabouts().off, "SHUTOFF on node2");
  });

  it("foresees in a dry run what it would do once the node is tainted", async () => {
    addTwo();
    machine({ taints: [] });
    const summary = await evacuate({ dryRun: true });
    assert.deepEqual([fates(summary), cloud.changes], [{ on: "moved", off: "moved" }, []]);
    assert.match(asText(summary, true).join("\n"), /^node1 would be NOT evacuated: nothing says that its power is off/);
  });

  it("is undone by resume, once the taint is off and no guest runs twice", async () => {
    addTwo();
    await evacuate();
    machine({ dead: false });
    assert.match((await resume()).message, /kubectl taint node node1 node.kubernetes.io\/out-of-service-/);

    machine({ taints: [], evicted: false });
    cloud.host("node1").up = true;
    assert.match((await resume()).message, /running domain instance-on .* nova has its server on node3/);
    assert.equal(cloud.host("node1").disabled, true);

    cloud.host("node1").domains.clear();
    assert.deepEqual([(await resume()).enabled, cloud.host("node1").disabled], [true, false]);
  });
});

describe("the hypervisor of a node that cannot be asked", () => {
  const all = ["a.east", "a.west", "b.east", "c"].map((name, index) => ({
    name,
    host: name,
    address: `192.0.2.${index}`,
  }));
  const find = async (node: string, address = "") => {
    const object = { status: { addresses: [{ type: "InternalIP", address }] } };
    return (await hypervisorOfSilent({ hypervisors: async () => all }, node, object))?.name;
  };

  it("is found by its name, or else by its address, and never guessed", async () => {
    assert.deepEqual(
      [await find("b"), await find("c.east"), await find("a", "192.0.2.1"), await find("ip-2", "192.0.2.2")],
      ["b.east", "c", "a.west", "b.east"],
    );
    assert.equal(await find("b.west"), undefined);
    await assert.rejects(find("a"), /any of nova's hosts a.east, a.west/);
  });
});
