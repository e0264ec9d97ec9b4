import assert from "node:assert/strict";
import type { FakeCloud } from "../../support/fake-cloud";
import { type FakeCluster, useOwnClock } from "../../support/fake-cluster";
import { FakeSite } from "../../support/fake-site";

const change = { libvirt: { conf: { libvirtd: { max_workers: 7 } } } };

describe("computectl resume", () => {
  useOwnClock();
  let site: FakeSite;
  let cluster: FakeCluster;
  let cloud: FakeCloud;
  beforeEach(() => void ({ cluster, cloud } = site = new FakeSite()));

  async function resume(words = "node1") {
    const { code, json } = await site.run(`resume ${words} --json`);
    assert.equal(
      code === 0,
      json.nodes.every(({ enabled, outdated }) => enabled && !outdated),
    );
    return json.nodes;
  }
  const machine = (fields: object) => Object.assign(cluster.machines.get("node1"), fields);

  it("gives a drained host back, and says which reason that ends and that a cordon is left", async () => {
    machine({ cordoned: true });
    await site.run("drain node1 --reason 'new kernel'");
    await site.pass(10);
    assert.match(
      (await resume())[0].message,
      /^it is enabled in nova, but its cordon keeps new servers off until you run `kubectl .*uncordon node1`; that ends the reason "new kernel"/,
    );
    assert.equal(cloud.host("node1").disabled, false);
  });

  it("waits for the scheduler on a cordoned node too, where the drain guard is off", async () => {
    site.apply({ nodes: { drainGuard: false } });
    machine({ cordoned: true });
    await site.run("drain node1");
    await site.pass(10);
    assert.match((await resume())[0].message, /^nova schedules to kvm1; .*rollouts skip it/);
    assert.equal(cloud.host("node1").shunned, false);
  });

  it("ends one operator's reason, and never another's", async () => {
    for (const reason of ["bad DIMM", "new kernel"]) await site.run(`drain node1 --reason '${reason}'`);
    assert.match((await resume())[0].message, /stays disabled for "bad DIMM" and "new kernel".* --reason 'new kernel'/);
    assert.match((await resume("node1 --reason 'new kernel'"))[0].message, /^it stays disabled for "bad DIMM"/);
    assert.equal((await resume("node1 --reason 'new kernel'"))[0].enabled, false);
    assert.equal(cloud.host("node1").reason, "computectl drain: bad DIMM");
    assert.equal((await resume("node1 --reason 'bad DIMM'"))[0].enabled, true);
  });

  it("leaves a host that was disabled by hand, and names the command for it", async () => {
    cloud.setDisabled(cloud.host("node1"), true, "bad memory");
    assert.match((await resume())[0].message, /stays disabled.*bad memory.* service set --enable kvm1/);
    assert.deepEqual(cloud.changes, []);
  });

  it("names the servers in ERROR, and advises no reboot of one that runs elsewhere", async () => {
    for (const id of ["broken", "moved"]) cloud.add(id, "node1", { state: "ERROR", wasOff: true });
    cloud.host("node2").domains.set("moved", "running");
    const { stdout } = await site.run("resume node1");
    assert.match(stdout, /server broken is in ERROR; `openstack server reboot --hard broken`/);
    assert.match(stdout, /server moved is in ERROR; it runs on node2, whatever nova says/);
  });

  it("enables a host only when its node, its pods and its service are back", async () => {
    await site.run("drain node1");
    const start = Date.now();
    machine({ dead: true, evicted: true });
    cloud.host("node1").up = false;
    cluster.fault = (app, node) =>
      app === "nova-compute" && node === "node1" && Date.now() < start + 20_000 ? "no" : undefined;
    assert.deepEqual(await resume("node1 --dry-run"), [
      { node: "node1", enabled: false, message: "the node is not ready" },
    ]);
    setTimeout(() => machine({ dead: false }), 10_000);
    setTimeout(() => machine({ evicted: false }), 15_000);
    setTimeout(() => (cloud.host("node1").up = true), 30_000);

    assert.equal((await resume())[0].enabled, true);
    assert.ok(cloud.host("node1").writtenAt >= start + 30_000, "it was enabled too soon");
  });

  it("undoes an evacuation, once the taint is off and no guest runs twice", async () => {
    const host = cloud.add("on", "node1").host;
    cloud.powerOff("node1");
    await site.run("evacuate node1");
    machine({ dead: false });
    assert.match((await resume())[0].message, /kubectl .*taint node node1 node.kubernetes.io\/out-of-service-/);

    machine({ taints: [], evicted: false });
    Object.assign(host, { up: true, offSince: undefined }).domains.set("on", "running");
    assert.match(
      (await resume())[0].message,
      /running domain instance-on .* nova has its server on kvm2; `kubectl .* destroy/,
    );
    assert.equal(host.disabled, true);

    host.domains.clear();
    assert.deepEqual([(await resume())[0].enabled, host.disabled], [true, false]);
  });

  describe("on nodes that a rollout has skipped", () => {
    beforeEach(() => {
      site.apply(change);
      for (const node of ["node1", "node2"]) cloud.setDisabled(cloud.host(node), true, "computectl drain: kernel");
    });

    it("waits for the node, restarts its pods alone, and only then enables it", async () => {
      let wasDisabled = false;
      cluster.machines.get("node1").dead = true;
      setTimeout(() => (cluster.machines.get("node1").dead = false), 10_000);
      cluster.onDelete = () => (wasDisabled = cloud.host("node1").disabled);
      const [{ enabled, outdated, message }] = await resume();
      assert.deepEqual([enabled, outdated, cluster.deleted, wasDisabled], [true, undefined, ["libvirt@node1"], true]);
      assert.match(message, /its outdated pods were restarted/);
    });

    it("foretells that in a dry run", async () => {
      assert.match((await resume("node1 --dry-run"))[0].message, /would be restarted/);
      assert.deepEqual(cluster.deleted, []);
    });

    it("stops at the first node that a bad change breaks, and enables neither", async () => {
      cluster.fault = (app) => (app === "libvirt" && cluster.deleted.length > 0 ? "bad" : undefined);
      const results = await resume("node2 node1");
      assert.deepEqual(
        results.map(({ node, enabled }) => `${node} ${enabled}`),
        ["node2 false", "node1 false"],
      );
      assert.deepEqual([cluster.deleted, cloud.host("node1").disabled], [["libvirt@node1"], true]);
    });

    it("gives the capacity back while another operator has the Lease, and says what is left", async () => {
      site.takeLease();
      const [{ enabled, outdated, message }] = await resume();
      assert.deepEqual([enabled, outdated, cluster.deleted], [true, true, []]);
      assert.match(message, /its pods are outdated .* held by someone/);
    });

    it("leaves the pods of a manual pool and of a cordoned node", async () => {
      cluster.machines.get("node1").cordoned = true;
      assert.deepEqual([(await resume())[0].enabled, cluster.deleted], [true, []]);
      cluster.apply({ ...change, rollout: { manual: true } });
      assert.deepEqual([(await resume("node2"))[0].enabled, cluster.deleted], [true, []]);
    });
  });
});
