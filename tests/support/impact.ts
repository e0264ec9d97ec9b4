import { join } from "node:path";
import { checkout } from "../../tools/scratch-project";
import { run } from "../../tools/toolchain/run";
import type { Stack } from "./stack";

interface Options {
  flags?: string[];
  prefix?: string[];
  env?: NodeJS.ProcessEnv;
}

/** Runs `computectl impact` on a stack. */
export async function impactOn(stack: Stack, { flags = [], prefix = [], env }: Options = {}) {
  const computectl = [process.execPath, join(checkout, "cli/computectl.js")];
  const [program = "", ...args] = [...prefix, ...computectl, "impact", "--stack", stack.name, ...flags];
  try {
    return { code: 0, stdout: await run(program, args, { cwd: stack.directory, env: { ...stack.env, ...env } }) };
  } catch (error) {
    const { code, stdout } = error as { code: number; stdout: string };
    if (!stdout) throw error;
    return { code, stdout };
  }
}
