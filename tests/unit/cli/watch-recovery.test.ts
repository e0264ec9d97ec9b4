import assert from "node:assert/strict";
import type { FakeBmcs } from "../../support/fake-bmcs";
import { type FakeCloud, refuse, stage } from "../../support/fake-cloud";
import { type FakeCluster, useOwnClock } from "../../support/fake-cluster";
import { WatchedSite } from "../../support/watching";

const outOfService = { key: "node.kubernetes.io/out-of-service", value: "nodeshutdown", effect: "NoExecute" };

describe("computectl watch, of dead hosts", () => {
  let site: WatchedSite, cluster: FakeCluster, cloud: FakeCloud, bmcs: FakeBmcs;
  // Before the clock is put back.
  afterEach(async () => {
    await site.stopAll();
    assert.deepEqual(cloud.harm, []);
  });
  useOwnClock();
  function setUp(layout?: string[], config?: object) {
    ({ cluster, cloud, bmcs } = site = new WatchedSite(layout, config));
    cloud.add("a", "node1");
    cloud.add("b", "node1");
  }
  beforeEach(() => setUp());

  const machine = (node = "node1") => cluster.machines.get(node);
  const hosts = (count: number) => Array<string>(count).fill("default");
  const assertUntouched = () =>
    assert.deepEqual([bmcs.switchedOff, machine().taints, cloud.changes], [[], undefined, []]);

  for (const phase of [0, 3, 6, 9]) {
    it(`evacuates a host as soon as Ceph has forgotten it, ${phase} s into a round of heartbeats`, async () => {
      await site.watch();
      await site.pass(phase);
      const cut = Date.now();
      let first = 0;
      cloud.intercept = (request) => request.endsWith("evacuate") && (first ||= Date.now());
      cloud.cutPower("node1");
      await site.untilEvent("node1", /^Evacuated: 2 of its 2/);
      assert.ok(first >= cut + 30_000 && first <= cut + 33_000, `after ${first - cut} ms`);
      assert.deepEqual(site.reasonsOf("node1"), ["Fenced", "Evacuating", "Evacuated"]);
    });
  }

  it("lets a host that returns back in, and leaves it disabled", async () => {
    await site.watch();
    cloud.cutPower("node1");
    await site.untilEvent("node1", /^Evacuated/);
    await site.pass(120);
    assert.equal(machine().taints.length, 1);
    void cloud.switchOn("node1");
    await site.untilEvent("node1", /^Readmitted.*`computectl resume node1`/);
    await site.pass(30);
    const { forcedDown, disabled, up, domains } = cloud.host("node1");
    assert.deepEqual([machine().taints, forcedDown, disabled, up, domains.size], [[], false, true, true, 0]);
    assert.equal((await site.run("resume node1")).code, 0);
  });

  it("switches a hung host off only once Kubernetes and nova have both missed it", async () => {
    await site.watch();
    bmcs.faults.set("node1", { lateSeconds: 20 });
    cloud.hang("node1");
    await site.pass(59);
    assertUntouched();
    await site.untilEvent("node1", /^Evacuated/);
    assert.deepEqual(bmcs.switchedOff, ["node1"]);
  });

  const spared: [what: string, arrange: () => unknown, why: RegExp][] = [
    ["that is cut off from Kubernetes only", () => cloud.silence("node1", { nova: false }), /nova lists it as up/],
    ["that is cut off from both while its guests run", () => cloud.silence("node1"), /open in Ceph/],
    [
      "that has power and a guest of which Ceph knows nothing",
      () => ((cloud.server("b").store = "local on node1"), cloud.hang("node1")),
      /Ceph cannot tell whether it still runs b\b.*evacuate node1 --fence/,
    ],
    [
      "whose BMC is another host's",
      () => (bmcs.faults.set("node1", { wiredTo: "node2" }), cloud.hang("node1")),
      /another machine/,
    ],
    [
      "whose BMC does not answer",
      () => (bmcs.faults.set("node1", { isSilent: true }), cloud.cutPower("node1")),
      /no answer/,
    ],
    [
      "that has power, while nova hears no host at all",
      () => (cloud.hang("node1"), ["node2", "node3"].forEach((node) => cloud.silence(node, { kubelet: false }))),
      /nova lists no other host as up/,
    ],
  ];
  for (const [what, arrange, why] of spared) {
    it(`leaves a host alone ${what}, and says why`, async () => {
      await site.watch();
      arrange();
      await site.untilEvent("node1", new RegExp(`^NotFenced: .*${why.source}`));
      await site.pass(200);
      assertUntouched();
    });
  }

  const exempt: [what: string, arrange: (node: string) => unknown][] = [
    ["is empty", (node) => site.serversOn(node).forEach((id) => cloud.remove(cloud.server(id)))],
    ["is disabled", (node) => cloud.setDisabled(cloud.host(node), true, "computectl drain: new kernel")],
    [
      "is cordoned",
      (node) =>
        cluster.patchNode(node, { annotations: { "openstack-compute/keep-guests": "" } }, { unschedulable: true }),
    ],
  ];
  for (const [what, arrange] of exempt) {
    it(`neither fences a host that ${what}, nor counts it as silent`, async () => {
      cloud.add("c", "node2");
      await arrange("node2");
      await site.watch();
      cloud.hang("node2");
      cloud.cutPower("node1");
      await site.untilEvent("node1", /^Evacuated/);
      await site.pass(300);
      assert.deepEqual([bmcs.switchedOff, site.eventsOf("node2")], [[], []]);
    });
  }

  for (const phase of [0, 2, 4, 6, 8]) {
    it(`stands still when two hosts die together, ${phase} s into a round of heartbeats`, async () => {
      cloud.add("c", "node2");
      await site.watch();
      await site.pass(phase);
      for (const node of ["node1", "node2"]) cloud.cutPower(node);
      await site.untilEvent("node1", /^NotFenced.*node2 fell silent at about the same time/);
      await site.untilEvent("node2", /^NotFenced.*node1 fell silent at about the same time/);
      await site.pass(400);
      assertUntouched();
    });
  }

  it("is not held up by a host that fell silent long ago", async () => {
    cloud.add("c", "node2");
    await site.watch();
    cloud.silence("node2", { nova: false });
    await site.pass(400);
    cloud.cutPower("node1");
    await site.untilEvent("node1", /^Evacuated/);
  });

  it("stops at the hourly limit, which another leader keeps too, and goes on after the hour", async () => {
    setUp(hosts(4));
    cloud.add("c", "node2");
    const stop = await site.watch("--hosts-per-hour 1");
    cloud.cutPower("node1");
    await site.untilEvent("node1", /^Evacuated/);
    void cloud.switchOn("node1");
    await site.untilEvent("node1", /^Readmitted/);
    await stop();
    await site.watch("--hosts-per-hour 1");
    cloud.cutPower("node2");
    await site.pass(13);
    // As its kubelet could have.
    await cluster.patchNode("node2", { annotations: { "openstack-compute/evacuation": "begun" } });
    await site.untilEvent("node2", /^NotFenced.*evacuations of node1 have used up the limit/);
    assert.equal(machine("node2").taints, undefined);
    cluster.longestTick = 3000;
    await site.untilEvent("node2", /^Evacuated/, 4500);
  });

  it("blames no node for the five minutes in which it heard none", async () => {
    await site.watch();
    for (const one of cluster.machines.values()) one.silentSince = Date.now();
    await site.pass(300);
    for (const node of ["node3", "node2", "node1"]) {
      machine(node).silentSince = undefined;
      await site.pass(4);
    }
    await site.pass(120);
    assert.deepEqual(cluster.events, []);
    assertUntouched();
    cloud.cutPower("node1");
    await site.untilEvent("node1", /^Evacuated/);
  });

  it("never takes a guest's local disk, and the guest starts again with its host", async () => {
    setUp(["local", "local", "local"]);
    Object.assign(cloud.server("b"), { bootsFromVolume: true });
    await site.watch();
    cloud.cutPower("node1");
    await site.untilEvent("node1", /^EvacuationFailed: 1 of its 2.*its disks are on the host/);
    void cloud.switchOn("node1");
    await site.untilEvent("node1", /^Readmitted/);
    await site.pass(10);
    assert.deepEqual(cloud.runnersOf("a"), [cloud.host("node1")]);
  });

  it("does not switch a fenced host off again while it boots", async () => {
    cloud.server("a").domain = { tpmSecret: "key" };
    await site.watch();
    cloud.cutPower("node1");
    await site.untilEvent("node1", /^EvacuationFailed/);
    void cloud.switchOn("node1", 400);
    await site.untilEvent("node1", /^Readmitted/);
    assert.deepEqual(bmcs.switchedOff, []);
  });

  for (const moment of [/PUT os-services/, /PUT resource_providers/, /action evacuate/]) {
    it(`has the other replica finish when the leader is killed at ${moment.source}`, async () => {
      for (let n = 0; n < 6; n++) cloud.add(`s${n}`, "node1");
      site.startUntil("watch", () => cloud.changes.some((change) => moment.test(change)));
      await site.pass(5);
      await site.watch();
      cloud.cutPower("node1");
      await site.untilEvent("node1", /^Evacuated/);
      const requests = cloud.changes.filter((change) => change.endsWith("evacuate"));
      assert.deepEqual([site.serversOn("node1"), requests.length, cloud.host("node1").traits], [[], 8, []]);
    });
  }

  it("asks nova once for a server, though the leader is stopped while nova is slow to answer", async () => {
    cloud.remove(cloud.server("b"));
    const stop = await site.watch();
    await site.watch();
    let sent = 0;
    cloud.intercept = (request) => request.endsWith("evacuate") && (sent++, stage(20));
    cloud.cutPower("node1");
    await cluster.run(async () => {
      while (sent === 0) await stage(0.5);
    });
    await stop();
    await site.untilEvent("node1", /^Evacuated/);
    assert.equal(sent, 1);
  });

  it("does not believe a BMC that has said off of a running host", async () => {
    for (const id of ["a", "b"]) cloud.server(id).bootsFromVolume = true;
    bmcs.faults.set("node1", { claimsOff: true });
    await site.watch();
    await site.untilEvent("node1", /^BmcFault.*says that it is off, though it runs/);
    cloud.silence("node1");
    await site.untilEvent("node1", /^NotFenced.*is not believed/);
    await site.pass(200);
    assertUntouched();
  });

  it("is not held up by an empty host that reboots at the same time", async () => {
    setUp(hosts(4));
    await site.watch();
    cloud.cutPower("node1");
    cloud.hang("node4");
    await site.untilEvent("node1", /^Evacuated/, 60);
  });

  it("asks no pod about disks or guests while a rack is cut off", async () => {
    setUp(hosts(8));
    for (const node of ["node2", "node3", "node4"]) cloud.add(`on-${node}`, node);
    await site.watch();
    for (const node of ["node1", "node2", "node3", "node4"]) cloud.silence(node);
    await site.pass(300);
    assert.match(site.eventsOf("node1").at(-1), /at about the same time/);
    assert.deepEqual(
      cloud.requests.filter((one) => / (domains|storage)$/.test(one)),
      [],
    );
  });

  it("tells of no failure while an operator evacuates the host", async () => {
    for (let n = 0; n < 10; n++) cloud.add(`s${n}`, "node1");
    cloud.setDisabled(cloud.host("node1"), true, "a bad DIMM");
    await site.watch();
    cloud.cutPower("node1");
    assert.equal((await site.run("evacuate node1 --fence")).code, 0);
    await site.pass(200);
    assert.deepEqual(site.eventsOf("node1"), []);
    void cloud.switchOn("node1");
    await site.untilEvent("node1", /^Readmitted/);
    assert.equal(cloud.host("node1").forcedDown, false);
  });

  it("goes on with a fenced host whose BMC has since lost its power too", async () => {
    await site.watch();
    cloud.cutPower("node1");
    cloud.intercept = (request) => request.endsWith("evacuate") && refuse(409, "Conflict");
    await site.untilEvent("node1", /^EvacuationFailed/);
    cloud.intercept = () => undefined;
    bmcs.faults.set("node1", { isSilent: true });
    await site.untilEvent("node1", /^Evacuated/, 400);
  });

  it("does not disturb a night's patching that reboots every host", async () => {
    await site.watch();
    const { code, stderr } = await site.run("roll --drain --exec reboot --kernel 6.2");
    assert.equal(code, 0, stderr);
    assert.deepEqual([site.commanded.length, bmcs.switchedOff, cluster.events], [3, [], []]);
  });

  it("only reports in a dry run", async () => {
    await site.watch("--dry-run");
    cloud.hang("node1");
    await site.untilEvent("node1", /^DryRun: It would be fenced and evacuated/);
    assertUntouched();
  });

  describe("without BMCs", () => {
    beforeEach(() => setUp(undefined, {}));

    it("evacuates a host only once another tool has tainted it, and leaves that taint", async () => {
      await site.watch();
      cloud.cutPower("node1");
      await site.pass(200);
      assertUntouched();
      machine().taints = [outOfService];
      await site.untilEvent("node1", /^Evacuated/, 30);
      void cloud.switchOn("node1");
      await site.pass(120);
      assert.deepEqual(machine().taints, [outOfService]);
    });

    it("tells of no failure while Kubernetes and nova have yet to miss a tainted host", async () => {
      await site.watch();
      cloud.cutPower("node1");
      machine().taints = [outOfService];
      await site.untilEvent("node1", /^Evacuated/, 120);
      assert.deepEqual(site.reasonsOf("node1"), ["Evacuating", "Evacuated"]);
    });

    it("evacuates no tainted host that is alive", async () => {
      await site.watch();
      machine().taints = [outOfService];
      cloud.silence("node1", { nova: false });
      await site.untilEvent("node1", /^EvacuationFailed.*nova lists kvm1 as up/);
      assert.deepEqual(cloud.changes, []);
    });

    it("starts each guest once when the tool reboots the host in the middle of the evacuation", async () => {
      const ids = ["a", "b", ...Array.from({ length: 10 }, (_, n) => cloud.add(`s${n}`, "node1").id)];
      await site.watch();
      cloud.cutPower("node1");
      machine().taints = [outOfService];
      await site.untilEvent("node1", /^Evacuating/);
      await site.pass(2);
      machine().taints = [];
      void cloud.switchOn("node1", 0);
      await site.untilEvent("node1", /^Readmitted/);
      await site.pass(30);
      assert.notDeepEqual(site.serversOn("node1"), []);
      for (const id of ids) assert.equal(cloud.runnersOf(id).length, 1, id);
    });
  });

  describe("at rest", () => {
    it("notes a wrong BMC on its Node while the host is alive, until it is mended", async () => {
      const noted = async () => (await cluster.node("node2")).metadata.annotations["openstack-compute/bmc-fault"];
      bmcs.faults.set("node2", { wiredTo: "node3" });
      await site.watch();
      await site.untilEvent("node2", /^BmcFault.*another machine/);
      assert.match(await noted(), /another machine/);
      bmcs.faults.clear();
      await site.untilEvent("node2", /^BmcWorks/);
      assert.deepEqual([await noted(), site.eventsOf("node1")], [undefined, []]);
    });

    it("asks OpenStack once a minute, and each BMC once an hour", async () => {
      await site.watch();
      await site.pass(15);
      const [requests, calls] = [cloud.requests.length, bmcs.calls];
      await site.pass(600);
      assert.deepEqual([cloud.requests.length - requests, calls, bmcs.calls], [10, 6, 6]);
    });
  });
});
