import assert from "node:assert/strict";
import {
  assertAllInService,
  cloud,
  cluster,
  cordoned,
  disabled,
  job,
  patch,
  reboots,
  setUp,
  site,
  useFleet,
} from "./fleet";

describe("computectl roll --drain --exec", function () {
  useFleet(this);

  it("reboots each host once, empty and cordoned, the one with the fewest guests first, as its dry run foretells", async () => {
    setUp([3, 2, 0, 1]);
    const dry = await patch("--dry-run");
    assert.deepEqual([dry.code, cloud.changes, site.commanded], [0, [], []]);
    const command = site.command;
    site.command = (node) => (assert.deepEqual([cordoned(), disabled()], [[node], [node]]), command(node));

    const { code, steps, summary } = await patch();

    assert.deepEqual([code, site.commanded, reboots()], [0, ["node3", "node4", "node2", "node1"], [1, 1, 1, 1]]);
    assert.deepEqual(summary, { done: 4, doneBefore: 0, skipped: 0, left: 0, migrations: 6 });
    assert.deepEqual([steps.map(({ node }) => node), summary], [dry.steps.map(({ node }) => node), dry.summary]);
    assertAllInService();
  });

  it("does nothing for a job that is done, says so, and does all for a new one", async () => {
    await patch();
    const again = await site.run(job);
    assert.deepEqual([again.code, reboots()], [0, [1, 1, 1, 1]]);
    assert.match(again.stdout, /All 4 chosen hosts have had the job january. For new work, give --job a new name/);
    assert.deepEqual([(await site.run(`${job}2`)).code, reboots()], [0, [2, 2, 2, 2]]);
  });

  it("restarts outdated pods on the way", async () => {
    site.apply({ libvirt: { conf: { libvirtd: { max_workers: 7 } } } });
    assert.deepEqual([(await patch()).code, cluster.deleted.length, reboots()], [0, 4, [1, 1, 1, 1]]);
  });

  it("starts no host after the closing time, and finishes the one that it has begun", async () => {
    const { code, stdout } = await site.run(`${job} --until ${new Date(Date.now() + 60_000).toISOString()}`);
    assert.match(stdout, /1 of 4 nodes done.*\nNot begun by the closing time: node2, node3, node4/);
    assert.deepEqual([code, reboots()], [1, [1, 0, 0, 0]]);
    assertAllInService();
  });

  it("finishes the host whose command has begun at Ctrl-C, and never shows the command to others", async () => {
    const leases = [];
    cluster.onTick = () =>
      leases.push(cluster.leaseNamed("compute-nodes").read(), cluster.leaseNamed("compute-job").read());
    const { code, stdout, stderr } = await site.run(
      "roll --exec 'ipmitool -P marker' --job a",
      () => site.commanded.length > 0,
    );
    assert.match(stdout, /Run the same command to go on/);
    assert.doesNotMatch(stdout + stderr + JSON.stringify(leases), /marker/);
    assert.deepEqual([code, reboots()], [1, [1, 0, 0, 0]]);
    assertAllInService();
  });

  describe("says in the Node's annotation whether the cordon is its own, in the same write,", () => {
    /** After each write to a Node: whether it is cordoned, and whether its annotation says so. */
    function watchWrites(before?: (state: { step: string }) => void) {
      const seen = new Set<string>();
      const patchNode = cluster.patchNode.bind(cluster);
      cluster.patchNode = (node, metadata, spec) => {
        const state = JSON.parse(metadata.annotations["openstack-compute/job"]);
        before?.(state);
        const answer = patchNode(node, metadata, spec);
        seen.add(`${cordoned().includes(node)} ${state.isCordoned}`);
        return answer;
      };
      return seen;
    }

    it("through a failure and the next run", async () => {
      const seen = watchWrites();
      const command = site.command;
      site.command = (node) => (site.commanded.length === 1 ? Promise.resolve(3) : command(node));
      assert.deepEqual([(await patch()).code, (await patch()).code], [1, 0]);
      assert.deepEqual([...seen], ["true true", "false false"]);
    });

    it("also if someone has just uncordoned it", async () => {
      const seen = watchWrites(
        ({ step }) => void (step === "started" && (cluster.machines.get("node1").cordoned = false)),
      );
      assert.equal((await patch("--node node1")).code, 0);
      assert.deepEqual([...seen], ["true true", "false false"]);
    });
  });
});
