// Runs a fence agent or ipmitool against one BMC.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter } from "node:path";
import { text } from "node:stream/consumers";
import type { Endpoint } from "./driver";

/** Where each is found, in Debian 12 and later, and in RHEL. */
const packages = {
  fence_redfish: "fence-agents or fence-agents-redfish",
  fence_ipmilan: "fence-agents or fence-agents-ipmilan",
  ipmitool: "ipmitool",
};

export interface Call {
  program: keyof typeof packages;
  args?: string[];
  input?: string;
  /** It gets only PATH of ours: no proxy, and no other credential. */
  env: Record<string, string>;
  seconds: number;
}

export interface Outcome {
  code: number | null;
  stdout: string;
  /** In one line, and without the password. */
  complaint: string;
}

/** Debian leaves the agents' folder out of a user's PATH. */
const searchPath = (): string => [process.env.PATH, "/usr/sbin", "/usr/bin"].filter(Boolean).join(delimiter);

const timeoutCodes = { expired: 124, notFound: 127 };

/** When it ends, so has the program. */
export async function runAgainst({ host, password }: Endpoint, call: Call, signal: AbortSignal): Promise<Outcome> {
  const { program, args = [], input, env, seconds } = call;
  signal.throwIfAborted();
  // `timeout` ends the agent's children too, and even if we are killed. No order to cut the power may linger.
  const child = spawn("timeout", [String(seconds), program, ...args], {
    cwd: __dirname,
    env: { PATH: searchPath(), PYTHONWARNINGS: "ignore", ...env },
  });
  const end = (): boolean => child.kill();
  // A signal of its own, since Node warns of a leak when many listen to one.
  const ended = AbortSignal.any([signal]);
  ended.addEventListener("abort", end);
  child.stdin.on("error", () => undefined).end(input);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).finally(
    () => ended.removeEventListener("abort", end),
  );
  signal.throwIfAborted();
  const code = child.exitCode;
  if (code === timeoutCodes.notFound) {
    throw new Error(`the BMC ${host} cannot be asked without ${program}; install the package ${packages[program]}`);
  }
  if (code === timeoutCodes.expired) {
    throw new Error(`the BMC ${host} gives ${program} no answer in ${seconds} s; check its address, and the way to it`);
  }
  return { code, stdout, complaint: complaintIn(stderr.replaceAll(password, "***")) || `it ends with ${code}` };
}

/** An agent logs each error twice and ends with a word on its usage. A Python that crashes says why at the end. */
function complaintIn(stderr: string): string {
  const lines = stderr
    .split("\n")
    .map((line) => line.replace(/^.*?\b(ERROR|WARNING):(root:)?|\p{Cc}/gu, "").trim())
    .filter((line) => line && !line.startsWith("Please use '-h'"));
  return [...new Set(lines)].slice(stderr.includes("Traceback") ? -1 : -2).join("; ");
}
