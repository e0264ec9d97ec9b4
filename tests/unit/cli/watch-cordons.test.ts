import assert from "node:assert/strict";
import { type FakeCloud, refuse } from "../../support/fake-cloud";
import { type FakeCluster, useOwnClock } from "../../support/fake-cluster";
import { WatchedSite } from "../../support/watching";

describe("computectl watch, of cordons", () => {
  let site: WatchedSite, cluster: FakeCluster, cloud: FakeCloud;
  // Before the clock is put back.
  afterEach(async () => {
    await site.stopAll();
    assert.deepEqual([cloud.harm, cluster.deleted], [[], []]);
  });
  useOwnClock();
  beforeEach(() => {
    ({ cluster, cloud } = site = new WatchedSite(undefined, {}));
    cloud.add("a", "node1");
    cloud.add("b", "node1");
  });

  const cordon = (unschedulable = true, annotations = {}) =>
    cluster.patchNode("node1", { annotations }, { unschedulable });
  const annotations = async () => (await cluster.node("node1")).metadata.annotations;

  it("drains a cordoned host, and resumes it when it is uncordoned, each time", async () => {
    await site.watch();
    for (const round of [1, 2]) {
      cloud.add(`new${round}`, "node1");
      cluster.events.length = 0;
      await cordon();
      await site.untilEvent("node1", /^Drained/);
      assert.deepEqual([site.serversOn("node1"), cloud.host("node1").disabled], [[], true]);
      await cordon(false);
      await site.untilEvent("node1", /^Resumed/);
      await site.pass(2);
      assert.deepEqual(site.reasonsOf("node1"), ["Draining", "Drained", "Resumed"]);
      assert.deepEqual([cloud.host("node1").disabled, await annotations()], [false, {}]);
    }
  });

  for (const reason of ["computectl drain: cordoned", "a bad DIMM"]) {
    it(`ends only its own drain, and not "${reason}"`, async () => {
      cloud.setDisabled(cloud.host("node1"), true, reason);
      await site.watch();
      await cordon();
      await site.untilEvent("node1", /^Drained/);
      await cordon(false);
      await site.pass(30);
      const host = cloud.host("node1");
      assert.deepEqual([host.disabled, host.reason, await annotations()], [true, reason, {}]);
    });
  }

  it("leaves the guests of a node with the annotation", async () => {
    await site.watch();
    await cordon(true, { "openstack-compute/keep-guests": "" });
    await site.pass(120);
    assert.deepEqual([cloud.changes, cluster.events], [[], []]);
  });

  it("stops a drain whose cordon ends", async () => {
    for (let n = 0; n < 8; n++) cloud.add(`slow${n}`, "node1", { seconds: 100 });
    await site.watch();
    await cordon();
    await site.pass(20);
    await cordon(false);
    await site.untilEvent("node1", /^Resumed/, 60);
    await site.pass(300);
    assert.ok(site.serversOn("node1").length >= 4);
    assert.equal(cloud.host("node1").disabled, false);
  });

  it("names a guest that cannot move, and goes on once it can", async () => {
    cloud.server("a").domain = { hasDevice: true };
    await site.watch();
    await cordon();
    await site.untilEvent("node1", /^DrainFailed: 1 of its 2 guests have left\. a.* stays/);
    cloud.server("a").domain = {};
    await site.untilEvent("node1", /^Drained/);
  });

  it("has the other replica end what the first began", async () => {
    const stopFirst = await site.watch();
    await site.watch();
    await cordon();
    await site.untilEvent("node1", /^Drained/);
    assert.equal((await stopFirst()).code, 0);
    await cordon(false);
    await site.untilEvent("node1", /^Resumed/, 20);
    assert.deepEqual(site.reasonsOf("node1"), ["Draining", "Drained", "Resumed"]);
  });

  it("drains no more hosts at once than a rollout may take", async () => {
    for (const node of ["node1", "node2"]) cloud.add(`slow-${node}`, node, { seconds: 60 });
    await site.watch();
    for (const node of ["node1", "node2"]) cluster.machines.get(node).cordoned = true;
    cluster.onTick = () => {
      const sources = cloud.migrations.filter(({ status }) => status === "running").map(({ from }) => from);
      assert.ok(new Set(sources).size <= 1);
    };
    for (const node of ["node1", "node2"]) await site.untilEvent(node, /^Drained/);
    assert.equal(site.serversOn("node3").length, 4);
  });

  it("drains no other host that a cordoned node claims to be", async () => {
    const exec = cluster.exec;
    cluster.exec = async (...question) => (await exec(...question)).replace("id-of-node1", "id-of-node2");
    await site.watch();
    await cordon();
    await site.untilEvent("node1", /^DrainFailed: It says that it is nova's host kvm2/);
    assert.deepEqual(cloud.changes, []);
  });

  it("restarts no outdated pod", async () => {
    await site.watch();
    await cordon();
    await site.untilEvent("node1", /^Drained/);
    site.apply({ nova: { conf: { DEFAULT: { debug: true } }, disks: { type: "ceph", ceph: "volumes" } } });
    await cordon(false);
    await site.untilEvent("node1", /^Resumed/);
    assert.deepEqual(cluster.deleted, []);
  });

  it("outlasts a nova that is away", async () => {
    await site.watch();
    cloud.intercept = (request) => request.startsWith("compute") && refuse(503, "away");
    await cordon();
    await site.untilEvent("node1", /^DrainFailed/);
    cloud.intercept = () => undefined;
    await site.untilEvent("node1", /^Drained/);
  });

  it("only reports in a dry run, as lines of JSON if asked", async () => {
    const stop = await site.watch("--dry-run --json");
    await cordon();
    await site.untilEvent("node1", /^DryRun: It is cordoned, and would be drained\. 2 of its 2 guests would leave/);
    const { json } = await stop();
    assert.deepEqual([json.node, json.reason, cloud.changes, await annotations()], ["node1", "DryRun", [], {}]);
  });
});
