import assert from "node:assert/strict";
import { mock } from "node:test";
import { type FakeCloud, refuse } from "../../support/fake-cloud";
import { type FakeCluster, useOwnClock } from "../../support/fake-cluster";
import { FakeSite, fatesOf } from "../../support/fake-site";

const change = { libvirt: { conf: { libvirtd: { max_workers: 7 } } } };
const markFor = (uid: string) => `computectl roll --drain has not finished with node node1 (${uid})`;

describe("computectl roll --drain", () => {
  useOwnClock();
  let site: FakeSite;
  let cluster: FakeCluster;
  let cloud: FakeCloud;
  function setUp(layout = Array(4).fill("default")) {
    ({ cluster, cloud } = site = new FakeSite(layout));
    site.apply(change);
  }
  beforeEach(() => setUp());
  afterEach(() => assert.deepEqual([cloud.harm, cloud.guarded], [[], []]));

  async function roll(flags = "", interruptWhen?) {
    const { code, json, stderr } = await site.run(`roll --drain ${flags} --json`, interruptWhen);
    return { code, stderr, ...json };
  }
  const reasons = () => cloud.hosts.flatMap(({ reason }) => reason ?? []);

  it("waits for a busy server, moves those that can move, and fails by naming those that stay", async () => {
    cloud.add("off", "node1", { state: "SHUTOFF" });
    cloud.add("tpm", "node1", { domain: { tpmSecret: "key" } });
    cloud.add("card", "node1", { port: "direct" });
    cloud.add("paused", "node1", { state: "PAUSED" });
    const busy = cloud.add("busy", "node1", { task: "image_snapshot" });
    setTimeout(() => (busy.task = null), 20_000);
    let leftAtRestart;
    cluster.onDelete = () => (leftAtRestart ??= [...cloud.host("node1").domains.keys()]);

    const { code, stdout } = await site.run("roll --drain --node node1");

    assert.deepEqual([code, leftAtRestart, reasons()], [1, ["tpm", "card"], []]);
    assert.match(
      stdout,
      /\nnode1 was NOT emptied.\n.*server tpm stays: it has a vTPM.*\n.*server card stays: it has an SR-IOV port/,
    );
    for (const flags of ["--dry-run", ""]) {
      const { code, steps } = await roll(`--node node1 ${flags}`);
      assert.deepEqual([code, steps[0].empty, Object.keys(fatesOf(steps[0].guests))], [1, false, ["tpm", "card"]]);
    }
  });

  for (const [what, flags] of [
    ["outdated", ""],
    ["current", "--node node1 node2 node3 node4"],
  ]) {
    it(`moves each guest of a fleet that is ${what} once, and those of the first node twice`, async () => {
      if (what === "current") site.apply({});
      for (const { node } of cloud.hosts) for (const name of ["a", "b"]) cloud.add(`${node}-${name}`, node);
      assert.equal((await roll(flags)).code, 0);
      assert.deepEqual([cloud.migrations.length, cluster.deleted.length], [8 + 2, what === "current" ? 0 : 4]);
    });
  }

  it("sends a guest to a node that has yet to restart when the finished ones have no room", async () => {
    cloud.host("node1").memoryMiB = 256;
    cloud.add("a", "node2");
    assert.equal((await roll("--node node1 node2")).code, 0);
    assert.deepEqual([cloud.whereabouts(), cloud.migrations.length], [{ a: "ACTIVE on node3" }, 1]);
  });

  it("sends no guest to a pool with other disks, even if only that has restarted", async () => {
    setUp(["default", "local", "default"]);
    assert.equal((await roll("--node node2")).code, 0);
    cloud.add("a", "node1");
    assert.deepEqual([(await roll("--node node1")).code, cloud.whereabouts()], [0, { a: "ACTIVE on node3" }]);
  });

  it("takes an affinity group to a pod that it has just replaced", async () => {
    cloud.groups.set("db", { policy: "affinity" });
    for (const id of ["a", "b"]) cloud.add(id, "node1", { group: "db" });
    site.apply({ ...change, nova: { disks: { type: "ceph", ceph: "volumes" }, conf: { DEFAULT: { debug: true } } } });
    assert.deepEqual([(await roll()).code, cloud.whereabouts()], [0, { a: "ACTIVE on node2", b: "ACTIVE on node2" }]);
  });

  it("lists no single node's pods in a dry run, since the API server may read all pods for that", async () => {
    const pods = mock.method(cluster, "pods");
    assert.equal((await roll("--dry-run")).steps.filter(({ empty }) => empty).length, 4);
    assert.deepEqual(
      pods.mock.calls.flatMap(({ arguments: [node] }) => node ?? []),
      [],
    );
  });

  it("skips the nodes whose guests have no room, as its dry run foretells", async () => {
    for (const { node } of cloud.hosts) cloud.add(`on-${node}`, node, { memoryMiB: 5000 });
    for (const flags of ["--dry-run", ""]) {
      const { code, steps } = await roll(flags);
      assert.deepEqual([code, steps.filter(({ skipped }) => /have no room/.test(skipped)).length], [1, 4]);
    }
    assert.deepEqual([cloud.migrations, cluster.deleted, reasons()], [[], [], []]);
  });

  it("gives a host back whose migrations fail, restarts none of its pods, and goes on", async () => {
    for (const node of ["node1", "node2"]) cloud.add(`on-${node}`, node);
    cloud.host("node1").breaks = "leaving";
    const { code, stdout } = await site.run("roll --drain");
    assert.match(stdout, /server on-node1 failed to move: nova rolled it back/);
    assert.deepEqual(
      [code, cluster.deleted.sort(), reasons()],
      [1, ["libvirt@node2", "libvirt@node3", "libvirt@node4"], []],
    );
  });

  for (const request of [/GET os-services/, /node1 identity/]) {
    it(`empties a node whose libvirt is replaced at ${request.source}`, async () => {
      cloud.add("a", "node1");
      cloud.fail(request, "replaced pods");
      assert.deepEqual([(await roll("--node node1")).code, cloud.host("node1").domains.size], [0, 0]);
    });
  }

  it("does not drain a node that it will skip", async () => {
    cloud.add("a", "node1");
    cluster.machines.get("node1").cordoned = true;
    const { code, steps } = await roll("--node node1");
    assert.deepEqual([code, steps[0].skipped, cloud.changes], [1, "is cordoned", []]);
  });

  it("moves no guest for an image that the node cannot pull", async () => {
    cloud.add("a", "node1");
    site.apply({ images: { libvirt: "example.com/missing:1" } });
    cluster.pullFault = () => "not found";
    assert.match((await roll()).error, /cannot pull/);
    assert.deepEqual(cloud.changes, []);
  });

  it("keeps a node that it broke disabled, and enables it once a revert has mended it", async () => {
    const rollout = { timeoutSeconds: 60 };
    site.apply({ rollout, images: { libvirt: "example.com/bad:1" } });
    cluster.fault = (_app, _node, { spec }) =>
      spec.containers[0].image.includes("/bad") ? "no such image" : undefined;

    assert.match((await roll()).error, /no such image. Its service stays disabled/);
    assert.deepEqual(reasons(), [markFor("uid-node1")]);

    site.apply({ rollout });
    assert.equal((await roll()).code, 0);
    assert.deepEqual([cluster.deleted, reasons()], [["libvirt@node1"], []]);
  });

  it("leaves a host disabled that is in maintenance, or that an operator disables during the drain", async () => {
    cloud.setDisabled(cloud.host("node2"), true, "computectl drain: kernel");
    cluster.onDelete = (node) => node === "node1" && cloud.setDisabled(cloud.host(node), true, "bad memory");
    assert.equal((await roll()).code, 0);
    assert.deepEqual(reasons(), ["bad memory", "computectl drain: kernel"]);
  });

  it("stops when a migration that an earlier run began leaves its server in error", async () => {
    const server = cloud.add("a", "node1", { task: "migrating" });
    setTimeout(() => Object.assign(server, { state: "ERROR", task: null, fault: "no route" }), 20_000);
    assert.match((await roll("--node node1")).error, /server a failed to move: it is now ERROR on kvm1: no route/);
    assert.deepEqual(cluster.deleted, []);
  });

  it("does not enable a host that an earlier run left broken, just because nova fails", async () => {
    cluster.fault = (app, node) => (app === "libvirt" && node === "node1" ? "broken" : undefined);
    cloud.setDisabled(cloud.host("node1"), true, markFor("uid-node1"));
    cloud.intercept = (request) => request.endsWith("servers/detail") && refuse(500, "away");
    assert.match((await roll()).error, /answers 500/);
    assert.deepEqual(reasons(), [markFor("uid-node1")]);
  });

  it("does not say done when it could not enable a host, whose cell has gone down", async () => {
    cluster.onDelete = () => cloud.downCells.add(cloud.host("node1").cell);
    const { code, steps, error } = await roll("--node node1");
    assert.match(error, /cell may be down/);
    assert.deepEqual([code, steps[0].done, reasons()], [1, false, [markFor("uid-node1")]]);
  });

  it("works while another cell is down", async () => {
    setUp(["default", "default", "far"]);
    cloud.add("a", "node1");
    cloud.downCells.add(cloud.host("node3").cell);
    assert.deepEqual([(await roll("--pool default")).code, cluster.deleted.length, reasons()], [0, 2, []]);
  });

  it("gives the host back at Ctrl-C, keeps its guests in the report, and frees the Lease", async () => {
    cloud.add("a", "node1", { seconds: 100 });
    const { code, steps } = await roll("--node node1", () => cloud.migrations.length > 0);
    assert.match(fatesOf(steps[0].guests).a, /may have been moving/);
    assert.deepEqual([code, cluster.deleted, reasons(), cluster.leases.holder], [1, [], [], undefined]);
  });

  it("touches nothing with the credentials of another cloud, even one that is draining a node of that name", async () => {
    cloud.setDisabled(cloud.host("node1"), true, markFor("elsewhere"));
    const exec = cluster.exec;
    cluster.exec = async (...question) => (await exec(...question)).replace("id-of", "another-id-of");
    const { code, steps } = await roll();
    assert.match(steps[0].skipped, /knows no hypervisor another-id-of-node1/);
    assert.deepEqual([code, cluster.deleted, cloud.changes], [1, [], []]);
  });
});
