import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { createInterface } from "node:readline";
import { CacheEntry } from "./cache";
import { requireProgram, run } from "./run";

const goModulesDirectory = resolve(__dirname, "../go");

// Optimising costs more build time than it saves in a test run, except in the standard library.
const compileFlags = ["-trimpath", "-buildvcs=false", "-gcflags=all=-N -l -dwarf=false", "-gcflags=std=-dwarf=false"];
const compileEnvironment = { CGO_ENABLED: "0", GOGC: "400" };

/** A module's own commands, and those that its go.mod names in `tool` lines. */
const commands = ["./...", "tool"];

/** A Go module under tools/go. `variables` are string variables for the linker to set, by their full names. */
export class GoModule {
  private readonly directory: string;
  private readonly linkFlags: string;
  private readonly entry: CacheEntry;

  constructor(folder: string, variables: Record<string, string> = {}) {
    this.directory = resolve(goModulesDirectory, folder);
    const assignments = Object.entries(variables).map(([name, value]) => `-X ${name}=${value}`);
    this.linkFlags = ["-ldflags=-s -w", ...assignments].join(" ");
    this.entry = new CacheEntry(basename(folder), [this.sources(), compileFlags, this.linkFlags]);
  }

  get built(): boolean {
    return this.entry.complete;
  }

  /** Returns the folder that holds the module's programs. */
  async build(): Promise<string> {
    return this.entry.ensure(async (output) => {
      const name = basename(this.directory);
      requireProgram("go", `to build ${name}`, "https://go.dev/doc/install");
      console.error(`${name}: fetching Go modules`);
      const stale = await this.go("list", "-deps", "-f", "{{if .Stale}}{{.ImportPath}}{{end}}", ...commands);
      await this.compile(output, name, new Set(stale.trim().split("\n")));
    });
  }

  /** Runs a `go` subcommand with the build's flags, so that it finds the build's packages in Go's cache. */
  async go(subcommand: string, ...args: string[]): Promise<string> {
    return run("go", [subcommand, ...compileFlags, ...args], this.processOptions());
  }

  private async compile(output: string, name: string, packages: Set<string>): Promise<void> {
    const args = ["build", "-v", ...compileFlags, this.linkFlags, "-o", `${output}/`, ...commands];
    const compiler = spawn("go", args, { ...this.processOptions(), stdio: ["ignore", "inherit", "pipe"] });
    const step = Math.max(100, Math.ceil(packages.size / 10));
    const messages: string[] = [];
    let compiled = 0;
    createInterface(compiler.stderr).on("line", (line) => {
      if (!packages.has(line)) messages.push(line);
      else if (++compiled % step === 0) console.error(`${name}: compiled ${compiled} of ${packages.size} packages`);
    });
    await once(compiler, "close");
    if (compiler.exitCode !== 0) throw new Error(`Building ${name} failed:\n${messages.join("\n")}`);
  }

  private processOptions(): { cwd: string; env: NodeJS.ProcessEnv } {
    return { cwd: this.directory, env: { ...process.env, ...compileEnvironment } };
  }

  private sources(): string[][] {
    return readdirSync(this.directory, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .sort()
      .map((file) => [relative(this.directory, file), readFileSync(file, "utf8")]);
  }
}

/** Builds a module under tools/go into the cache, and returns the folder that holds its programs. */
export async function goPrograms(moduleFolder: string, variables?: Record<string, string>): Promise<string> {
  return new GoModule(moduleFolder, variables).build();
}
