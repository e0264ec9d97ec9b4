// Copies the project to a new folder with its TypeScript compiled, for a preview on a machine that has compiled nothing yet.
// The copy has no sources, and the checkout gets no compiled file, so neither can run code that is older than its source.
// Run: node --require tsx/cjs tools/compile.ts FOLDER
import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { build } from "esbuild";
import { parseDocument } from "yaml";
import { runMain } from "./run-main";

const checkout = resolve(__dirname, "..");
const unneeded = [".git", "bench", "dist", "docs", "policies/dist", "tests", "tools"];

/** Copies all but the TypeScript files, and returns those. */
function copyTo(target: string): string[] {
  const sources: string[] = [];
  const filter = (path: string): boolean => {
    if (unneeded.includes(relative(checkout, path)) || basename(path) === "node_modules") return false;
    if (path.endsWith(".ts")) sources.push(path);
    return !path.endsWith(".ts");
  };
  cpSync(checkout, target, { recursive: true, dereference: true, filter });
  symlinkSync(join(checkout, "node_modules"), join(target, "node_modules"), "junction");
  return sources;
}

function pointAtJavaScript(projectFile: string): void {
  const project = parseDocument(readFileSync(projectFile, "utf8"));
  const main = relative(checkout, resolve(checkout, String(project.get("main"))));
  project.set("main", main.replace(/\.ts$/, ".js"));
  project.setIn(["runtime", "options", "typescript"], false);
  writeFileSync(projectFile, project.toString());
}

runMain(async () => {
  const [target] = process.argv.slice(2);
  if (!target) throw new Error("Name a new folder, outside the checkout, for the compiled copy.");
  if (existsSync(target)) throw new Error(`${target} exists, and may hold older code. Name a new folder.`);
  const entryPoints = copyTo(resolve(target));
  const twin = entryPoints.map((path) => path.replace(/\.ts$/, ".js")).find(existsSync);
  if (twin) throw new Error(`An update would run ${twin}, and this copy its TypeScript file. Delete one of them.`);
  await build({
    entryPoints,
    outbase: checkout,
    outdir: target,
    platform: "node",
    format: "cjs",
    sourcemap: true,
    sourcesContent: false,
  });
  // Last, so that a copy that failed has no program to run.
  pointAtJavaScript(join(target, "Pulumi.yaml"));
});
