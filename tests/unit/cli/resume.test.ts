import assert from "node:assert/strict";
import { resumeNodes } from "../../../cli/resume/resume";
import { readFleet } from "../../../lib/rollout/fleet";
import { FakeCloud } from "../../support/fake-cloud";
import { FakeCluster, useOwnClock } from "../../support/fake-cluster";

const change = { libvirt: { conf: { libvirtd: { max_workers: 7 } } } };

describe("computectl resume, on nodes that a rollout has skipped", () => {
  useOwnClock();
  let cluster: FakeCluster;
  let cloud: FakeCloud;
  beforeEach(() => {
    cloud = new FakeCloud((cluster = new FakeCluster(["default", "default", "default"])));
    cluster.apply(change).longestTick = 1000;
    for (const node of ["node1", "node2"]) cloud.setDisabled(cloud.host(node), true, "computectl drain: kernel");
  });

  const resume = (nodes = ["node1"], dryRun = false) =>
    cluster.run(async ({ daemons }) => {
      const fleet = await readFleet(cluster, daemons);
      const site = { deployed: cluster.deployed, client: cluster, fleet, cloud: cloud.cloud };
      return resumeNodes(site, { nodes, dryRun }, () => undefined);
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
    assert.match((await resume(["node1"], true))[0].message, /would be restarted/);
    assert.deepEqual(cluster.deleted, []);
  });

  it("stops at the first node that a bad change breaks, and enables neither", async () => {
    cluster.fault = (app) => (app === "libvirt" && cluster.deleted.length > 0 ? "bad" : undefined);
    const results = await resume(["node2", "node1"]);
    assert.deepEqual(
      results.map(({ node, enabled }) => `${node} ${enabled}`),
      ["node2 false", "node1 false"],
    );
    assert.deepEqual([cluster.deleted, cloud.host("node1").disabled], [["libvirt@node1"], true]);
  });

  it("gives the capacity back while another operator has the Lease, and says what is left", async () => {
    const spec = { holderIdentity: "someone" };
    cluster.leases.write({ metadata: { name: "compute-rollout" }, spec });
    cluster.onTick = () => cluster.leases.write(cluster.leases.read());
    const [{ enabled, outdated, message }] = await resume();
    assert.deepEqual([enabled, outdated, cluster.deleted], [true, true, []]);
    assert.match(message, /its pods are outdated .* held by someone/);
  });

  it("leaves the pods of a manual pool and of a cordoned node", async () => {
    cluster.machines.get("node1").cordoned = true;
    assert.deepEqual([(await resume())[0].enabled, cluster.deleted], [true, []]);
    cluster.apply({ ...change, rollout: { manual: true } });
    assert.deepEqual([(await resume(["node2"]))[0].enabled, cluster.deleted], [true, []]);
  });
});
