import assert from "node:assert/strict";
import { stage } from "../../../support/fake-cloud";
import {
  assertAllInService,
  cloud,
  cluster,
  cordoned,
  disabled,
  job,
  patch,
  reboots,
  site,
  skippedIn,
  useFleet,
  watchOutages,
} from "./fleet";

describe("computectl roll --drain --exec, when it is run again,", function () {
  useFleet(this);

  for (const seconds of [2, 6, 12, 25, 40, 100, 170, 185, 230, 290]) {
    it(`reboots each host once when it is killed after ${seconds} s and run again`, async () => {
      await site.kill(job, seconds);
      const { code, stderr } = await patch();
      assert.deepEqual([code, reboots()], [0, [1, 1, 1, 1]], stderr);
      assertAllInService();
    });
  }

  describe("with a kubelet that ends its pods at a shutdown", () => {
    const rebootIn = (seconds: number) => async (node: string) => {
      void stage(25).then(() => cloud.rebootNode(node, { seconds, isGraceful: true }));
      return (await stage(20), 0);
    };

    for (const seconds of [12, 40, 340]) {
      it(`waits for the host that reboots when it is killed after ${seconds} s and run again`, async () => {
        site.command = rebootIn(300);
        const outages = watchOutages();
        await site.kill(job, seconds);
        const { code, stderr } = await patch();
        assert.deepEqual([code, reboots(), outages.flat().length], [0, [1, 1, 1, 1], 4], stderr);
        assertAllInService();
      });
    }

    it("stops at a host that never boots, also in the next run, until it is disabled as advised", async () => {
      site.command = rebootIn(1e6);
      for (let run = 0; run < 2; run++)
        assert.match((await patch("--exec-timeout-seconds 600")).error, /node node1: [^]*broken kvm1 nova-compute/);
      assert.deepEqual(site.commanded, ["node1"]);
      site.command = rebootIn(100);
      cloud.setDisabled(cloud.host("node1"), true, "broken");
      assert.deepEqual([(await patch("--allow-no-spare")).code, reboots()], [1, [0, 1, 1, 1]]);
    });
  });

  describe("at a host that an earlier run has left", () => {
    async function failOnNode1(command = () => Promise.resolve(3)) {
      const usual = site.command;
      site.command = command;
      assert.deepEqual([(await patch("--node node1")).code, cordoned()], [1, ["node1"]]);
      site.command = usual;
    }

    it("waits for a taint that its boot has brought to go", async () => {
      await site.kill(job, 100);
      await site.pass(200);
      cluster.machines.get("node1").taints = [{ key: "node.cilium.io/agent-not-ready", effect: "NoSchedule" }];
      setTimeout(() => (cluster.machines.get("node1").taints = []), 120_000);
      assert.deepEqual([(await patch()).code, reboots()], [0, [1, 1, 1, 1]]);
      assertAllInService();
    });

    it("does not give it back before a reboot that its failed command has planned", async () => {
      await failOnNode1(() => {
        cluster.machines.get("node1").isAboutToReboot = true;
        void stage(300).then(() => cloud.rebootNode("node1"));
        return Promise.resolve(1);
      });
      assert.deepEqual([(await site.run("roll --drain --node node1")).code, reboots()[0]], [0, 1]);
    });

    it("takes it for any other once the operator has put it back by hand", async () => {
      await failOnNode1();
      cluster.machines.get("node1").cordoned = false;
      cloud.setDisabled(cloud.host("node1"), false);
      assert.equal((await site.run("roll --drain")).stdout, "Nothing is outdated.\n");

      cloud.add("asleep", "node1", { state: "SUSPENDED" });
      const { error, steps } = await patch();
      assert.deepEqual([error, Object.keys(skippedIn(steps)), reboots()], [undefined, ["node1"], [0, 1, 1, 1]]);
    });

    it("does not give it back unchecked because its pods cannot restart", async () => {
      await failOnNode1();
      site.apply({ libvirt: { conf: { libvirtd: { max_workers: 7 } } } });
      cluster.tasks.set("node1", () => [{ server: "stuck", task: "deleting" }]);
      const { error } = await patch("--node node1");
      assert.deepEqual(disabled(), ["node1"]);
      assert.match(error, /stopped at node node1: it was still busy/);
    });

    it("says that it stays disabled if it has to be skipped", async () => {
      cloud.server("g1-1").seconds = 100;
      await site.kill(job, 20);
      cluster.machines.get("node1").cordoned = true;
      assert.match(skippedIn((await patch("--node node1")).steps).node1, /is cordoned, and stays disabled in nova/);
    });
  });

  it("gives no guest to a host on which a killed run's command may still be at work", async () => {
    site.command = async (node) => (await stage(1000), await cloud.rebootNode(node), 0);
    await site.kill(`${job} --node node1`, 60);
    const { code, steps } = await patch("--node node1");
    assert.match(steps[0].remark, /exit code is not known/);
    assert.deepEqual([code, site.commanded, reboots()], [0, ["node1"], [1, 0, 0, 0]]);
  });
});
