import assert from "node:assert/strict";
import { textOf } from "../../../cli/output";
import { asText } from "../../../cli/verify";
import { verifyNodes } from "../../../cli/verify/verify";
import { FakeCloud } from "../../support/fake-cloud";
import { FakeCluster, useOwnClock } from "../../support/fake-cluster";

const usual = { image: "cirros", flavor: "tiny", network: "guests", skip: [], nodesAtOnce: 4, timeoutSeconds: 20 };

describe("computectl verify", () => {
  useOwnClock();
  let cloud: FakeCloud;
  beforeEach(() => (cloud = new FakeCloud(new FakeCluster(["default", "default"]))));

  const verify = (order = {}, signal = new AbortController().signal) =>
    cloud.run((site) =>
      verifyNodes(site, { ...usual, nodes: ["node1"], ...order }, { progress: () => undefined, signal }),
    );
  const leftovers = () => [
    ...cloud.servers.keys(),
    ...cloud.volumes.keys(),
    ...cloud.hosts.flatMap((h) => [...h.domains]),
  ];
  const failuresOf = ({ steps }) => Object.keys(steps).filter((step) => steps[step].result === "failed");

  it("takes a server on each node through every step, and leaves nothing", async () => {
    const verdicts = await verify({ nodes: [] });

    assert.deepEqual(textOf(asText(verdicts)).trimEnd().split("\n"), [
      "NODE   BOOT  CONSOLE  NETWORK  VOLUME  AWAY  BACK  DELETE",
      "node1  ok    ok       ok       ok      ok    ok    ok",
      "node2  ok    ok       ok       ok      ok    ok    ok",
    ]);
    assert.ok(verdicts.every(({ passed }) => passed));
    assert.deepEqual([cloud.migrations.length, leftovers()], [4, []]);
  });

  for (const [breaks, failed, why] of [
    ["create", ["boot"], /is ERROR: Permission denied/],
    ["console", ["console"], /after 20 s, the guest has written nothing/],
    ["port", ["network", "back"], /port p is DOWN on node1/],
    ["attach_volume", ["volume"], /^libvirtError \(look for req-0/],
    ["leaving", ["away"], /from node1.example.com to node2.example.com: nova rolled it back/],
    ["arriving", ["back"], /from node2.example.com to node1.example.com/],
  ] as const) {
    it(`fails at ${failed.join(" and ")} where "${breaks}" is broken, and leaves nothing`, async () => {
      cloud.host("node1").breaks = breaks;
      const [verdict] = await verify();
      assert.deepEqual([verdict.passed, failuresOf(verdict), leftovers()], [false, failed, []]);
      assert.match(verdict.steps[failed[0]].why, why);
    });
  }

  for (const [driver, missesMoves, failed, updates] of [
    ["ovn", false, [], 0],
    ["ovn", true, [], 4],
    // An agent would wire the port anew, which could hide that the migration had left the guest without a network.
    ["openvswitch", true, ["away"], 0],
  ] as const) {
    it(`updates the port ${updates} times where ${driver} ${missesMoves ? "misses" : "reports"} its moves`, async () => {
      Object.assign(cloud, { networkDriver: driver, missesPortMoves: missesMoves });
      const [verdict] = await verify();
      assert.deepEqual(failuresOf(verdict), failed);
      assert.equal(cloud.changes.filter((change) => change === "PUT ports/p").length, updates);
    });
  }

  it("fails if it cannot delete its server, and the next run does that first", async () => {
    cloud.host("node1").breaks = "delete";
    assert.match((await verify())[0].steps.delete.why, /server server-1 is not deleted/);
    cloud.host("node1").breaks = undefined;
    assert.deepEqual([(await verify())[0].passed, leftovers()], [true, []]);
  });

  it("says why a host is disabled, and that there is nowhere to migrate to", async () => {
    cloud.setDisabled(cloud.host("node2"), true, "a fan");
    const [first, second] = await verify({ nodes: [] });
    assert.match(first.steps.away.why, /to any host: No valid host/);
    assert.match(second.steps.boot.why, /disabled in nova: a fan/);
  });

  it("waits for a node that keeps servers off, and says so if that lasts", async () => {
    cloud.host("node1").shunned = true;
    assert.match((await verify())[0].steps.boot.why, /after 20 s, Placement .* `computectl doctor` says why/);
    setTimeout(() => (cloud.host("node1").shunned = false), 10_000);
    assert.equal((await verify())[0].passed, true);
  });

  it("leaves nothing, and does not pass, whenever it is interrupted", async () => {
    for (let seconds = 0.5; seconds < 18; seconds += 1.5) {
      const controller = new AbortController();
      setTimeout(() => controller.abort(), seconds * 1000);
      const [verdict] = await verify({}, controller.signal);
      assert.deepEqual([verdict.passed, failuresOf(verdict), leftovers()], [false, [], []], `after ${seconds} s`);
    }
  });

  it("deletes for good where nova would keep a deleted server", async () => {
    cloud.softDeletes = true;
    assert.deepEqual([(await verify())[0].passed, leftovers()], [true, []]);
  });

  it("deletes nothing that merely has the name, or belongs to another project or node", async () => {
    const name = "computectl-verify-node1";
    cloud.add("namesake", "node1", { name, project: "admin" });
    cloud.add("theirs", "node1", { name, metadata: { "computectl-verify": "node1" } });
    cloud.add("other", "node2", { name: `${name}0`, project: "admin", metadata: { "computectl-verify": "node10" } });
    cloud.volumes.set("data", { name, status: "available", metadata: {} });
    await verify();
    assert.deepEqual([...cloud.servers.keys(), ...cloud.volumes.keys()], ["namesake", "theirs", "other", "data"]);
  });

  it("needs neither Cinder nor Neutron nor a second host for the steps that it skips", async () => {
    cloud.intercept = (request) => assert.doesNotMatch(request, /^(block-storage|network)|migrateLive/);
    assert.equal((await verify({ skip: ["network", "volume", "migration"] }))[0].passed, true);
  });

  it("makes nothing in a dry run, or when an argument is wrong", async () => {
    assert.equal((await verify({ dryRun: true }))[0].passed, false);
    await assert.rejects(verify({ flavor: "tinny" }), /--flavor: there is no "tinny"; did you mean "tiny"/);
    await assert.rejects(verify({ image: "twin" }), /--image: 2 have the name "twin"/);
    await assert.rejects(verify({ nodes: ["node1", "nod2"] }), /"nod2" is no hypervisor .* did you mean "node2"/);
    assert.deepEqual(cloud.changes, []);
  });
});
