import assert from "node:assert/strict";
import { mock } from "node:test";
import { askHealth, healthOf } from "../../../../lib/rollout/health";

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
