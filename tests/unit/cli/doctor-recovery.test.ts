// What the doctor says of dead hosts, of BMCs and of `computectl watch`.
import assert from "node:assert/strict";
import { mock } from "node:test";
import type { Diagnosis } from "../../../cli/doctor/examine";
import { outOfService } from "../../../lib/hypervisors/fencing/taint";
import { annotations } from "../../../lib/labels";
import { examined } from "../../support/doctor";
import { bmcConfig } from "../../support/fake-bmcs";
import { stage } from "../../support/fake-cloud";
import { soundHost, useOwnClock } from "../../support/fake-cluster";
import { FakeSite } from "../../support/fake-site";
import { unattended } from "../components/stacks";

function siteWith(config: object = {}, size = 3) {
  const site = new FakeSite(Array<string>(size).fill("default"), { keepalived: undefined, ...config });
  // The fake cloud's nova gives only its host's name.
  const exec = site.cluster.exec.bind(site.cluster);
  site.cluster.exec = async (pod, container, command) => {
    const said = await exec(pod, container, command);
    return command.at(-1) === "host" ? JSON.stringify({ answer: { ...soundHost, ...JSON.parse(said).answer } }) : said;
  };
  return site;
}

async function doctor(site: FakeSite) {
  const { json, stderr } = await site.run<Diagnosis<string>>("doctor --json");
  const problems = json.problems.map((one) => ({
    ...one,
    next: one.next.replace(/ --context test| (-n|--namespace) openstack/g, ""),
  }));
  const gists = problems.map(({ cause, node = "-", next }) => `${cause} ${node}: ${next}`);
  return { nodes: json.nodes, problems, gists, stderr };
}

const statesOf = ({ daemons }: Diagnosis["nodes"][number]) => [
  ...new Set(Object.values(daemons).map(({ state }) => state)),
];

const taint = (value: string) => [{ key: outOfService, value, effect: "NoExecute" }];

describe("the doctor, on a silent hypervisor", () => {
  useOwnClock();

  async function afterPowerCut(seconds: number, config?: object, servers = 7) {
    const site = siteWith(config);
    for (let nth = 1; nth <= servers; nth++) site.cloud.add(`web${nth}`, "node1");
    site.cloud.cutPower("node1");
    await site.pass(seconds);
    return site;
  }

  for (const [seconds, mostQuestions] of [
    [0, 2],
    [18, 0],
    [120, 0],
  ]) {
    it(`names its servers and the fencing command, ${seconds} s after a power cut`, async () => {
      const site = await afterPowerCut(seconds, bmcConfig);
      const exec = site.cluster.exec.bind(site.cluster);
      let questions = 0;
      site.cluster.exec = async (pod, ...rest) => {
        if (pod.spec.nodeName === "node1") await stage(20).then(() => questions++);
        return exec(pod, ...rest);
      };
      const { nodes, problems, gists } = await doctor(site);

      assert.deepEqual(gists, ["node-not-ready node1: computectl evacuate node1 --fence"]);
      assert.match(problems[0].evidence, /nova has 7 servers on kvm1: "web1", .* and 2 more/);
      assert.deepEqual([statesOf(nodes[0]), nodes[0].guests], [["node-not-ready"], 7]);
      assert.ok(questions <= mostQuestions, `${questions} questions ran into their timeout`);
      assert.deepEqual(site.bmcs.switchedOff, []);
      assert.match((await site.run("guests node1")).stdout, /web7/);
      assert.equal((await site.run("evacuate node1 --fence")).code, 0);
    });
  }

  it("has the power cut and the taint come first, where it has no BMC", async () => {
    for (const config of [{}, { bmc: { ...bmcConfig.bmc, host: undefined } }]) {
      const { problems } = await doctor(await afterPowerCut(18, config));
      const { evidence, next } = problems.find(({ cause }) => cause === "node-not-ready");
      assert.equal(next, "computectl evacuate node1 --wait");
      assert.match(
        evidence,
        /Switch it off .* Only then run `kubectl .*taint node node1 node.kubernetes.io\/out-of-service=/,
      );
    }
  });

  it("does not fence what another has marked as off", async () => {
    const site = await afterPowerCut(120, bmcConfig);
    site.cluster.machines.get("node1").taints = taint("nodeshutdown");
    assert.deepEqual((await doctor(site)).gists, ["node-not-ready node1: computectl evacuate node1 --wait"]);
  });

  it("advises no evacuation of an empty host", async () => {
    const { gists, problems } = await doctor(await afterPowerCut(18, bmcConfig, 0));
    assert.deepEqual(gists, ["node-not-ready node1: kubectl describe node node1"]);
    assert.match(problems[0].evidence, /nova has no server on/);
  });

  it("says how to list its servers, without OpenStack credentials", async () => {
    const { cluster } = await afterPowerCut(18);
    const { problems, nodes } = await cluster.run(() => examined(cluster));
    assert.match(problems[0].evidence, /not known \(no credentials\).*`computectl guests node1` lists them/);
    assert.deepEqual([problems[0].next[1], nodes[0].guests], ["evacuate", undefined]);
  });

  it("does not wait long for a nova that hangs", async () => {
    const site = await afterPowerCut(120);
    const hangs = (_service, _path, { signal }) => new Promise((_, reject) => signal.addEventListener("abort", reject));
    Object.defineProperty(site.cloud, "session", { value: hangs });
    assert.match((await doctor(site)).problems[0].evidence, /not known \(nova has given no answer in 15 s\)/);
  });

  it("takes no wrong clock for silence", async () => {
    const site = siteWith();
    const read = site.cluster.nodeLease.bind(site.cluster);
    site.cluster.nodeLease = async (name) => {
      const { spec } = await read(name);
      return { spec: { renewTime: new Date(spec.renewTime.getTime() - 3_600_000) } };
    };
    assert.deepEqual((await doctor(site)).gists, []);
  });

  it("says so if it may not read the Leases", async () => {
    const site = siteWith();
    mock.method(site.cluster, "nodeLease", () => Promise.reject(new Error("leases are forbidden")));
    const { gists, stderr } = await doctor(site);
    assert.deepEqual(gists, []);
    assert.match(stderr, /may be shown as ready: leases are forbidden/);
  });

  it("names who takes the taint off a host that is back, and not its missing pods", async () => {
    for (const [value, next] of [
      ["computectl", "computectl resume node1"],
      ["nodeshutdown", `kubectl taint node node1 ${outOfService}-`],
    ]) {
      const site = siteWith();
      Object.assign(site.cluster.machines.get("node1"), { taints: taint(value), evicted: true });
      const { gists, nodes } = await doctor(site);
      assert.deepEqual([gists, statesOf(nodes[0])], [[`out-of-service node1: ${next}`], ["out-of-service"]]);
    }
  });

  it("names `resume` for a nova that waits for the end of an evacuation", async () => {
    const site = siteWith();
    const status = 'Waiting: open\n{"state": "waiting", "awaited": {"kind": "evacuation", "name": "node1"}}';
    site.cluster.fault = (app, node) => (app === "nova-compute" && node === "node1" ? status : undefined);
    site.cluster.runsDespiteFault = true;
    assert.deepEqual((await doctor(site)).gists, ["waiting node1: computectl resume node1"]);
  });
});

describe("the doctor, on BMCs", () => {
  useOwnClock();

  it("names each that is silent, another's or says off, and switches nothing off", async () => {
    const site = siteWith(bmcConfig, 12);
    site.bmcs.faults
      .set("node2", { isSilent: true })
      .set("node3", { wiredTo: "node1" })
      .set("node4", { claimsOff: true });
    const { problems } = await doctor(site);
    const found = problems.map(({ cause, node, evidence }) => `${cause} ${node} ${evidence}`).sort();
    assert.match(
      found.join("\n"),
      /^bmc-fault node2 .*no answer\nbmc-fault node3 .*another machine's.*\nbmc-fault node4 .*off, though it runs$/,
    );
    assert.deepEqual(site.bmcs.switchedOff, []);
  });

  it("makes one problem of a common cause, and then asks no more", async () => {
    const site = siteWith(bmcConfig, 40);
    for (const node of site.cluster.machines.keys()) site.bmcs.faults.set(node, { isSilent: true });
    const { gists, problems } = await doctor(site);
    assert.deepEqual([gists, site.bmcs.calls], [["bmc-fault -: kubectl describe secret bmcs"], 8]);
    assert.match(problems[0].evidence, /no answer\nAll 8 that were asked, of 40/);

    site.cluster.secretValues.clear();
    assert.match(
      (await doctor(site)).problems.map(({ evidence }) => evidence).join(),
      /^node1: the BMCs' Secret bmcs does not exist.*\n[^,]*, of 40, have this fault.$/,
    );
  });
});

describe("the doctor, on watch", () => {
  useOwnClock();

  function watched({ ready = "True", lease = "compute-watch", dryRun = false } = {}) {
    const site = siteWith({ ...unattended, ...bmcConfig, watch: { ...unattended.watch, dryRun } });
    const pod = {
      metadata: { name: "compute-watch-1" },
      status: { conditions: [{ type: "Ready", status: ready, message: "no node fits" }] },
    };
    mock.method(site.cluster, "podsOf", (app) => Promise.resolve(app === "watch" ? [pod] : []));
    mock.method(site.cluster, "lease", (name) =>
      Promise.resolve({ spec: { renewTime: new Date(name === lease ? Date.now() : 0) } }),
    );
    return site;
  }

  it("takes the BMCs' faults from its notes, and asks none", async () => {
    const site = watched();
    await site.cluster.run(() =>
      site.cluster.patchNode("node2", { annotations: { [annotations.bmcFault]: "it is mute" } }),
    );
    const { problems } = await doctor(site);
    assert.deepEqual(
      problems.map(({ cause, node, evidence }) => [cause, node, evidence]),
      [["bmc-fault", "node2", "it is mute"]],
    );
    assert.equal(site.bmcs.calls, 0);

    site.cloud.add("web", "node2");
    site.cloud.cutPower("node2");
    assert.deepEqual((await doctor(site)).gists, ["node-not-ready node2: computectl evacuate node2 --wait"]);
  });

  it("asks them itself beside a dry run, which notes nothing", async () => {
    const site = watched({ dryRun: true, lease: "compute-watch-dry-run" });
    site.bmcs.faults.set("node2", { claimsOff: true });
    assert.deepEqual((await doctor(site)).gists, ["bmc-fault node2: kubectl get node node2 --show-labels"]);
  });

  it("finds that it has no ready pod, or no leader", async () => {
    const { problems } = await doctor(watched({ ready: "False" }));
    assert.deepEqual(
      problems.map(({ cause, evidence }) => [cause, evidence]),
      [["watch-unready", "compute-watch-1: no node fits"]],
    );
    assert.deepEqual(
      (await doctor(watched({ lease: "another" }))).problems.map(({ cause }) => cause),
      ["watch-leaderless"],
    );
  });
});

describe("the doctor, on a cordon", () => {
  useOwnClock();

  async function adviceOn(job: object | undefined, host: object) {
    const { cluster } = siteWith();
    const exec = cluster.exec.bind(cluster);
    cluster.exec = (pod, container, command) =>
      command.at(-1) === "host" && pod.spec.nodeName === "node1"
        ? Promise.resolve(JSON.stringify({ answer: { ...soundHost, host: "node1", cordoned: true, ...host } }))
        : exec(pod, container, command);
    const patch = { annotations: { [annotations.job]: JSON.stringify(job) ?? null } };
    const { problems } = await cluster.run(async () => {
      await cluster.patchNode("node1", patch, { unschedulable: true });
      return examined(cluster);
    });
    return problems.find(({ cause }) => cause === "cordoned").next.join(" ");
  }

  it("advises no uncordon of a job's own", async () => {
    const job = { name: "patch", step: "started", isCordoned: true };
    assert.equal(await adviceOn(job, { disabled: true }), "computectl roll --drain --node node1");
    assert.equal(await adviceOn(undefined, { disabled: true }), "kubectl uncordon node1");
    // The job's note has outlasted a host that was given back by hand.
    assert.equal(await adviceOn(job, { disabled: false }), "kubectl uncordon node1");
  });
});
