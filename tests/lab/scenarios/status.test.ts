import assert from "node:assert/strict";
import { release } from "node:os";
import type { Status } from "../../../lib/hypervisors/status/status";
import { waitFor } from "../../support/wait";
import { computectl, ensureDeployed, healthyFleet, hypervisor, kubectl, node1, node2, Server, virsh } from "../drivers";

async function status(): Promise<Status> {
  const { code, stdout, stderr } = await computectl(["status", "--stack=lab", "--json"]);
  assert.equal(code, 0, stdout + stderr);
  return JSON.parse(stdout) as Status;
}

describe("computectl status", () => {
  before(async () => {
    await ensureDeployed();
    await Server.boot(node1);
  });

  after(async () => {
    await Server.deleteAll();
    await healthyFleet();
  });

  it("gives the versions that run, and what a guest uses", async () => {
    const [{ nodes, total }, told] = await Promise.all([status(), virsh(node1, ["version", "--daemon"])]);
    const { host, versions } = nodes.find(({ node }) => node === node1.name) ?? assert.fail();

    assert.equal(host, (await hypervisor(node1)).service.host);
    assert.equal(versions.kernel, release());
    assert.equal(versions.libvirt, /against daemon: (\S+)/.exec(told)?.[1]);
    assert.deepEqual(versions.qemu, [/hypervisor: QEMU (\S+)/.exec(told)?.[1]]);
    assert.match(versions.nova ?? "", /^\d+\.\d+\./);
    assert.equal(total.resources.VCPU?.used, 1);
  });

  it("calls a cordoned host cordoned, and not held", async () => {
    await kubectl(["cordon", node2.name]);
    try {
      await waitFor("one host to be ready and one cordoned", async () => {
        const { ready, cordoned, held } = (await status()).total.states;
        assert.deepEqual([ready, cordoned, held], [1, 1, 0]);
        return true;
      });
    } finally {
      await kubectl(["uncordon", node2.name]);
    }
  });
});
