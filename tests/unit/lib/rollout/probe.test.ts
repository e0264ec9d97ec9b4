import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { failedProbe } from "../../../../lib/rollout/signals";
import { askStatus } from "../../../../lib/rollout/status";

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
