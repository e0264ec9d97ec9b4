import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import { bootSectorDisk } from "../build/boot-sector";
import type { Node } from "../machine/node";
import { libvirt } from "./workloads";

export function virsh(node: Node, args: string[], input?: string): Promise<string> {
  return libvirt.exec(node, ["virsh", "--quiet", ...args], { input });
}

/** The last count in a console's output. The guest marks a failed disk write with "!". */
export function lastTick(output: string): number {
  assert.doesNotMatch(output, /^tick \w+!/m, "the guest could not write to its disk");
  const ticks = output.match(/(?<=^tick )[0-9a-f]{4}/gm) ?? [];
  return parseInt(ticks.at(-1) ?? "0", 16);
}

/** A libvirt domain that runs files/guest.S, which counts seconds on its console and on its disk. */
export class Guest {
  private constructor(
    readonly node: Node,
    readonly name: string,
    private readonly consoleLog: string,
    /** The id on its node of the QEMU that ran the guest when this object was made. */
    readonly pid: string,
  ) {}

  static async find(node: Node, name: string, consoleLog: string): Promise<Guest> {
    const guest = new Guest(node, name, consoleLog, await node.sh(`cat /run/libvirt/qemu/${name}.pid`));
    await guest.ticking();
    return guest;
  }

  /** Starts a guest that nova does not know of, from a local file. */
  static async start(node: Node, name: string): Promise<Guest> {
    const files = `/var/lib/nova/${name}`;
    await node.write(`${files}.img`, await bootSectorDisk());
    const domain = `<domain type="qemu">
      <name>${name}</name>
      <memory unit="MiB">32</memory>
      <os><type arch="x86_64" machine="pc">hvm</type></os>
      <features><acpi/></features>
      <devices>
        <disk type="file"><driver type="raw"/><source file="${files}.img"/><target dev="vda"/></disk>
        <serial type="file"><source path="${files}.log"/></serial>
      </devices>
    </domain>`;
    await virsh(node, ["create", "/dev/stdin"], domain);
    return Guest.find(node, name, `${files}.log`);
  }

  /** Ends a guest that `start` made. */
  async destroy(): Promise<void> {
    await this.virsh("destroy");
    await this.node.sh(`rm /var/lib/nova/${this.name}.{img,log}`);
  }

  virsh(command: string, args: string[] = [], input?: string): Promise<string> {
    return virsh(this.node, [command, this.name, ...args], input);
  }

  async ticks(): Promise<number> {
    return lastTick(await this.node.sh(`cat ${this.consoleLog}`));
  }

  /** Waits until the count moves on. */
  async ticking(): Promise<void> {
    const before = await this.ticks();
    await waitFor(
      `${this.name} on ${this.node.name} to count past ${before}`,
      async () => (await this.ticks()) > before,
    );
  }

  /** The same QEMU still runs the guest, and its console log goes on. This needs no libvirtd. */
  async assertRunning(): Promise<void> {
    const { stdout } = await this.node.attempt(["cat", `/proc/${this.pid}/cmdline`]);
    assert.ok(stdout.includes(`guest=${this.name},`), `the QEMU of ${this.name} on ${this.node.name} is gone`);
    await this.ticking();
  }

  /** It is running as before, and libvirtd is in touch with its monitor. */
  async assertUndisturbed(): Promise<void> {
    await this.assertRunning();
    const status = await waitFor(`libvirtd on ${this.node.name} to reach ${this.name}`, () =>
      this.virsh("qemu-monitor-command", ["--hmp", "info status"]),
    );
    assert.equal(status, "VM status: running");
  }
}
