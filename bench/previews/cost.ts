import { spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { text } from "node:stream/consumers";

export interface Cost {
  seconds: number;
  /** The most that all of the command's processes held at one time. */
  peakMiB: number;
  /** The peak of the command's first process, and that of its largest. */
  ownMiB: number;
  largestMiB: number;
  /** Processor time, which other work on the machine changes little. */
  cpuSeconds: number;
  /** The same, by what used it. A process's last moments fall between two samples, and are missed. */
  byRole: Record<string, number>;
}

export interface Command extends SpawnOptions {
  argv: [string, ...string[]];
  /** What it must print to be at fault in the expected way. Otherwise it must succeed. */
  refusal?: string;
  /** What it must print, to show that it has done all the work. */
  says?: string;
}

const sampleMilliseconds = 100;
const ticksPerSecond = 100;
const pagesPerMiB = 256;

/** The first that matches a command line names the process. */
const roles = {
  pack: /run-policy-pack/,
  program: /cmd\/run\b/,
  build: /esbuild|tools\/compile/,
  providers: /pulumi-resource-/,
  engine: /^/,
};
export const roleNames = Object.keys(roles);

/** Runs a command in a session of its own, and watches that session's processes in /proc. */
export async function costOf({ argv: [program, ...args], refusal, says = "", ...options }: Command): Promise<Cost> {
  const [start, usedBefore] = [performance.now(), usedByChildren()];
  const child = spawn(program, args, { ...options, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const session = new Session(child.pid);
  const sampler = setInterval(() => session.sample(), sampleMilliseconds);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  const seconds = (performance.now() - start) / 1000;
  clearInterval(sampler);

  const output = stdout + stderr;
  const asExpected = refusal ? child.exitCode !== 0 && output.includes(refusal) : child.exitCode === 0;
  if (!asExpected || !output.includes(says))
    throw new Error(`${program} ${args.join(" ")} exited with ${String(child.exitCode)}:\n${output}`);
  const byRole = session.cpuSeconds();
  const sampled = Object.values(byRole).reduce((sum, part) => sum + part, 0);
  // The samples miss a short process, and the kernel's sum misses one that its parent did not wait for.
  const { peakMiB, ownMiB, largestMiB } = session;
  return { seconds, peakMiB, ownMiB, largestMiB, cpuSeconds: Math.max(sampled, usedByChildren() - usedBefore), byRole };
}

function usedByChildren(): number {
  const [user = 0, system = 0] = statOf("self").slice(13, 15);
  return (user + system) / ticksPerSecond;
}

/** The fields after the name, as proc_pid_stat(5) lists them. */
function statOf(pid: string): number[] {
  return readProc(pid, "stat")
    .replace(/^.*\) /s, "")
    .split(" ")
    .map(Number);
}

/** The processes of one command. */
export class Session {
  peakMiB = 0;
  ownMiB = 0;
  largestMiB = 0;
  private readonly members = new Map<string, { commandLine: string; ticks: number }>();
  private readonly strangers = new Set<string>();

  constructor(private readonly leader?: number) {}

  sample(): void {
    let pages = 0;
    for (const pid of readdirSync("/proc").filter((name) => /^\d+$/.test(name) && !this.strangers.has(name))) {
      const fields = statOf(pid);
      const [session, user = 0, system = 0, resident = 0] = [3, 11, 12, 21].map((index) => fields[index]);
      if (session !== this.leader) {
        this.strangers.add(pid);
        continue;
      }
      pages += resident;
      const highWaterMiB = Number(/^VmHWM:\s*(\d+)/m.exec(readProc(pid, "status"))?.[1] ?? 0) / 1024;
      if (Number(pid) === this.leader) this.ownMiB = Math.max(this.ownMiB, highWaterMiB);
      this.largestMiB = Math.max(this.largestMiB, highWaterMiB);
      // A process that is ending has no command line any more.
      const commandLine = readProc(pid, "cmdline") || (this.members.get(pid)?.commandLine ?? "");
      this.members.set(pid, { commandLine, ticks: user + system });
    }
    this.peakMiB = Math.max(this.peakMiB, pages / pagesPerMiB);
  }

  /** Of the first process alone. */
  ownCpuSeconds(): number {
    return (this.members.get(String(this.leader))?.ticks ?? 0) / ticksPerSecond;
  }

  cpuSeconds(): Record<string, number> {
    const seconds: Record<string, number> = {};
    for (const { commandLine, ticks } of this.members.values()) {
      const [role = ""] = Object.entries(roles).find(([, pattern]) => pattern.test(commandLine)) ?? [];
      seconds[role] = (seconds[role] ?? 0) + ticks / ticksPerSecond;
    }
    return seconds;
  }
}

/** Empty, if the process has gone. */
function readProc(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}
