// The node cannot go back to its first kernel, so this is the last scenario.
import assert from "node:assert/strict";
import { hypervisor, kubectl, lastTick, schedulable, Server } from "../../lab/drivers";
import { asOperator } from "../../lab/drivers/operator";
import { attempt } from "../../lab/machine/shell";
import { waitFor } from "../../support/wait";
import { deploy, hardwareStack } from "../cloud";
import { node4 } from "../node";

describe("a kernel update by computectl roll --drain", () => {
  let kernel: string;

  async function update() {
    const command = `${node4.sshForShell} "$NODE_ADDRESS" 'dpkg --install /opt/update/*.deb && systemctl reboot --when=+10s'`;
    // The only host has no other to spare.
    const words = [
      "roll",
      "--drain",
      "--stack=hardware",
      "--allow-no-spare",
      `--kernel=${kernel}`,
      `--exec=${command}`,
    ];
    await node4.hangUp();
    const { program, args, options } = await asOperator(["computectl", ...words], await hardwareStack());
    const { code, stdout, stderr } = await attempt([program, ...args], "", options);
    assert.equal(code, 0, stderr + stdout);
  }

  before(async () => {
    // They have no other host to go to.
    await Server.deleteAll();
    await deploy();
    await schedulable(node4);
    kernel = (await node4.sh("dpkg-deb --field /opt/update/*.deb Package")).replace("linux-image-", "");
    assert.notEqual(await node4.sh("uname -r"), kernel);
  });

  it("installs Debian's package, waits for the new boot, and gives the host back", async () => {
    await update();

    assert.equal(await node4.sh("uname -r"), kernel);
    assert.equal(await kubectl(["get", "node", "node4", "--output=jsonpath={.spec.unschedulable}"]), "");
    assert.equal((await hypervisor(node4)).status, "enabled");
  });

  it("finds nothing left when it runs again", async () => {
    const boot = await node4.bootId();

    await update();

    assert.equal(await node4.bootId(), boot);
    await node4.sh("test ! -e /run/systemd/shutdown/scheduled");
  });

  it("leaves a host that runs a guest under KVM", async () => {
    const server = await Server.boot(node4);

    assert.match(
      await node4.sh(`readlink /proc/$(cat /run/libvirt/qemu/${await server.domain()}.pid)/fd/*`),
      /kvm-vcpu/,
    );
    await waitFor("the guest to count", async () => lastTick(await server.consoleOutput()) > 0);
  });
});
