import { spawn } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { BmcSettings } from "../../../lib/settings/bmc";
import { waitFor } from "../../support/wait";
import { bmcPython } from "../build/bmc-emulators";
import { labFile } from "./paths";
import type { Command } from "./shell";

export type Protocol = BmcSettings["protocol"];

export interface Wiring {
  address: string;
  ports: Record<Protocol, number>;
  username: string;
  password: string;
  tls: { cert: string; key: string };
  uuid: string;
  /** The machine has power while one of these paths exists. */
  powerSigns: string[];
  switches: { off: Command; on: Command };
}

export interface Faults {
  /** Each answer takes so long. */
  slowSeconds?: number;
  /** It accepts a power command, and does it so much later, or as soon as the fault ends. */
  lateSeconds?: number;
  silent?: boolean;
  /** It says "off", whatever the machine does. */
  claimsOff?: boolean;
  /** Like many an old BMC, it ignores ipmitool's first question. */
  listsNoCiphers?: boolean;
  /** What Redfish gives as PowerState. An empty one is left out. */
  redfishState?: string;
}

export interface PowerCommand {
  /** In milliseconds since the epoch. */
  time: number;
  protocol: Protocol;
  /** "off", "on", or the protocol's word for one that the emulator refuses. */
  command: string;
}

/** A BMC that speaks Redfish and IPMI. It outlives the process that starts it, and any other can steer it. */
export class BmcEmulator {
  constructor(
    private readonly folder: string,
    private readonly logFile = join(folder, "log"),
  ) {}

  get running(): boolean {
    const commandLine = `/proc/${this.pid}/cmdline`;
    return Boolean(this.pid) && existsSync(commandLine) && readFileSync(commandLine, "utf8").includes(this.folder);
  }

  /** `place` puts its command into namespaces and cgroups. */
  async start({ tls, ...wiring }: Wiring, place = (command: Command): Command => command): Promise<void> {
    await rm(this.folder, { recursive: true, force: true });
    await mkdir(this.folder, { recursive: true });
    const files = { "bmc.json": JSON.stringify(wiring), "tls.crt": tls.cert, "tls.key": tls.key };
    for (const [name, content] of Object.entries(files)) await writeFile(join(this.folder, name), content);
    await this.reset();

    const [program = "", ...args] = place([await bmcPython(), labFile("bmc.py"), this.folder]);
    const log = openSync(this.logFile, "a");
    spawn(program, args, { detached: true, stdio: ["ignore", log, log] }).unref();
    closeSync(log);
    await waitFor(`a BMC to start (see ${this.logFile})`, () => this.running, 120);
  }

  async stop(): Promise<void> {
    if (this.running) process.kill(Number(this.pid), "SIGKILL");
    await waitFor("a BMC to stop", () => !this.running);
  }

  /** These take the place of its earlier faults. */
  async misbehave(faults: Faults): Promise<void> {
    const file = join(this.folder, "faults.json");
    await writeFile(`${file}.new`, JSON.stringify(faults));
    await rename(`${file}.new`, file);
  }

  /** Forgets its power commands, also one that it has yet to do, and ends its faults. */
  async reset(): Promise<void> {
    await writeFile(join(this.folder, "commands.jsonl"), "");
    await this.misbehave({});
  }

  async powerCommands(): Promise<PowerCommand[]> {
    const lines = (await readFile(join(this.folder, "commands.jsonl"), "utf8")).split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line) as PowerCommand);
  }

  private get pid(): string {
    const file = join(this.folder, "pid");
    return existsSync(file) ? readFileSync(file, "utf8") : "";
  }
}
