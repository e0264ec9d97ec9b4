// A command as its operator sees it: what it prints, and how long it leaves the terminal silent.
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Command } from "../previews/cost";

export interface Transcript {
  stdout: string;
  seconds: number;
  /** The longest, including those before its first line and after its last. */
  silenceSeconds: number;
}

/** It must succeed. */
export async function transcriptOf({ argv: [program, ...args], ...options }: Command): Promise<Transcript> {
  const start = performance.now();
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const said = { stdout: "", stderr: "" };
  let [last, longest] = [start, 0];
  const endSilence = (): void => {
    const now = performance.now();
    [last, longest] = [now, Math.max(longest, now - last)];
  };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      said[name] += text;
      endSilence();
    });
  }
  await once(child, "close");
  endSilence();
  if (child.exitCode !== 0) {
    const end = `${said.stderr.slice(-2000)}${said.stdout.slice(-2000)}`;
    throw new Error(`${args.slice(1).join(" ")} exited with ${String(child.exitCode)}:\n${end}`);
  }
  return { stdout: said.stdout, seconds: (last - start) / 1000, silenceSeconds: longest / 1000 };
}
