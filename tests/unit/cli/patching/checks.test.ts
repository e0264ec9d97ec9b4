import assert from "node:assert/strict";
import { stage } from "../../../support/fake-cloud";
import { assertAllInService, cloud, cluster, cordoned, disabled, patch, reboots, setUp, site, useFleet } from "./fleet";

describe("computectl roll --drain --exec, after the command,", function () {
  useFleet(this);

  for (const [how, seconds, isScheduled] of [
    ["a minute later", 60, false],
    ["five minutes later, by systemd's plan", 300, true],
  ] as const) {
    it(`waits for a reboot that begins ${how}`, async () => {
      site.command = (node) => {
        cluster.machines.get(node).isAboutToReboot = isScheduled;
        void stage(seconds).then(() => cloud.rebootNode(node));
        return Promise.resolve(0);
      };
      assert.deepEqual([(await patch()).code, reboots()], [0, [1, 1, 1, 1]]);
    });
  }

  it("goes on without a reboot", async () => {
    site.command = () => Promise.resolve(0);
    assert.deepEqual([(await patch()).code, site.commanded.length, reboots()], [0, 4, [0, 0, 0, 0]]);
    assertAllInService();
  });

  it("takes ssh's 255 for a success only if a reboot follows", async () => {
    site.command = (node) => (node === "node1" && void cloud.rebootNode(node), Promise.resolve(255));
    const { code, steps, error } = await patch();
    assert.match(steps[0].remark, /255, as ssh does at a reboot/);
    assert.match(error, /exited with 255/);
    assert.deepEqual([code, steps[0].done, site.commanded.length], [1, true, 2]);
  });

  it("stops at the first host on which it fails, also in the next run, and each way out works", async () => {
    const command = site.command;
    site.command = (node) => (node === "node1" ? Promise.resolve(3) : command(node));
    for (const runs of [1, 2]) {
      const { code, error } = await patch();
      assert.match(error, /stopped at node node1: the command exited with 3. Its service stays disabled/);
      assert.deepEqual([code, site.commanded.length, cordoned(), disabled()], [1, runs, ["node1"], ["node1"]]);
    }
    assert.match((await site.run("roll --drain")).stdout, /is in the middle of a job/);
    assert.equal((await site.run("roll --drain --node node1")).code, 0);
    assertAllInService();

    assert.match((await patch()).error, /--disable --disable-reason broken kvm1 nova-compute/);
    cloud.setDisabled(cloud.host("node1"), true, "broken");
    assert.deepEqual([(await patch()).code, reboots()], [1, [0, 1, 1, 1]]);
  });

  it("stops at a host that comes back unhealthy, and does not reboot it again once it is mended", async () => {
    cluster.fault = (app, node) =>
      app === "libvirt" && cluster.machines.get(node).reboots ? "no /dev/kvm" : undefined;
    for (let run = 0; run < 2; run++) {
      assert.match((await patch()).error, /stopped at node node1: .*libvirt is not ready: libvirt: no \/dev\/kvm/);
      assert.deepEqual([reboots(), disabled()], [[1, 0, 0, 0], ["node1"]]);
    }
    cluster.fault = () => undefined;
    assert.deepEqual([(await patch()).code, reboots()], [0, [1, 1, 1, 1]]);
    assertAllInService();
  });

  it("stops at a host that never boots", async () => {
    site.command = (node) => (void cloud.rebootNode(node, { seconds: 1e6 }), Promise.resolve(0));
    for (let run = 0; run < 2; run++)
      assert.match((await patch("--exec-timeout-seconds 600")).error, /waiting for its new boot/);
    assert.deepEqual(site.commanded, ["node1"]);
  });

  it("verifies each host, and keeps one disabled that fails", async () => {
    setUp([0, 0, 0, 0]);
    cloud.host("node2").breaks = "console";
    const { error, steps } = await patch("--image cirros --flavor tiny --network guests");
    assert.match(error, /node node2: the step console of its verification has failed/);
    assert.deepEqual(
      [steps.map(({ done }) => done), disabled(), cloud.servers.size],
      [[true, false, false, false], ["node2"], 0],
    );
  });

  it("stops at a host whose keepalived does not come back", async () => {
    setUp([0, 0, 0, 0], {}, { gateways: 3 });
    cluster.fault = (app, node) =>
      app === "keepalived" && cluster.machines.get(node).reboots ? "no interface br-ex" : undefined;
    assert.match((await patch()).error, /stopped at node node1: .*keepalived is not ready/);
  });

  describe("at a host that dies after its new boot", () => {
    function die(node: string) {
      cluster.machines.get(node).dead = true;
      cluster.fault = (_app, on) => (on === node ? "the node is lost" : undefined);
    }

    for (const [when, begun, hasCome] of [
      ["while it settles", 1, () => reboots()[0] === 1 && disabled().length === 0],
      ["once it has guests again", 2, () => site.commanded.length === 2],
    ] as const) {
      it(`stops if that is ${when}`, async () => {
        let isSet = false;
        cluster.onTick = () => !isSet && (isSet = hasCome()) && setTimeout(() => die("node1"), 20_000);
        const { code, error } = await patch("--allow-no-spare");
        assert.match(error, /stopped at node node1: it was ready and then became unready/);
        assert.deepEqual([code, site.commanded.length], [1, begun]);
      });
    }

    it("goes on if a colleague has taken it out of service", async () => {
      setUp([0, 0, 0, 0, 0]);
      const command = site.command;
      site.command = (node) => {
        if (node === "node3") cloud.setDisabled(cloud.host("node1"), true, "computectl drain: a DIMM");
        if (node === "node3") die("node1");
        return command(node);
      };
      assert.deepEqual([(await patch()).code, reboots()], [0, [1, 1, 1, 1, 1]]);
    });
  });
});
