// Each bad change is given to one node by hand, and judged as the rollout judges it.
import assert from "node:assert/strict";
import { askHealth } from "../../../lib/rollout/health";
import { waitFor } from "../../support/wait";
import {
  diagnoses,
  ensureDeployed,
  isReady,
  libvirt,
  node1,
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

async function giveToNode2(daemon: Workload, change: object) {
  await up({ ...change, rollout: { manual: true } });
  await daemon.delete(node2);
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

  it("fails for more reserved memory than the node has", async () => {
    await giveToNode2(novaCompute, { nova: { reservedMemoryMiB: 16_777_216 } });

    await judged(novaCompute, "failed", /reserved value is greater than total; correct nova.reservedMemoryMiB/);
    await diagnoses("unready", node2, /nova.reservedMemoryMiB/);
  });

  it("fails for an unknown CPU model, with nova's exception", async () => {
    await giveToNode2(novaCompute, { nova: { cpu: { mode: "custom", models: ["Skylak-Server"] } } });

    await judged(novaCompute, "failed", /InvalidCPUInfo.*Skylak-Server/i);
    await diagnoses("cannot-start", node2, /InvalidCPUInfo.*Skylak-Server/i);
  });

  it("fails for a Ceph pool that does not exist", async () => {
    await up({
      nova: { disks: { pool: "wms" } },
      allowChangeFrom: { "nova.disks": "ceph:volumes/vms" },
      rollout: { manual: true },
    });
    await novaCompute.delete(node2);
    try {
      await judged(novaCompute, "failed", /pool wms/i);
    } finally {
      await up({ allowChangeFrom: { "nova.disks": "ceph:volumes/wms" } });
    }
  });

  it("fails for a TLS priority that no client can meet", async () => {
    const tls_priority = "NORMAL:-CIPHER-ALL:+NULL";
    await giveToNode2(libvirt, { libvirt: { uncheckedConf: { libvirtd: { tls_priority } } } });

    await judged(libvirt, "failed", /completes no TLS handshake.*tls_priority = "NORMAL:-CIPHER-ALL/);
    await schedulable(node1);
  });
});
