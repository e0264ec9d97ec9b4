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

const byKernel = "roll --drain --exec patch --kernel 6.2";

describe("computectl roll --drain --exec, when it is run again,", function () {
  useFleet(this);

  // The fake's commands leave no exit code behind, so each next run is as on another machine.
  for (const seconds of [2, 6, 12, 25, 40, 100, 170, 185, 230, 290]) {
    it(`reboots each host once for a kernel when it is killed after ${seconds} s`, async () => {
      await site.kill(byKernel, seconds);
      const { code, stderr } = await site.run(byKernel);
      assert.deepEqual([code, reboots()], [0, [1, 1, 1, 1]], stderr);
      assertAllInService();
    });

    it(`repeats only a command whose end it has not seen when it is killed after ${seconds} s`, async () => {
      const running = new Set<string>();
      const command = site.command;
      site.command = (node) => (running.add(node), command(node).finally(() => running.delete(node)));
      await site.kill(job, seconds);
      const expected = cloud.hosts.map(({ node }) => (running.has(node) ? 2 : 1));
      const { code, stderr } = await patch();
      assert.deepEqual([code, reboots()], [0, expected], stderr);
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
        await site.kill(byKernel, seconds);
        const { code, stderr } = await site.run(byKernel);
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

  describe("after a command whose exit code is not known", () => {
    const onNode1 = "--node node1";

    /** The killed run's command reboots the host, and ends much later. */
    async function killWhileItRuns(line = job, { kernel = "6.2" } = {}) {
      const usual = site.command;
      const first = { hasEnded: false };
      site.command = async (node) => {
        await stage(100);
        await cloud.rebootNode(node, { kernel });
        await stage(400);
        first.hasEnded = true;
        return 3;
      };
      await site.kill(`${line} ${onNode1} --exec-timeout-seconds 800`, 60);
      site.command = usual;
      return first;
    }

    it("takes no reboot for a success, and runs the command again once the first must have ended", async () => {
      const first = await killWhileItRuns();
      site.command = () => Promise.resolve(first.hasEnded ? 3 : 99);
      const { code, steps, error, stderr } = await patch(onNode1);
      assert.match(stderr, /may be at work until .* --take-over/);
      assert.match(steps[0].remark, /exit code .* is not known/);
      assert.match(error, /the command exited with 3/);
      assert.deepEqual([code, site.commanded, disabled()], [1, ["node1", "node1"], ["node1"]]);
    });

    it("does not wait for that with --take-over", async () => {
      const first = await killWhileItRuns();
      await site.pass(200);
      const { code } = await patch(`${onNode1} --take-over`);
      assert.deepEqual([code, first.hasEnded, reboots()], [0, false, [2, 0, 0, 0]]);
      assertAllInService();
    });

    for (const other of ["roll --drain", byKernel]) {
      it(`leaves the job undone if \`${other}\` gives the host back`, async () => {
        const first = await killWhileItRuns();
        const { code } = await site.run(`${other} ${onNode1}`);
        assert.deepEqual([code, first.hasEnded, site.commanded], [0, true, ["node1"]]);
        assertAllInService();
        assert.deepEqual([(await patch(onNode1)).code, site.commanded], [0, ["node1", "node1"]]);
      });
    }

    it("takes the wanted kernel for proof", async () => {
      await killWhileItRuns(byKernel);
      const { code, stdout } = await site.run(`${byKernel} ${onNode1}`);
      assert.match(stdout, /exit code .* is not known, but it has booted the kernel 6.2/);
      assert.deepEqual([code, site.commanded], [0, ["node1"]]);
    });

    it("runs the command again after a boot of another kernel", async () => {
      await killWhileItRuns(byKernel, { kernel: "6.1" });
      const { code } = await site.run(`${byKernel} ${onNode1}`);
      assert.deepEqual([code, site.commanded], [0, ["node1", "node1"]]);
    });
  });
});
