import assert from "node:assert/strict";
import { rollByHand } from "../../../cli/roll/by-hand";
import { FakeCloud } from "../../support/fake-cloud";
import { refuse } from "../../support/fake-cloud/compute";
import { FakeCluster, useOwnClock } from "../../support/fake-cluster";

const change = { libvirt: { conf: { libvirtd: { max_workers: 7 } } } };
const markFor = (uid: string) => `computectl roll --drain has not finished with node node1 (${uid})`;

describe("computectl roll --drain", () => {
  useOwnClock();
  let cluster: FakeCluster;
  let cloud: FakeCloud;
  beforeEach(() => (cloud = new FakeCloud((cluster = new FakeCluster(Array(4).fill("default")).apply(change)))));

  const roll = (choice = {}) => cluster.run((rollout) => rollByHand(rollout, { cloud: cloud.cloud, ...choice }));
  const reasons = () => cloud.hosts.flatMap(({ reason }) => reason ?? []);

  it("waits for a busy server, moves those that can move live, and names those that stay", async () => {
    cloud.add("off", "node1", { state: "SHUTOFF" });
    cloud.add("tpm", "node1", { domain: { tpmSecret: "key" } });
    cloud.add("paused", "node1", { state: "PAUSED" });
    const busy = cloud.add("busy", "node1", { task: "image_snapshot" });
    setTimeout(() => (busy.task = null), 20_000);
    let leftAtRestart;
    cluster.onDelete = () => (leftAtRestart ??= [...cloud.host("node1").domains]);

    assert.equal((await roll({ nodes: ["node1"] })).error, undefined);

    assert.deepEqual([leftAtRestart, reasons()], [["off", "tpm"], []]);
    assert.match(cluster.progress.join(), /server off stays.*server tpm stays: it has a vTPM/);
  });

  for (const [what, choice] of [
    ["outdated", {}],
    ["current", { nodes: ["node1", "node2", "node3", "node4"] }],
  ] as const) {
    it(`moves each guest of a fleet that is ${what} once, and those of the first node twice`, async () => {
      if (what === "current") cluster.apply({});
      for (const { node } of cloud.hosts) for (const name of ["a", "b"]) cloud.add(`${node}-${name}`, node);
      assert.equal((await roll(choice)).error, undefined);
      assert.deepEqual([cloud.migrations.length, cluster.deleted.length], [8 + 2, what === "current" ? 0 : 4]);
    });
  }

  it("leaves the choice to the scheduler when the finished nodes are refused", async () => {
    cloud.host("node1").memoryMiB = 256;
    cloud.add("a", "node2");
    assert.equal((await roll({ nodes: ["node1", "node2"] })).error, undefined);
    assert.deepEqual([cloud.whereabouts(), cloud.migrations.length], [{ a: "ACTIVE on node4" }, 2]);
  });

  it("stops at the first migration that fails, and enables the host again", async () => {
    for (const id of ["a", "b"]) cloud.add(id, "node1");
    cloud.host("node1").breaks = "leaving";
    assert.match((await roll()).error, /migration of server a failed: nova rolled it back/);
    assert.deepEqual([cloud.migrations.length, cluster.deleted, reasons()], [1, [], []]);
  });

  it("does not drain a node that it will skip", async () => {
    cloud.add("a", "node1");
    cluster.machines.get("node1").cordoned = true;
    const { steps } = await roll({ nodes: ["node1"] });
    assert.deepEqual([steps[0].skipped, cloud.changes], ["is cordoned", []]);
  });

  it("moves no guest for an image that the node cannot pull", async () => {
    cloud.add("a", "node1");
    cluster.apply({ images: { libvirt: "example.com/missing:1" } }).pullFault = () => "not found";
    assert.match((await roll()).error, /cannot pull/);
    assert.deepEqual(cloud.changes, []);
  });

  it("keeps a node that it broke disabled, and enables it once a revert has mended it", async () => {
    cluster.apply({ images: { libvirt: "example.com/bad:1" } });
    cluster.fault = (_app, _node, { spec }) =>
      spec.containers[0].image.includes("/bad") ? "no such image" : undefined;

    assert.match((await roll()).error, /no such image. Its service stays disabled/);
    assert.deepEqual(reasons(), [markFor("uid-node1")]);

    cluster.apply({});
    assert.equal((await roll()).error, undefined);
    assert.deepEqual([cluster.deleted, reasons()], [["libvirt@node1"], []]);
  });

  it("leaves a host disabled that is in maintenance, or that an operator disables during the drain", async () => {
    cloud.setDisabled(cloud.host("node2"), true, "computectl drain: kernel");
    cluster.onDelete = (node) => node === "node1" && cloud.setDisabled(cloud.host(node), true, "bad memory");
    assert.equal((await roll()).error, undefined);
    assert.deepEqual(reasons(), ["bad memory", "computectl drain: kernel"]);
  });

  it("stops when a migration that an earlier run began leaves its server in error", async () => {
    const server = cloud.add("a", "node1", { task: "migrating" });
    setTimeout(() => Object.assign(server, { state: "ERROR", task: null, fault: "no route" }), 20_000);
    assert.match((await roll()).error, /migration of server a failed: it is now ERROR on node1.* no route/);
    assert.deepEqual(cluster.deleted, []);
  });

  it("does not enable a host that an earlier run left broken, just because nova fails", async () => {
    cluster.fault = (app, node) => (app === "libvirt" && node === "node1" ? "broken" : undefined);
    cloud.setDisabled(cloud.host("node1"), true, markFor("uid-node1"));
    cloud.intercept = (request) => request.endsWith("servers/detail") && refuse(500, "away");
    assert.match((await roll()).error, /answers 500/);
    assert.deepEqual(reasons(), [markFor("uid-node1")]);
  });

  it("touches nothing with the credentials of another cloud, even one that is draining a node of that name", async () => {
    cloud.setDisabled(cloud.host("node1"), true, markFor("elsewhere"));
    cloud.intercept = (request) => request.includes("os-hypervisors/id-of") && refuse(404, "not found");
    assert.match((await roll()).error, /knows no hypervisor id-of-node1/);
    assert.deepEqual([cluster.deleted, cloud.changes], [[], []]);
  });
});
