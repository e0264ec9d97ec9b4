// node4, a whole virtual machine under software emulation. See docs/hardware.md.
import { existsSync, readFileSync } from "node:fs";
import { cp, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { kubectl } from "../lab/cloud/kubectl";
import { Daemon } from "../lab/machine/daemon";
import { control, Host } from "../lab/machine/host";
import { plugIn } from "../lab/machine/network";
import { Node } from "../lab/machine/node";
import { logDirectory } from "../lab/machine/paths";
import { type Command, words } from "../lab/machine/shell";
import { waitFor } from "../support/wait";
import { hardwareFile, hardwareRoot, nodeDisk } from "./build";

/** The lab's host in which node4's QEMU runs. Its links are node4's cables. */
export const emulator = new Host("emulator", 4);

const qemu = new Daemon(emulator, "qemu", words("bash /opt/run-node.sh"));
const consoleLog = join(logDirectory, emulator.name, "console.log");

// Commands share one connection, because a handshake takes seconds there.
const ssh = words(`ssh -F /dev/null -i /opt/node/key -l root -o LogLevel=ERROR -o BatchMode=yes -o ConnectTimeout=60
  -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o ServerAliveInterval=10 -o ServerAliveCountMax=30
  -o ControlMaster=auto -o ControlPath=/run/node.ssh -o ControlPersist=yes`);

const quote = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`;

class EmulatedNode extends Node {
  override enter(command: Command): Command {
    return emulator.enter([...ssh, this.address, ...command.map(quote)]);
  }

  /** What an operator's shell would call `ssh`. It opens a connection of its own. */
  get sshForShell(): string {
    return emulator
      .enter([...ssh, "-S", "none"])
      .map(quote)
      .join(" ");
  }

  /** Closes the shared connection, which would hang after a reboot. */
  async hangUp(): Promise<void> {
    await emulator.attempt([...ssh, "-O", "exit", this.address]);
  }

  override get running(): boolean {
    return emulator.running;
  }

  override async write(path: string, content: string | Buffer): Promise<void> {
    await this.run(["mkdir", "--parents", dirname(path)]);
    await this.run(["tee", path], content);
  }

  override async create(): Promise<void> {
    await emulator.install({ root: await hardwareRoot(), overlays: [], shares: { "/opt/node": await nodeDisk() } });
    await cp(hardwareFile("run-node.sh"), emulator.file("/opt/run-node.sh"));
  }

  override async boot(): Promise<void> {
    await emulator.powerOn();
    await plugIn(emulator);
    await qemu.start();
    await waitFor(`${this.name} to boot (see ${consoleLog})`, () => this.bootId(), 180);
    for (const file of ["ca.crt", "node4.crt", "node4.key", "node4.conf"]) {
      await this.write(`/pki/${file}`, await readFile(control.file(`/pki/${file}`)));
    }
    await this.sh("systemctl start kubelet");
    for (const state of ["create", "condition=Ready"]) {
      await kubectl(["wait", `--for=${state}`, "--timeout=15m", `node/${this.name}`]);
    }
  }

  /** An orderly one, as an operator asks for it. */
  override async reboot(): Promise<void> {
    const before = await this.bootId();
    await this.attempt(words("systemctl reboot")); // The connection may end before the answer.
    await this.hangUp();
    await waitFor(`${this.name} to boot again`, async () => (await this.bootId()) !== before, 180);
  }

  override async restartRuntime(): Promise<void> {
    await this.sh("systemctl restart containerd kubelet");
  }

  /** Nothing on the node does this at boot, so a scenario decides how late they appear. */
  async addVirtualFunctions(): Promise<void> {
    await this.sh("echo 2 >/sys/bus/pci/devices/0000:01:00.0/sriov_numvfs");
  }

  /** The end of the console, if the kernel has panicked or QEMU has ended. */
  get crash(): string | undefined {
    const output = existsSync(consoleLog) ? readFileSync(consoleLog, "utf8") : "";
    return /Kernel panic|QEMU has ended/.test(output) ? output.slice(-5000) : undefined;
  }

  bootId(): Promise<string> {
    return this.run(words("cat /proc/sys/kernel/random/boot_id"));
  }
}

export const node4 = new EmulatedNode("node4", 14, { cgroups: "v2", init: "systemd" });
