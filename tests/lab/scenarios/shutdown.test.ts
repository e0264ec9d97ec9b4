import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import { ensureDeployed, libvirt, node1, node2, novaCompute, schedulable, Server } from "../drivers";

/** All that `systemctl reboot` does, up to the point where systemd would hand over to the kernel. */
async function shutDownAndBoot(): Promise<void> {
  const target = "[Unit]\nDefaultDependencies=no\nRequires=shutdown.target\nAfter=shutdown.target\n";
  await node2.run(["tee", "/run/systemd/system/lab-halt.target"], target);
  await node2.sh("systemctl start --job-mode=replace-irreversibly lab-halt.target");
  await node2.reboot();
}

describe("a node's shutdown", () => {
  let server: Server;

  before(async () => {
    await ensureDeployed();
    server = await Server.bootLinux(node2);
  });

  after(() => Server.deleteAll());

  it("shuts its guest down cleanly, and nova starts it again after the boot", async () => {
    const before = await server.console.booted();
    await shutDownAndBoot();
    await server.console.assertRestartedCleanly(before);
    await server.settle("ACTIVE");
  });

  it("does so too when our pods are gone, as after the kubelet's graceful shutdown", async () => {
    const before = await server.console.booted();
    await node2.label({ "openstack-compute-node": null });
    try {
      for (const workload of [libvirt, novaCompute]) await workload.gone(node2);
      await server.console.assertUndisturbed(before);
      await shutDownAndBoot();
    } finally {
      await node2.label({ "openstack-compute-node": "enabled" });
    }
    await schedulable(node2);
    await server.console.assertRestartedCleanly(before);
    await server.settle("ACTIVE");
  });

  it("is said to cut the guests' power on a node without systemd", async () => {
    const warning = /will cut its guests' power.*it has no systemd/;
    await waitFor("the warning on node1", async () => warning.test(await libvirt.logs(node1)));
    assert.doesNotMatch(await libvirt.logs(node2), /will cut its guests' power/);
  });
});
