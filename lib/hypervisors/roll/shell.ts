// The operator's own command, on the operator's machine.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { access, constants, mkdir, open, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UnreadableInput } from "../../input";

export interface Target {
  name: string;
  address: string;
}

export interface NodeCommand {
  /** Gives the exit code, or nothing if it had to be ended at `deadline`. That time also names the attempt. */
  run(target: Target, deadline: Date): Promise<number | undefined>;
  /** What this machine knows of an attempt whose run was killed. */
  outcomeOf?: (node: string, deadline: Date) => Promise<number | "running" | undefined>;
  logOf?: (node: string) => string;
}

/** It notes how the command ends, in case computectl is no longer there to see that. */
const wrapper = 'echo "$3 pid $$" >"$2"; sh -c "$1"; code=$?; echo "$3 exit $code" >"$2"; exit "$code"';
const killAfterSeconds = 10;
/** What a shell gives for a command that a signal has ended. */
const signalled = 128;

/** Output may hold secrets, so only its owner can read it. */
export async function prepareLogs(directory: string): Promise<void> {
  try {
    await mkdir(directory, { recursive: true, mode: 0o700 });
    await access(directory, constants.W_OK);
  } catch (error) {
    throw new UnreadableInput(`--log-dir: cannot write there (${(error as Error).message}); name another directory`);
  }
}

export function shellCommand(text: string, directory: string): NodeCommand {
  const logOf = (node: string): string => join(directory, `${node}.log`);
  const statusOf = (node: string): string => resolve(directory, `.${node}.status`);
  return {
    logOf,
    async run({ name, address }, deadline) {
      const log = await open(logOf(name), "a", 0o600);
      try {
        await log.write(`=== ${new Date().toISOString()}\n`);
        // In a process group of its own, so that no Ctrl-C or lost terminal ends an update halfway.
        const child = spawn("sh", ["-c", wrapper, "computectl", text, statusOf(name), deadline.toISOString()], {
          detached: true,
          env: { ...process.env, NODE_NAME: name, NODE_ADDRESS: address },
          stdio: ["ignore", log.fd, log.fd],
        });
        const signal = AbortSignal.timeout(Math.max(0, Number(deadline) - Date.now()));
        try {
          const [code] = (await once(child, "exit", { signal })) as [number | null];
          return code ?? signalled;
        } catch (error) {
          if (!signal.aborted) throw error;
          await endGroup(child.pid);
          return undefined;
        }
      } finally {
        await log.close();
      }
    },
    async outcomeOf(node, deadline) {
      const [attempt, kind, number] = (await readFile(statusOf(node), "utf8").catch(() => "")).split(" ");
      if (attempt !== deadline.toISOString()) return undefined;
      if (kind === "exit") return Number(number);
      return signalGroup(Number(number), 0) ? "running" : undefined;
    },
  };
}

async function endGroup(leader: number | undefined): Promise<void> {
  signalGroup(leader, "SIGTERM");
  for (let waited = 0; waited < killAfterSeconds && signalGroup(leader, 0); waited++) await sleep(1000);
  signalGroup(leader, "SIGKILL");
}

/** Whether there is such a group. */
function signalGroup(leader: number | undefined, signal: NodeJS.Signals | 0): boolean {
  try {
    return leader !== undefined && leader > 1 && process.kill(-leader, signal);
  } catch {
    return false;
  }
}
