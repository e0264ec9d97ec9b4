import { spawn, type SpawnOptionsWithoutStdio } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

export type Command = readonly string[];

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Runs a command to its end, whatever its exit code. */
export async function attempt(
  [program = "", ...args]: Command,
  input: string | Buffer = "",
  options: SpawnOptionsWithoutStdio = {},
): Promise<Outcome> {
  const child = spawn(program, args, options);
  child.stdin.on("error", () => undefined); // A command need not read its input.
  child.stdin.end(input);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code: child.exitCode, stdout, stderr };
}

/** Runs a command that must succeed, and returns what it printed. */
export async function run(
  command: Command,
  input?: string | Buffer,
  options?: SpawnOptionsWithoutStdio,
): Promise<string> {
  const { code, stdout, stderr } = await attempt(command, input, options);
  if (code !== 0) throw new Error(`${command.join(" ")} ended with ${code}:\n${stderr}${stdout}`);
  return stdout.trim();
}

/** Splits a command line in which no word has a space, so that it can be written as in a shell. */
export function words(line: string): string[] {
  return line.trim().split(/\s+/);
}
