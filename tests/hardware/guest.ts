// A boot takes minutes on the emulated node, so all scenarios share one guest that has every feature.
import assert from "node:assert/strict";
import { guestNetwork } from "../lab/cloud/neutron";
import { guestImages, libvirt, schedulable, Server, Volume } from "../lab/drivers";
import { GuestConsole, type GuestShell, type Report } from "../lab/drivers/linux-guest";
import { waitFor } from "../support/wait";
import { node4 } from "./node";

export class HardwareGuest {
  readonly console: GuestConsole;

  private constructor(
    readonly server: Server,
    readonly domain: string,
    readonly shell: GuestShell,
  ) {
    this.console = new GuestConsole(() => node4.sh(`tail -n 100 /var/lib/nova/instances/${server.id}/console.log`));
  }

  /** Boots it unless it exists, and waits until it writes to its volume and answers on its port. */
  static async ensure(): Promise<HardwareGuest> {
    const [existing] = await Server.all();
    const server = existing ?? (await boot());
    const guest = new HardwareGuest(server, await server.domain(), await server.shell());
    await guest.console.booted();
    await guest.answers();
    return guest;
  }

  pid(): Promise<string> {
    return node4.sh(`cat /run/libvirt/qemu/${this.domain}.pid`);
  }

  /** Where QEMU's open files lead. */
  async openFiles(): Promise<string> {
    return node4.sh(`readlink /proc/${await this.pid()}/fd/*`);
  }

  virsh(command: string, ...args: string[]): Promise<string> {
    return libvirt.exec(node4, ["virsh", "--quiet", command, this.domain, ...args]);
  }

  /** The processors on which the node's kernel may run the guest's own. */
  async processors(): Promise<string> {
    const thread = `$(dirname "$(grep --files-with-matches 'CPU 0/KVM' /proc/${await this.pid()}/task/*/comm)")`;
    return node4.sh(`sed -n 's/^Cpus_allowed_list:\\s*//p' "${thread}/status"`);
  }

  async answers(): Promise<void> {
    await waitFor("the guest to answer on its port", () => this.shell.sh("echo here"));
  }

  /** After `disturb` the same QEMU runs the guest, which has lost no write, is pinned, reachable and managed. */
  async outlives(disturb: () => Promise<unknown>): Promise<void> {
    const [pid, before]: [string, Report] = [await this.pid(), await this.console.booted()];
    await disturb();
    assert.equal(await this.pid(), pid);
    await this.console.assertUndisturbed(before);
    await this.answers();
    assert.equal(await this.processors(), "1");
    const status = await waitFor("libvirtd to reach the guest", () =>
      this.virsh("qemu-monitor-command", "--hmp", "info status"),
    );
    assert.equal(status, "VM status: running");
  }
}

async function boot(): Promise<Server> {
  const volume = await Volume.create({ volume_type: "iscsi", imageRef: guestImages.linux.id });
  return Server.create((await schedulable(node4)).service.host, "linux", {
    flavorRef: "hardware",
    imageRef: "",
    block_device_mapping_v2: [{ boot_index: 0, uuid: volume.id, source_type: "volume", destination_type: "volume" }],
    networks: [{ uuid: await guestNetwork() }],
  });
}
