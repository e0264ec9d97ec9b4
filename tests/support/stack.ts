import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { copyFile, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { EngineEvent, PolicyEvent } from "@pulumi/pulumi/automation";
import { parse, parseDocument } from "yaml";
import { isCredential } from "../../components/compute-stack/schema";
import { product } from "../../lib/labels";
import { leavesOf } from "../../lib/settings/layers";
import { formatPath } from "../../lib/settings/problems";
import { checkout, scratchProject } from "../../tools/scratch-project";
import { pulumiEnvironment } from "../../tools/toolchain";

/** Values by key. A key without a colon belongs to the program's project. */
export type Config = Record<string, unknown>;

export interface StackOptions {
  name?: string;
  /** A folder with a Pulumi.yaml; the product by default. */
  program?: string;
  /** Where the stack file and the state live, if they must outlast this process. A stack found there is reopened. */
  directory?: string;
  /** Left out, a reopened stack keeps its configuration. */
  config?: Config;
  /** Values for `pulumi config set --secret --path`, by path. */
  secrets?: Record<string, string>;
  /** The pack's folder, `policies` by default, or false for none. */
  pack?: string | false;
  /** A grants file, the content for one, or false for none. A stack that has neither this nor a pack may do anything. */
  grants?: string | object | false;
  env?: NodeJS.ProcessEnv;
  /** A command that runs `pulumi`, such as `["nsenter", "--net=…"]`. */
  prefix?: string[];
}

export interface Result {
  code: number | null;
  stdout: string;
  /** Standard output and standard error, as a terminal would show them. */
  output: string;
}

export interface Operation extends Result {
  events: EngineEvent[];
  /** Every step but `same`, `read` and a refresh that found nothing. */
  changes: { op: string; type: string; name: string }[];
  violations: PolicyEvent[];
}

type Verb = "preview" | "up" | "refresh" | "destroy";

/** A throwaway stack on a file backend, driven by plain `pulumi` commands. */
export class Stack {
  /** The latest `pulumi`, which leads a process group of its own. */
  private running?: ChildProcess;
  private secrets: Record<string, string>;

  private constructor(
    readonly name: string,
    readonly directory: string,
    readonly env: NodeJS.ProcessEnv,
    private readonly options: StackOptions,
  ) {
    this.secrets = { ...options.secrets };
  }

  static async create(options: StackOptions = {}): Promise<Stack> {
    const { directory, backend } = await scratchProject(options.program ?? checkout, options.directory);
    // The debug commands include --event-log.
    const env = { ...(await pulumiEnvironment()), ...backend, PULUMI_DEBUG_COMMANDS: "true", ...options.env };
    const stack = new Stack(options.name ?? "test", directory, env, options);
    succeeded(await stack.pulumi(["stack", "select", "--create", stack.name]));
    const { grants = options.pack === false && { all: "disabled" } } = options;
    if (typeof grants === "string") await copyFile(grants, stack.grantsFile);
    else if (grants) await writeFile(stack.grantsFile, JSON.stringify(grants));
    if (options.config) await stack.configure(options.config);
    return stack;
  }

  /** The stack's Pulumi.<name>.yaml. */
  get file(): string {
    return join(this.directory, `Pulumi.${this.name}.yaml`);
  }

  get grantsFile(): string {
    return join(this.directory, `grants.${this.name}.json`);
  }

  /** Replaces the configuration, and encrypts the credentials in it. Secrets stay, unless others are given. */
  async configure(config: Config, secrets = this.secrets): Promise<void> {
    const project = parse(await readFile(join(this.directory, "Pulumi.yaml"), "utf8")) as { name: string };
    const qualified = Object.entries(config).map(
      ([key, value]) => [key.includes(":") ? key : `${project.name}:${key}`, value] as const,
    );
    const document = parseDocument(await readFile(this.file, "utf8"));
    document.set("config", document.createNode(Object.fromEntries(qualified), { aliasDuplicateObjects: false }));
    await writeFile(this.file, document.toString());
    for (const [[key = "", ...rest], value] of leavesOf(Object.fromEntries(qualified))) {
      const path = [key.replace(`${product}:`, ""), ...rest];
      if (value === undefined || !isCredential(path, value)) continue;
      const command = ["config", "set", "--secret", "--raw", "--path", `${product}:${formatPath(path)}`];
      succeeded(await this.pulumi(command, value as string));
    }
    this.secrets = {};
    for (const [path, value] of Object.entries(secrets)) await this.setSecret(path, value);
  }

  async setSecret(path: string, value: string): Promise<void> {
    succeeded(await this.pulumi(["config", "set", "--secret", "--path", path], value));
    this.secrets[path] = value;
  }

  async preview(...flags: string[]): Promise<Operation> {
    return succeeded(await this.attempt("preview", ...flags));
  }

  async up(...flags: string[]): Promise<Operation> {
    return succeeded(await this.attempt("up", ...flags));
  }

  async refresh(...flags: string[]): Promise<Operation> {
    return succeeded(await this.attempt("refresh", ...flags));
  }

  async destroy(...flags: string[]): Promise<Operation> {
    return succeeded(await this.attempt("destroy", ...flags));
  }

  /** Runs an operation that may fail. Pass `--skip-preview` to halve the time of one that changes things. */
  async attempt(verb: Verb, ...flags: string[]): Promise<Operation> {
    const log = join(this.directory, "events.jsonl");
    await rm(log, { force: true });
    const confirmation = verb === "preview" ? [] : ["--yes"];
    const pack = verb === "preview" || verb === "up" ? this.packFlags() : [];
    const result = await this.pulumi([verb, ...confirmation, ...pack, "--event-log", log, ...flags]);
    // What follows the last newline is empty, or was cut short by a kill.
    const lines = existsSync(log) ? (await readFile(log, "utf8")).split("\n").slice(0, -1) : [];
    const events = lines.map((line) => JSON.parse(line) as EngineEvent);
    const violations = events.flatMap((event) => event.policyEvent ?? []);
    return { ...result, events, changes: changesIn(events), violations };
  }

  async outputs<T = Record<string, unknown>>(): Promise<T> {
    return JSON.parse(succeeded(await this.pulumi(["stack", "output", "--json"])).stdout) as T;
  }

  /** The state, as `pulumi stack export` prints it. */
  async export(): Promise<string> {
    return succeeded(await this.pulumi(["stack", "export"])).stdout;
  }

  /** Runs any `pulumi` command on this stack, and leaves its exit code to the caller. */
  async pulumi(args: string[], input?: string): Promise<Result> {
    const [program, ...rest] = [...(this.options.prefix ?? []), "pulumi", "--non-interactive", "--color=never"];
    const child = spawn(program, [...rest, ...args], { cwd: this.directory, env: this.env, detached: true });
    const kill = () => {
      this.kill();
    };
    this.running = child;
    process.once("exit", kill);
    const result = { stdout: "", output: "" };
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      result.stdout += text;
      result.output += text;
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => (result.output += text));
    child.stdin.end(input);
    await once(child, "close").finally(() => process.off("exit", kill));
    return { ...result, code: child.exitCode };
  }

  /** Ends the running command as a cancelled CI job would: with no chance to clean up. */
  kill(): void {
    const { pid, exitCode, signalCode } = this.running ?? {};
    // By the id that setsid gave it, since each plugin leaves its process group.
    if (pid && exitCode === null && signalCode === null) execFileSync("pkill", ["-KILL", "-s", String(pid)]);
  }

  /** Forgets the stack. What it deployed stays. */
  async remove(): Promise<void> {
    this.kill();
    await rm(this.directory, { recursive: true, force: true });
  }

  private packFlags(): string[] {
    const { pack = join(checkout, "policies") } = this.options;
    if (pack === false) return [];
    return ["--policy-pack", pack, ...(existsSync(this.grantsFile) ? ["--policy-pack-config", this.grantsFile] : [])];
  }
}

export function succeeded<T extends Result>(result: T): T {
  assert.ok(result.code === 0, `pulumi exited with ${String(result.code)}:\n${result.output}`);
  return result;
}

function changesIn(events: EngineEvent[]): Operation["changes"] {
  // A refresh learns what a step is only when the step ends.
  const steps = events.flatMap((event) => (event.resourcePreEvent ?? event.resOutputsEvent)?.metadata ?? []);
  const changes = steps.filter(({ op }) => !["same", "read", "refresh"].includes(op));
  const distinct = new Map(changes.map((step) => [`${step.op} ${step.urn}`, step]));
  return [...distinct.values()].map(({ op, type, urn }) => ({ op, type, name: urn.slice(urn.lastIndexOf("::") + 2) }));
}
