// npm's `prepare`: fills dist/ with all that the package ships there, and that a read-only checkout needs.
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { runMain } from "../run-main";
import { checkout } from "../scratch-project";
import { run } from "../toolchain/run";
import { bundle } from ".";

const dist = join(checkout, "dist");

async function bundleAll(): Promise<string[]> {
  // A Set's loop also visits what is added on the way.
  const entries = new Set(["./index.ts", "./components/index.ts", "./policies/index.ts", "./cli/main.ts"]);
  const copied: string[] = [];
  for (const entry of entries) {
    const { libraries, deferred } = await bundle(entry);
    copied.push(...libraries);
    for (const library of deferred) entries.add(library);
  }
  return [...new Set(copied)].sort();
}

async function noticeOf(library: string): Promise<string> {
  const manifest = await readFile(join(library, "package.json"), "utf8");
  const { name, version, license } = JSON.parse(manifest) as { name: string; version: string; license: string };
  const files = (await readdir(library)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts = await Promise.all(files.map((file) => readFile(join(library, file), "utf8")));
  return [`=== ${name} ${version} (${license})`, ...texts].join("\n\n");
}

async function writeBundles(): Promise<void> {
  const notices = await Promise.all((await bundleAll()).map(noticeOf));
  await writeFile(join(dist, "LICENSES.txt"), notices.join("\n\n"));
}

async function writeTypes(): Promise<void> {
  await run(process.execPath, [
    require.resolve("typescript/bin/tsc"),
    "--project",
    join(__dirname, "tsconfig.types.json"),
  ]);
}

runMain(async () => {
  // `npx computectl` in a checkout runs this too, and load.js has that covered.
  if (process.env.npm_command === "exec") return;
  await rm(dist, { recursive: true, force: true });
  await Promise.all([writeBundles(), writeTypes()]);
});
