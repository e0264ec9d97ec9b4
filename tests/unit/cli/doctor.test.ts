import assert from "node:assert/strict";
import { mock } from "node:test";
import { whyUnready } from "../../../cli/doctor/pods";
import { asText } from "../../../cli/doctor/text";
import { textOf } from "../../../cli/output";
import { commandLine } from "../../../lib/shell";
import { examined } from "../../support/doctor";
import { FakeCluster, useOwnClock } from "../../support/fake-cluster";

function fleetOf(count: number) {
  const cluster = new FakeCluster(Array<string>(count).fill("default"), 2);
  cluster.holders.add("node1");
  return cluster;
}

async function textFor(cluster: FakeCluster) {
  const { nodes, problems } = await cluster.run(() => examined(cluster));
  return textOf(
    asText({ nodes, problems: problems.map((problem) => ({ ...problem, next: commandLine(problem.next) })) }),
  ).trimEnd();
}

async function causesIn(cluster: FakeCluster) {
  const { problems } = await cluster.run(() => examined(cluster));
  return problems.map(({ cause, node = "-", daemon = "-" }) => `${cause} ${node} ${daemon}`);
}

describe("the doctor", () => {
  useOwnClock();
  // The tests read what a pipe would get, wherever they run.
  const { isTTY } = process.stdout;
  beforeEach(() => (process.stdout.isTTY = false));
  afterEach(() => (process.stdout.isTTY = isTTY));

  it("lists as often for 1,000 nodes as for two, and asks each a fixed number of questions, 32 nodes at a time", async () => {
    async function workFor(count: number) {
      const cluster = fleetOf(count);
      cluster.fault = (app) => (app === "nova-compute" ? "no RabbitMQ" : undefined);
      cluster.runsDespiteFault = true;
      const [answer, asked] = [cluster.exec.bind(cluster), new Set()];
      let mostAtOnce = 0;
      const exec = mock.method(cluster, "exec", async (pod, container, command) => {
        mostAtOnce = Math.max(mostAtOnce, asked.add(pod.spec.nodeName).size);
        await new Promise(setImmediate);
        asked.delete(pod.spec.nodeName);
        return answer(pod, container, command);
      });
      const leases = mock.method(cluster, "nodeLease");
      const { nodes, problems } = await cluster.run(() => examined(cluster));
      assert.equal(leases.mock.callCount(), count);
      assert.deepEqual([nodes.length, problems.length], [count, count]);
      return { lists: cluster.calls - exec.mock.callCount() - count, questions: exec.mock.callCount(), mostAtOnce };
    }
    const [few, many] = [await workFor(2), await workFor(1000)];

    assert.equal(many.lists, few.lists);
    assert.equal(many.questions - few.questions, 3 * 998);
    assert.equal(many.mostAtOnce, 32);
  });

  it("gives one outage one paragraph, and another fault its own, with no control codes from a log", async () => {
    const cluster = fleetOf(8);
    const outage = (node: string) =>
      `\u001b[2J${node} last reached RabbitMQ ${node.length + Number(node.at(-1))} s ago\r`;
    const waiting =
      'Waiting: Service keystone\n{"state": "waiting", "awaited": {"kind": "service", "name": "keystone"}}';
    cluster.fault = (app, node) => (app !== "nova-compute" ? undefined : node === "node8" ? waiting : outage(node));
    cluster.runsDespiteFault = true;

    const [, ...paragraphs] = (await textFor(cluster)).replace(/default-\d+/g, "pod").split("\n\n");

    assert.deepEqual(paragraphs, [
      "node1, node2, node3, node4, node5 and 2 more: nova-compute is running, but not ready\n" +
        "  node1 last reached RabbitMQ 6 s ago\n" +
        "  $ kubectl logs compute-nova-pod -c nova-compute",
      "node8: nova-compute is waiting\n  Waiting: Service keystone\n  $ kubectl describe service keystone",
    ]);
  });

  describe("reads what a pod waits for", () => {
    const saying = (text: string, kind: string, name = "") =>
      `${text}\n{"state": "waiting", "awaited": ${JSON.stringify({ kind, name })}}`;

    async function problemsWith(faults: Record<string, string>) {
      const cluster = fleetOf(1);
      cluster.fault = (app) => faults[app];
      cluster.runsDespiteFault = true;
      const { problems } = await cluster.run(() => examined(cluster));
      return problems.map(({ cause, evidence, next }) => [cause, evidence, next.slice(1, 3).join(" ")]);
    }

    it("from its JSON, whatever its words are", async () => {
      assert.deepEqual(await problemsWith({ "nova-compute": saying("Service x is away", "pod", "agent-1") }), [
        ["waiting", "Service x is away", "describe pod"],
      ]);
    });

    it("and leaves out a nova that only waits for a libvirt in trouble", async () => {
      for (const [nova, count] of [
        [saying("no socket", "libvirt"), 1],
        [saying("Waiting: Service libvirt-proxy", "service", "libvirt-proxy"), 2],
      ] as const) {
        assert.equal((await problemsWith({ libvirt: "no key", "nova-compute": nova })).length, count, nova);
      }
    });

    it("and keeps the JSON out of the end of a crash", async () => {
      const terminated = { exitCode: 137, message: 'no key\n{"state": "unready", "awaited": null}' };
      const member = { app: "libvirt", pod: { status: { containerStatuses: [{ state: { terminated } }] } } };
      const { cause, evidence } = await whyUnready(undefined, member);
      assert.deepEqual([cause, evidence.split("\n").slice(1)], ["crash-loop", ["no key"]]);
    });
  });

  it("counts the guests that run another QEMU than the pod's, and the drain that cures it", async () => {
    const cluster = fleetOf(1);
    const guest = (name: string, qemuIsCurrent: boolean) => ({ name, pid: 7, qemuBuilt: 0, qemuIsCurrent });
    cluster.guests.set("node1", [guest("old", false), guest("new", true)]);
    assert.match(await textFor(cluster), /node1: guests run another QEMU.*\(1 in all\)\n.* roll --drain --behind/);
  });

  it("groups the table by pool, and only marks what is outdated in a manual pool", async () => {
    const pools = { dense: {} };
    const cluster = new FakeCluster(["dense", "default"], 1, { pools });
    cluster.holders.add("node1");
    cluster.apply({ pools: { dense: { libvirt: { waitSeconds: 7 }, rollout: { manual: true } } } });

    assert.deepEqual(
      (await textFor(cluster)).split("\n").map((line) => line.split(/ {2,}/)),
      [
        [
          "POOL",
          "NODE",
          "LIBVIRT",
          "NOVA-COMPUTE",
          "DRAIN-AGENT",
          "LIBVIRT-EXPORTER",
          "KEEPALIVED",
          "CERTIFICATE",
          "GUESTS",
          "ADDRESSES",
        ],
        ["default", "node2", "ready", "ready", "ready", "ready", "-", "2099-01-01", "0", "-"],
        ["dense", "node1", "ready, outdated", "ready", "ready", "ready", "ready", "2099-01-01", "0", "192.0.2.10"],
      ],
    );
  });

  it("names the nodes that a rollout has left outdated, each with its next step", async () => {
    const cluster = fleetOf(2).apply({ libvirt: { waitSeconds: 7 } });
    cluster.machines.get("node1").cordoned = true;
    assert.deepEqual(await causesIn(cluster), ["outdated node1 -", "outdated node2 -"]);
    assert.match(await textFor(cluster), /node1: outdated pods .*libvirt\n.*\n.*uncordon node1\n[^]*roll --node node2/);
  });

  it("asks a dead node nothing, and blames none of its pods", async () => {
    const cluster = fleetOf(3);
    cluster.machines.get("node3").dead = true;
    assert.deepEqual(await causesIn(cluster), ["node-not-ready node3 -"]);
  });

  it("does not call an address unheld when a silent node may hold it", async () => {
    const cluster = fleetOf(2);
    cluster.machines.get("node1").dead = true;
    assert.deepEqual(await causesIn(cluster), ["node-not-ready node1 -"]);
  });

  it("calls it a crash loop when the kubelet keeps stopping a container, which then ends with status 0", async () => {
    const stopped = {
      name: "libvirt",
      state: { waiting: { reason: "CrashLoopBackOff" } },
      lastState: { terminated: { exitCode: 0 } },
    };
    const member = { app: "libvirt", pod: { status: { containerStatuses: [stopped] } } };
    const { cause, evidence } = await whyUnready(undefined, member, "Liveness probe failed");
    assert.deepEqual([cause, evidence.split("\n")[1]], ["crash-loop", "Liveness probe failed"]);
  });

  it("gives the exception of the previous container, while the next is on its way to the same", async () => {
    const message = 'Cannot start: InvalidCPUInfo\n{"state": "cannot-start", "awaited": null, "fault": "local"}';
    const again = {
      name: "nova",
      state: { running: { startedAt: new Date() } },
      lastState: { terminated: { exitCode: 1, message } },
    };
    const member = { app: "nova-compute", pod: { status: { containerStatuses: [again] } } };
    const { cause, evidence, next } = await whyUnready(undefined, member);
    assert.deepEqual([cause, evidence, next.at(-1)], ["cannot-start", "Cannot start: InvalidCPUInfo", "--previous"]);
  });

  it("does not call an address unheld when it may not look", async () => {
    const cluster = fleetOf(1);
    mock.method(cluster, "exec", () => Promise.reject(new Error("forbidden")));
    assert.deepEqual(await causesIn(cluster), [
      "not-checked node1 libvirt",
      "not-checked node1 nova-compute",
      "not-checked node1 keepalived",
    ]);
  });

  it("suspects another router when every node stands by", async () => {
    assert.match(
      await textFor(new FakeCluster(["default"], 1)),
      /holds 192.0.2.10\n.*other router advertise the id 51/,
    );
  });

  it("names the taint that keeps a pod off a node", async () => {
    const cluster = fleetOf(1);
    cluster.machines.set("new", { pool: "default", gateway: false, taints: [{ key: "gpu", effect: "NoSchedule" }] });
    assert.match(await textFor(cluster), /new: libvirt has no pod\n.*does not tolerate .*gpu:NoSchedule/);
  });

  it("does not call a stack without nodes healthy", async () => {
    assert.deepEqual(await causesIn(new FakeCluster([])), ["no-pod - -"]);
  });

  it("quotes a command for the shell", () => {
    assert.equal(commandLine(["kubectl", "--context", "it's $mine"]), "kubectl --context 'it'\\''s $mine'");
  });
});
