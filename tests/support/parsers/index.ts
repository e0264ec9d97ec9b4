import { spawn } from "node:child_process";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { Release } from "../../../lib/settings/releases";
import { novaPython, unpackedPackages } from "../../../tools/catalogue/packages";
import { run } from "../../../tools/toolchain/run";

/** A Python script in this folder that stays up to answer questions, so that a property test can ask thousands. */
export class Parser {
  private readonly child;
  private readonly answers;
  private readonly closed;
  private log = "";

  constructor(python: string, script: string, env: NodeJS.ProcessEnv) {
    this.child = spawn(python, [join(__dirname, script)], { env: { ...process.env, ...env } });
    this.closed = once(this.child, "close");
    this.child.stderr.on("data", (text) => (this.log += String(text)));
    // A script that has died is reported by `ask`, with its log.
    this.child.stdin.on("error", () => undefined);
    this.answers = createInterface(this.child.stdout)[Symbol.asyncIterator]();
  }

  /** Calls one of the script's functions. What it raises is thrown here. */
  async ask(name: string, ...args: unknown[]) {
    this.child.stdin.write(`${JSON.stringify([name, ...args])}\n`);
    const line = await this.answers.next();
    if (line.done) {
      await this.closed;
      throw new Error(`The parser ended:\n${this.log}`);
    }
    const { result, error } = JSON.parse(line.value);
    if (error) throw new Error(error);
    return result;
  }

  async stop(): Promise<void> {
    this.child.stdin.end();
    await this.closed;
  }
}

const imports = ["tools/catalogue", "components/nova-compute/scripts", "lib/workload/scripts"];
export const PYTHONPATH = imports.map((folder) => resolve(__dirname, "../../..", folder)).join(":");

export async function novaParser(release: Release): Promise<Parser> {
  return new Parser(await novaPython(release), "nova_parser.py", { PYTHONPATH });
}

export async function novaTrials(release: Release): Promise<Parser> {
  return new Parser(await novaPython(release), "nova_trials.py", { PYTHONPATH });
}

export async function libvirtParser(): Promise<Parser> {
  return new Parser("python3", "libvirt_parser.py", (await debianPrograms()).env);
}

/** The keepalived program, and the environment that it needs. */
export async function keepalived(): Promise<{ program: string; env: NodeJS.ProcessEnv }> {
  const { root, env } = await debianPrograms();
  return { program: join(root, "usr/sbin/keepalived"), env };
}

async function debianPrograms(): Promise<{ root: string; env: NodeJS.ProcessEnv }> {
  const root = await unpackedPackages(["libvirt0", "keepalived"]);
  const triplet = `${(await run("uname", ["-m"])).trim()}-linux-gnu`;
  return { root, env: { LD_LIBRARY_PATH: ["usr/lib", "lib"].map((folder) => join(root, folder, triplet)).join(":") } };
}
