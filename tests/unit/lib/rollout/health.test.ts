import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mock } from "node:test";
import { promisify } from "node:util";
import { askHealth, askStatus, failedProbe, healthOf } from "../../../../lib/rollout/health";

const saying = (text: string, data: object) => `${text}\n${JSON.stringify(data).replace(":", ": ")}`;
const runningFor = (seconds: number) => ({ running: { startedAt: new Date(-seconds * 1000) } });
const ended = (message: string, more = {}) => ({ terminated: { exitCode: 1, reason: "Error", message, ...more } });
const backingOff = { waiting: { reason: "CrashLoopBackOff", message: "back-off 10s" } };

function podWith(container: object) {
  const conditions = [{ type: "Ready", status: "ready" in container ? "True" : "False" }];
  return { status: { conditions, containerStatuses: [{ name: "daemon", ...container }] } };
}

describe("a pod's health", () => {
  beforeEach(() => mock.timers.enable({ apis: ["Date"], now: 0 }));
  afterEach(() => mock.timers.reset());

  const refusal = saying("Cannot start: InvalidCPUInfo", { state: "cannot-start" });
  const gaveUp = saying("Gave up: no address", { state: "waiting" });
  const cases = {
    failed: {
      "a crash": { state: ended("Segmentation fault") },
      "a crash loop, between two tries": { state: backingOff, lastState: ended("oops") },
      "a crash loop, in a moment of readiness": { ready: true, state: runningFor(5), lastState: ended("oops") },
      "a refusal, while it is tried again": { state: runningFor(5), lastState: ended(refusal) },
      "too little memory, whatever it waited for": { state: ended(gaveUp, { exitCode: 137, reason: "OOMKilled" }) },
      "a loop of ends without an error": { state: backingOff, lastState: ended("", { exitCode: 0 }), restartCount: 3 },
      "an image name that is none": { state: { waiting: { reason: "InvalidImageName", message: "bad" } } },
    },
    remote: {
      "an end for want of Placement": { state: ended(saying("away", { state: "cannot-start", fault: "remote" })) },
      "a wait for a Service": {
        state: ended(saying("Gave up", { state: "waiting", awaited: { kind: "service", name: "nova-api" } })),
      },
    },
    starting: {
      "a wait that goes into its second round": { state: backingOff, lastState: ended(gaveUp) },
      "a pull that is tried again": { state: { waiting: { reason: "ImagePullBackOff", message: "timeout" } } },
      "a start after a power cut": { state: runningFor(5), lastState: ended("", { exitCode: 255, reason: "Unknown" }) },
    },
    ready: {
      "an old crash": { ready: true, state: runningFor(90), lastState: ended("oops") },
      "a wait that has ended well": { ready: true, state: runningFor(5), lastState: ended(gaveUp) },
    },
  };
  for (const [verdict, containers] of Object.entries(cases)) {
    for (const [title, container] of Object.entries(containers)) {
      it(`is ${verdict} for ${title}`, () => assert.equal(healthOf(podWith(container)).verdict, verdict));
    }
  }

  it("has the last words of a container that ended", () => {
    const pod = podWith({ state: backingOff, lastState: ended(refusal) });
    assert.equal(healthOf(pod).reason, "daemon: Cannot start: InvalidCPUInfo");
  });

  it("is asked of a container that runs but is not ready", async () => {
    for (const [answer, verdict] of [
      [saying("no pool", { state: "unready", fault: "local" }), "failed"],
      [saying("no RabbitMQ", { state: "unready", fault: "remote" }), "remote"],
      [saying("no update yet", { state: "waiting" }), "starting"],
      ["a probe's own words, without a report", "starting"],
    ]) {
      const health = await askHealth({ exec: async () => answer }, podWith({ state: runningFor(5) }));
      assert.deepEqual(health, { verdict, reason: `daemon: ${answer.split("\n")[0]}` });
    }
  });
});

const client = {
  exec: async (_pod, _container, [program, ...args]) => (await promisify(execFile)(program, args)).stdout,
};

const podThatProbes = (script: string) => ({
  spec: { containers: [{ name: "daemon", readinessProbe: { exec: { command: ["sh", "-c", script] } } }] },
  status: { containerStatuses: [{ name: "daemon", started: true }] },
});

describe("a readiness probe that is run afresh", () => {
  it("reports no problem if it passes, whatever it prints", async () => {
    const pod = podThatProbes("echo qemu:///system");
    assert.equal((await askStatus(client, pod, "daemon")).text, "");
    assert.equal(await failedProbe(client, { app: "daemon", pod }), undefined);
  });

  it("reports its own words if it fails", async () => {
    const pod = podThatProbes("echo no connection to libvirt >&2; exit 1");
    assert.equal((await askStatus(client, pod, "daemon")).text, "no connection to libvirt");
    assert.equal(await failedProbe(client, { app: "daemon", pod }), "no connection to libvirt");
  });

  it("says so if it fails in silence", async () => {
    assert.equal(await failedProbe(client, { app: "daemon", pod: podThatProbes("exit 1") }), "it gave no reason");
  });

  it("says that it got no answer if it times out", async () => {
    assert.match((await askStatus(client, podThatProbes("exit 124"), "daemon")).text, /no answer in 10 s/);
  });

  it("reports the API server's refusal if it cannot run", async () => {
    const refusing = { exec: () => Promise.reject(new Error("403")) };
    assert.equal(await failedProbe(refusing, { app: "daemon", pod: podThatProbes("true") }), "403");
  });
});
