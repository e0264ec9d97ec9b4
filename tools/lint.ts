// `npm run lint [CHECK…]`: the static checks of every language in the repository.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, extname, join } from "node:path";
import { runMain } from "./run-main";
import { checkout } from "./scratch-project";
import { condaEnvironment } from "./toolchain";
import { GoModule } from "./toolchain/go";
import { run } from "./toolchain/run";

const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: checkout })
  .toString()
  .split("\0")
  .filter((file) => file && existsSync(join(checkout, file)));

/** The files in a language: by their extension or, where they have none, by their first line. */
function filesIn(extension: string, shebang: RegExp): string[] {
  return files.filter((file) =>
    extname(file) ? extname(file) === extension : shebang.test(readFileSync(join(checkout, file), "utf8")),
  );
}

const shell = filesIn(".sh", /^#!.*\b(ba)?sh\b/);
const python = filesIn(".py", /^#!.*python/);
const goModules = files.filter((file) => file.endsWith("/go.mod")).map(dirname);

const condaLinters = ["shellcheck=0.11.0", "ruff=0.16.9", "mypy=2.3.0", "actionlint=1.7.12"];

function show(program: string, args: string[], env = process.env): void {
  execFileSync(program, args, { cwd: checkout, env, stdio: "inherit" });
}

function fromNpm(program: string, ...args: string[]): void {
  show(join(checkout, "node_modules/.bin", program), args);
}

async function fromConda(program: string, ...args: string[]): Promise<void> {
  const linters = await condaEnvironment("linters", condaLinters);
  // On PATH, so that actionlint finds shellcheck.
  show(program, args, { ...process.env, PATH: [linters, process.env.PATH].join(delimiter) });
}

const checks: Record<string, () => void | Promise<void>> = {
  prettier: () => fromNpm("prettier", "--check", "."),
  tsc: () => fromNpm("tsc"),
  eslint: () => fromNpm("eslint", "--max-warnings=0", "."),
  shellcheck: () => fromConda("shellcheck", ...shell),
  ruff: async () => {
    await fromConda("ruff", "check", ...python);
    await fromConda("ruff", "format", "--diff", ...python);
  },
  mypy: () => fromConda("mypy", ...python.filter((file) => !/^(tests|examples)\//.test(file))),
  actionlint: () => fromConda("actionlint"),
  go: async () => {
    const unformatted = await run("gofmt", ["-d", ...goModules], { cwd: checkout });
    if (unformatted) throw new Error(unformatted);
    const vet = `-vettool=${join(checkout, "tools/go/vet-ours.sh")}`;
    // A module may do no more than name another's programs.
    const withCode = goModules.filter((folder) =>
      files.some((file) => file.startsWith(`${folder}/`) && file.endsWith(".go")),
    );
    for (const folder of withCode) await new GoModule(join(checkout, folder)).go("vet", vet, "./...");
  },
};

runMain(async () => {
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(checks);
  const failed: string[] = [];
  for (const name of names) {
    const check = checks[name];
    if (!check) throw new Error(`There is no check "${name}". Choose from: ${Object.keys(checks).join(", ")}.`);
    console.log(`--- ${name}`);
    try {
      await check();
    } catch (error) {
      console.error(String(error));
      failed.push(name);
    }
  }
  if (failed.length > 0) throw new Error(`Failed: ${failed.join(", ")}`);
});
