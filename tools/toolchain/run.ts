import { execFile, type ExecFileOptions } from "node:child_process";
import { promisify } from "node:util";
import which from "which";

/** Runs a program to its end and returns its standard output. A failure's message holds its standard error. */
export async function run(
  program: string,
  args: readonly string[],
  { input, ...options }: ExecFileOptions & { input?: string } = {},
): Promise<string> {
  const running = promisify(execFile)(program, args, { maxBuffer: Infinity, ...options, encoding: "utf8" });
  // A program that exits without reading its input is judged by its exit code.
  running.child.stdin?.on("error", () => undefined).end(input);
  return (await running).stdout;
}

export function isOnPath(program: string): boolean {
  return which.sync(program, { nothrow: true }) !== null;
}

export function requireProgram(program: string, purpose: string, instructions: string): void {
  if (!isOnPath(program)) {
    throw new Error(`${program} is needed ${purpose}, and is not on PATH. Install it: ${instructions}`);
  }
}
