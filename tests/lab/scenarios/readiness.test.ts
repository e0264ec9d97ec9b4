// bad-changes.test.ts has the failures that a rollout brings about.
import assert from "node:assert/strict";
import { askHealth } from "../../../lib/rollout/health";
import { waitFor } from "../../support/wait";
import {
  diagnoses,
  ensureDeployed,
  isReady,
  libvirt,
  node2,
  novaCompute,
  restarts,
  schedulable,
  up,
  type Workload,
} from "../drivers";

function judged(daemon: Workload, verdict: string, reason: RegExp) {
  const exec = (_: unknown, container: string, command: string[]) => daemon.exec(node2, command, { container });
  const isSo = async () => {
    const health = await askHealth({ exec }, await daemon.pod(node2));
    assert.ok(health.verdict === verdict && reason.test(health.reason ?? ""), JSON.stringify(health));
    return true;
  };
  return waitFor(`${daemon.name} to be judged ${verdict}`, isSo, 120);
}

describe("a hypervisor's readiness", () => {
  before(() => ensureDeployed());

  after(() => ensureDeployed());

  it("follows nova's connection to libvirt, which is back as soon as libvirtd is", async () => {
    const before = restarts(await novaCompute.ready(node2));

    await libvirt.replace(node2);

    await schedulable(node2);
    assert.match(await novaCompute.logs(node2), /Waiting: nova-compute has no connection to libvirt/);
    assert.equal(restarts(await novaCompute.pod(node2)), before);
  });

  it("ends when nova may not open Open vSwitch's socket", async () => {
    await node2.sh("chown 0:0 /run/openvswitch/db.sock");
    try {
      await judged(novaCompute, "failed", /may not open Open vSwitch's unix:/);
    } finally {
      await node2.sh("chown 42424:42424 /run/openvswitch/db.sock");
    }
  });

  it("counts a libvirtd that dies soon after it is ready as failed, also when it is ready again", async () => {
    const before = restarts(await libvirt.ready(node2));

    await node2.signal("libvirtd", "KILL");

    await libvirt.until(node2, "to be ready again", (pod) => restarts(pod) > before && isReady(pod));
    await judged(libvirt, "failed", /libvirtd died: Killed/);
    await diagnoses("crash-loop", node2, /libvirtd died: Killed/);
  });

  it("fails for an unknown CPU model, and the doctor has nova's exception from the previous container", async () => {
    await up({ nova: { cpu: { mode: "custom", models: ["Skylak-Server"] } }, rollout: { manual: true } });
    await novaCompute.delete(node2);

    await novaCompute.until(node2, "to be restarted", restarts);

    await diagnoses("cannot-start", node2, /InvalidCPUInfo.*Skylak-Server/i, 120);
  });
});
