// What the doctor makes of the answers of ready pods. The lab's doctor scenarios bring these states about.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { mock } from "node:test";
import { Authorities } from "../../../components/libvirt/authorities";
import { marks } from "../../../lib/marks";
import { computectl } from "../../support/computectl";
import { examined } from "../../support/doctor";
import { baseConfig, FakeCluster, soundHost, useOwnClock } from "../../support/fake-cluster";

type Prepare = (cluster: FakeCluster) => unknown;

/** `answers` has, by the end of a command, what each node answers. */
function clusterWith(answers: Record<string, unknown>, prepare?: Prepare, config = {}, size = 1) {
  const cluster = new FakeCluster(Array<string>(size).fill("default"), 1, config);
  cluster.holders.add("node1");
  prepare?.(cluster);
  const usual = cluster.exec.bind(cluster);
  mock.method(cluster, "exec", async (pod, container, command) => {
    const question = Object.keys(answers).find((end) => command.join(" ").endsWith(end));
    return question ? (JSON.stringify(answers[question]) ?? "") : usual(pod, container, command);
  });
  return cluster;
}

async function diagnosis(answers: Record<string, unknown>, prepare?: Prepare, config = {}) {
  const cluster = clusterWith(answers, prepare, config);
  const { nodes, problems } = await examined(cluster);
  return {
    nodes,
    problems,
    found: problems.map(({ cause, node, evidence }) => `${cause} ${node}: ${evidence}`).join("\n"),
  };
}

const hostThatIs = (state: object) => ({
  "ask_nova.py host": { answer: { host: "node1.test", ...soundHost, ...state } },
});

describe("the doctor's checkups", () => {
  it("find nothing on a sound host, and give its name in nova", async () => {
    const { nodes, found } = await diagnosis(hostThatIs({}));
    assert.deepEqual([nodes[0].host, found], ["node1.test", ""]);
  });

  it("find each state that keeps servers off a host", async () => {
    const ratio = {
      resource: "VCPU",
      field: "allocation_ratio",
      found: 8,
      option: "initial_cpu_allocation_ratio",
      wanted: 4,
    };
    const state = { mapped: false, forcedDown: true, disabled: true, disabledReason: "new disk", differences: [ratio] };
    assert.match(
      (await diagnosis(hostThatIs(state))).found,
      /^unmapped node1.*\nforced-down node1.*\ndisabled node1.*new disk\nplacement-differs node1.* 8, .* 4.*allocationRatios.cpu.*$/,
    );
  });

  it("name a cordon that keeps servers off", async () => {
    const { found } = await diagnosis(hostThatIs({ cordoned: true }));
    assert.match(found, /^cordoned node1: .*until it is uncordoned$/);
  });

  it("pass on what nova refuses of a host's aggregates", async () => {
    const { found } = await diagnosis(hostThatIs({ memberships: ["node1.test cannot join the zone b"] }));
    assert.equal(found, "aggregates-differ node1: node1.test cannot join the zone b");
  });

  it("name what a full host lacks of its reserve", async () => {
    const shortfalls = [{ resource: "MEMORY_MB", reserved: 600, wanted: 6400 }];
    assert.match((await diagnosis(hostThatIs({ shortfalls }))).found, /^reserve-short node1: 600 of 6400 MiB/);
  });

  it("name a dead network agent that holds no host, because the others are dead too", async () => {
    const { found } = await diagnosis(hostThatIs({ sharedAgentFault: "ovn-1 is not ready" }));
    assert.equal(found, "network-agents node1: ovn-1 is not ready");
  });

  it("send a host that computectl has disabled back to the command that ends that work", async () => {
    const advice = async (disabledReason: string) =>
      (await diagnosis(hostThatIs({ disabled: true, disabledReason }))).problems[0].next.join(" ");
    assert.equal(await advice(`${marks.drain}new kernel`), "computectl resume node1");
    assert.equal(await advice(`${marks.roll} node1 (uid)`), "computectl roll --drain --node node1");
    assert.equal(await advice("new disk"), "openstack compute service set --enable node1.test nova-compute");
  });

  it("leave out nova's own disabling while libvirt is in trouble", async () => {
    const answers = hostThatIs({ disabled: true, disabledReason: "AUTO: Connection to libvirt lost" });
    const { found } = await diagnosis(
      answers,
      (cluster) => (cluster.fault = (app) => (app === "libvirt" ? "oops" : undefined)),
    );
    assert.equal(found, "pending node1: oops");
  });

  it("find servers on a silent host, unless it is a node that is examined anyway", async () => {
    const answer = ["node1.test", "gone.test"].map((host) => ({ host, servers: 2 }));
    const { found } = await diagnosis({ ...hostThatIs({}), "ask_nova.py abandoned": { answer } });
    assert.match(found, /^abandoned-guests undefined: gone.test sends no heartbeat and has 2 servers[^\n]*$/);
  });

  it("do not take a silent host for a node of the same name in another domain", async () => {
    const answer = [{ host: "node2.west.test", servers: 1 }];
    const { found } = await diagnosis({ "ask_nova.py abandoned": { answer } }, (cluster) =>
      cluster.machines.set("node2.east.test", { pool: "default", gateway: false, dead: true }),
    );
    assert.match(found, /^abandoned-guests undefined: node2.west.test/);
  });

  for (const [what, answers] of Object.entries({
    "a nova without the script": { "ask_nova.py host": undefined },
    "a libvirt that lists its guests alone": { "report.py guests warnings": [] },
    "a libvirt that does not name its CAs": { "report.py certificates": { notAfter: 4e9, trouble: "" } },
  })) {
    it(`say what to do about a pod of another release: ${what}`, async () => {
      const adviceOn = async (prepare?: (cluster: FakeCluster) => unknown) =>
        (await diagnosis(answers, prepare)).problems.map(({ cause, next }) => `${cause}: ${next.join(" ")}`);
      const outdate = (cluster: FakeCluster, manual = false) =>
        cluster.apply({ images: { mirror: "mirror.example.com" }, rollout: { manual } });
      const roll = ["other-release: computectl roll --node node1"];

      assert.deepEqual(await adviceOn(outdate), roll);
      assert.deepEqual(await adviceOn((cluster) => outdate(cluster, true)), roll);
      assert.deepEqual(await adviceOn((cluster) => (outdate(cluster).machines.get("node1").cordoned = true)), [
        "other-release: kubectl uncordon node1",
      ]);
      assert.deepEqual(await adviceOn(), ["other-release: computectl --version"]);
    });
  }

  it("do not take a nova that cannot answer for sound", async () => {
    for (const question of ["host", "abandoned"]) {
      const { found } = await diagnosis({
        ...hostThatIs({}),
        [`ask_nova.py ${question}`]: { error: "no Placement" },
      });
      assert.match(found, /^not-checked .*no Placement$/);
    }
  });

  it("pass on the libvirt pod's warnings", async () => {
    const warnings = { guests: [], doubtedKeys: ["Ceph refuses it"], shutdownUnit: ["no python3"] };
    const { found } = await diagnosis({ "report.py guests warnings": warnings });
    assert.equal(found, "ceph-key node1: Ceph refuses it\nshutdown-unit node1: no python3");
  });

  describe("on guests' Ceph keys", () => {
    const { volumes } = baseConfig.ceph;
    const ceph = { volumes: { ...volumes, replacedBy: "next" }, next: { ...volumes, user: "next", uuid: undefined } };
    const holding = (...keys: (object | undefined)[]) => ({
      "report.py guests warnings": {
        guests: keys.map((cephKeys, index) => ({ name: `g${index}`, qemuBuilt: 1, qemuIsCurrent: true, cephKeys })),
      },
    });

    it("list each guest that holds a replaced or a revoked one", async () => {
      const answers = holding({ volumes: "current" }, { next: "current" }, { next: "revoked" }, {});
      const revoked = "revoked-ceph-key node1: 1 of 4 guests: g2 (ceph.next)";
      assert.equal((await diagnosis(answers)).found, revoked);
      assert.equal(
        (await diagnosis(answers, undefined, { ceph })).found,
        `${revoked}\nold-ceph-key node1: 1 of 4 guests: g0 (ceph.volumes)`,
      );
    });

    it("do not take a pod that cannot tell for one without such guests", async () => {
      assert.match((await diagnosis(holding(undefined), undefined, { ceph })).found, /^other-release node1/);
    });
  });

  it("list each guest that does not run as QEMU's own user, and the node for which QEMU's key still counts", async () => {
    const guest = (name: string, isIsolated: boolean) => ({ name, isIsolated, qemuBuilt: 1, qemuIsCurrent: true });
    const warnings = { guests: [guest("a", false), guest("b", true), guest("c", false)], olderNodes: ["node9"] };
    const { found } = await diagnosis({ "report.py guests warnings": warnings });
    assert.match(found, /^qemu-user node1: 2 of 3 guests: a, c\nshared-key node1: node9 is one/);
  });

  describe("on guests that are behind", () => {
    useOwnClock();
    const { volumes } = baseConfig.ceph;
    const ceph = { volumes: { ...volumes, replacedBy: "next" }, next: { ...volumes, user: "next", uuid: undefined } };
    const current = { name: "a", qemuBuilt: 1, qemuIsCurrent: true, cephKeys: {} };
    const old = { ...current, qemuIsCurrent: false };
    const command = "computectl roll --drain --behind --context test --namespace openstack";
    const doctor = (guests: object[], ...flags: string[]) =>
      computectl(["doctor", ...flags], {
        cluster: clusterWith({ "report.py guests warnings": { guests } }, undefined, { ceph }, 7),
      });

    it("give one notice for the fleet, with one command, and exit with 0", async () => {
      const guests = [old, { ...old, isIsolated: false }, { ...current, cephKeys: { volumes: "current" } }];
      const { code, stdout } = await doctor(guests);
      const nodes = "node1, node2, node3, node4, node5 and 2 more";
      assert.deepEqual(stdout.split("\n\n").slice(1), [
        "Notice: guests are behind, until they are migrated or hard-rebooted\n" +
          `  ${nodes}: guests run another QEMU than the image's (14 in all)\n` +
          `  ${nodes}: guests do not run as QEMU's own user (7 in all)\n` +
          `  ${nodes}: guests hold the key of a replaced Ceph entry, so it must not be revoked yet (7 in all)\n` +
          `  $ ${command}\n`,
      ]);
      assert.equal(code, 0);
    });

    it("keep them among the problems of the JSON, and still fail for a revoked key", async () => {
      const { code, json } = await doctor([old, { ...current, cephKeys: { next: "revoked" } }], "--json");
      assert.deepEqual(
        json.problems.filter(({ node }) => node === "node1").map(({ cause, notice, next }) => [cause, notice, next]),
        [
          ["old-qemu", { guests: 1 }, command],
          ["revoked-ceph-key", undefined, command],
        ],
      );
      assert.equal(code, 1);
    });
  });

  describe("compare CAs", () => {
    let folder: string;
    before(() => {
      folder = mkdtempSync(join(tmpdir(), "authorities-"));
      const make = (name: string, subject: string, words = "", key = `-newkey ed25519 -nodes -keyout ${name}.key`) =>
        execFileSync("openssl", `req -x509 ${key} -subj /CN=${subject} -out ${name}.pem ${words}`.trim().split(" "), {
          cwd: folder,
          stdio: "ignore",
        });
      const under = (ca: string) => `-CA ${ca}.pem -CAkey ${ca}.key`;
      for (const name of ["old", "new"]) make(name, "ca");
      make("renewed", "ca", "", "-key old.key");
      make("middle", "middle", under("old"));
      for (const ca of ["old", "new", "middle"]) make(`of-${ca}`, "node", under(ca));
    });
    after(() => rmSync(folder, { recursive: true }));

    /** Each node is its certificate, and then the CAs that it trusts. */
    function splitsAmong(...nodes: string[]) {
      const authorities = new Authorities();
      for (const [index, node] of nodes.entries()) {
        const [own, ...trusted] = node.split(" ").map((name) => readFileSync(join(folder, `${name}.pem`), "utf8"));
        authorities.add(`node${index + 1}`, { api: { own, trusted: trusted.join("") } });
      }
      return authorities.splits().map(({ evidence }) => evidence);
    }

    it("by their keys, so that a renewal, an intermediate CA or a bundle of both splits nothing", () => {
      assert.deepEqual(splitsAmong("of-old old", "of-old renewed", "of-middle middle old"), []);
      assert.deepEqual(splitsAmong("of-old old new", "of-new old new"), []);
    });

    it("and name the nodes on each side, also where trust is one-sided", () => {
      assert.match(splitsAmong("of-old old", "of-new new", "of-old old")[0], /^node1, node3: CN=ca.*\nnode2: CN=ca/);
      assert.equal(splitsAmong("of-old old new", "of-new new").length, 1);
    });
  });
});
