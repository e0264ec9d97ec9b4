import assert from "node:assert/strict";
import { bmcConfig, type FakeBmcs } from "../../support/fake-bmcs";
import { type FakeCloud, refuse } from "../../support/fake-cloud";
import { type FakeCluster, useOwnClock } from "../../support/fake-cluster";
import { FakeSite } from "../../support/fake-site";

const outOfService = "node.kubernetes.io/out-of-service";
const inProgress = "CUSTOM_EVACUATE_IN_PROGRESS";

describe("a dead host, by hand", () => {
  useOwnClock();
  let site: FakeSite, cluster: FakeCluster, cloud: FakeCloud, bmcs: FakeBmcs;
  beforeEach(() => {
    ({ cluster, cloud, bmcs } = site = new FakeSite(undefined, bmcConfig));
    cloud.add("a", "node1");
    cloud.add("b", "node1");
  });
  afterEach(() => assert.deepEqual(cloud.harm, []));

  async function evacuate(flags: string) {
    const { code, json } = await site.run(`evacuate node1 ${flags} --json`);
    return { code, ...json };
  }
  const taints = () => (cluster.machines.get("node1").taints ?? []).map(({ key, value }) => `${key}=${value}`);
  const onNode1 = () => Object.values(cloud.whereabouts()).filter((where) => where.endsWith("node1")).length;
  const assertUntouched = () => assert.deepEqual([bmcs.switchedOff, taints(), cloud.changes], [[], [], []]);

  describe("evacuate --fence", () => {
    it("evacuates a host without power before Kubernetes and nova have missed it, but after Ceph has", async () => {
      const cut = Date.now();
      let first = 0;
      cloud.intercept = (request) => request.endsWith("evacuate") && (first ||= Date.now());
      cloud.cutPower("node1");
      const { code, fenced } = await evacuate("--fence");
      assert.deepEqual([code, fenced, onNode1(), taints()], [0, true, 0, [`${outOfService}=computectl`]]);
      assert.ok(first >= cut + 30_000 && first < cut + 50_000, `after ${first - cut} ms`);
    });

    it("sets the taint and tells nova only once a hung host's power has really gone", async () => {
      bmcs.faults.set("node1", { lateSeconds: 20 });
      cloud.hang("node1");
      cluster.onTick = () => {
        const host = cloud.host("node1");
        if (host.offSince === undefined) assert.deepEqual([taints(), host.forcedDown], [[], undefined]);
      };
      assert.deepEqual([(await evacuate("--fence")).code, bmcs.switchedOff, onNode1()], [0, ["node1"], 0]);
    });

    const refused: [what: string, arrange: () => unknown, refusal: RegExp][] = [
      ["that is healthy", () => undefined, /still reports/],
      ["that is cut off from Kubernetes only", () => cloud.silence("node1", { nova: false }), /nova-compute still/],
      ["that is cut off from nova only", () => cloud.silence("node1", { kubelet: false }), /kubelet still reports/],
      ["that is cut off from both, while its guests run", () => cloud.silence("node1"), /open in Ceph/],
      ["that runs, though its BMC says off", () => bmcs.faults.set("node1", { claimsOff: true }), /still reports/],
      [
        "whose BMC is another host's",
        () => (cloud.hang("node1"), bmcs.faults.set("node1", { wiredTo: "node2" })),
        /another machine/,
      ],
      [
        "whose BMC does not answer",
        () => (cloud.cutPower("node1"), bmcs.faults.set("node1", { isSilent: true })),
        /cannot be fenced.*no answer/,
      ],
    ];
    for (const [what, arrange, expected] of refused) {
      it(`refuses a host ${what}`, async () => {
        arrange();
        for (const flags of ["--fence --dry-run", "--fence"]) {
          const { code, refusal } = await evacuate(flags);
          assert.match(refusal, expected);
          assert.equal(code, 1);
          assertUntouched();
        }
      });
    }

    it("tells nobody of a host whose power never goes", async () => {
      cloud.hang("node1");
      bmcs.faults.set("node1", { lateSeconds: 86_400 });
      const { code, error } = await evacuate("--fence");
      assert.match(error, /BMC/);
      assert.deepEqual([code, taints(), cloud.changes], [1, [], []]);
    });

    it("starts no second copy when the BMC says off of a host that still writes to Ceph", async () => {
      cloud.silence("node1");
      bmcs.faults.set("node1", { claimsOff: true });
      assert.match((await evacuate("--fence --dry-run")).refusal, /open in Ceph/);
      const { code, error } = await evacuate("--fence");
      assert.match(error, /no longer certain to be dead: .*open in Ceph/);
      assert.deepEqual([code, onNode1()], [1, 2]);
    });

    it("stops at a heartbeat, though nova still counts the host as down", async () => {
      cloud.cutPower("node1");
      cloud.intercept = (request) => request.endsWith("evacuate") && (cloud.host("node1").silentSince += 3_600_000);
      const { code, error } = await evacuate("--fence --guests-at-once 1");
      assert.match(error, /nova-compute still reports/);
      assert.deepEqual([code, onNode1()], [1, 1]);
    });

    it("changes nothing in a dry run", async () => {
      cloud.hang("node1");
      await site.pass(45);
      const { code, stdout } = await site.run("evacuate node1 --fence --dry-run");
      assert.match(stdout, /^node1 would be switched off and empty/);
      assert.equal(code, 0);
      assertUntouched();
    });

    it("names the setting if the stack has no BMCs", async () => {
      site.apply({});
      const { code, stderr } = await site.run("evacuate node1 --fence");
      assert.match(stderr, /--fence: the stack names no BMCs; set `bmc`/);
      assert.equal(code, 2);
    });

    for (const seconds of [5, 14, 17, 25, 33]) {
      it(`finishes what a run began that was killed after ${seconds} s`, async () => {
        cloud.cutPower("node1");
        await site.kill("evacuate node1 --fence", seconds);
        assert.deepEqual([(await evacuate("--fence")).code, onNode1()], [0, 0]);
        assert.deepEqual(cloud.host("node1").traits, []);
      });
    }
  });

  describe("evacuate --wait", () => {
    const taint = () => (cluster.machines.get("node1").taints = [{ key: outOfService, effect: "NoExecute" }]);

    it("waits for the taint, for Kubernetes and for nova", async () => {
      cloud.cutPower("node1");
      setTimeout(taint, 100_000);
      assert.equal((await evacuate("")).code, 1);
      assert.deepEqual([(await evacuate("--wait")).code, onNode1()], [0, 0]);
    });

    it("gives up on a host that stays alive", async () => {
      cluster.longestTick = 10_000;
      const { code, refusal } = await evacuate("--wait");
      assert.match(refusal, /it is ready/);
      assert.equal(code, 1);
      assertUntouched();
    });
  });

  describe("when the host returns", () => {
    it("has the trait that keeps it from starting guests at each request to nova", async () => {
      const seen: boolean[] = [];
      cloud.intercept = (one) => one.endsWith("evacuate") && seen.push(cloud.host("node1").traits.includes(inProgress));
      cloud.powerOff("node1");
      await evacuate("");
      assert.deepEqual([seen, cloud.host("node1").traits], [[true, true], []]);
    });

    it("is not evacuated if that trait cannot be set", async () => {
      cloud.intercept = (request) => request.startsWith("placement PUT") && refuse(403, "policy");
      cloud.powerOff("node1");
      assert.match((await evacuate("")).error, /cannot set the host's trait/);
      assert.equal(onNode1(), 2);
    });

    it("is let in and enabled by resume alone, but not while it is off", async () => {
      cloud.cutPower("node1");
      await evacuate("--fence");
      assert.match((await site.run("resume node1")).stdout, /it was fenced, and its kubelet is not heard/);
      assert.equal(taints().length, 1);
      void cloud.switchOn("node1");
      assert.equal((await site.run("resume node1")).code, 0);
      const { forcedDown, disabled, domains } = cloud.host("node1");
      assert.deepEqual([taints(), forcedDown, disabled, domains.size], [[], false, false, 0]);
    });

    it("is resumed though an operator has removed the taint of a killed run", async () => {
      cloud.cutPower("node1");
      await site.kill("evacuate node1 --fence --guests-at-once 1", 33);
      assert.deepEqual(cloud.host("node1").traits, [inProgress]);
      cluster.machines.get("node1").taints = [];
      void cloud.switchOn("node1", 1);
      assert.equal((await site.run("resume node1")).code, 0);
      assert.deepEqual([cloud.runnersOf("a").length, cloud.runnersOf("b").length], [1, 1]);
    });

    it("stays forced down if someone else has done that", async () => {
      cloud.powerOff("node1");
      cloud.host("node1").forcedDown = true;
      await evacuate("");
      Object.assign(cluster.machines.get("node1"), { taints: [], evicted: false });
      void cloud.switchOn("node1");
      assert.match((await site.run("resume node1")).stdout, /forced down in nova/);
    });
  });
});
