import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** Texts by path. Anything else is written as JSON, which is YAML too. */
export type Files = Record<string, string | Buffer | object>;

export function writeFiles(directory: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const path = join(directory, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" || content instanceof Buffer ? content : JSON.stringify(content));
  }
}

/** Runs `work` in a temporary folder that has these files, and the stock Pulumi.yaml unless they have their own. */
export async function inProject<T>(files: Files, work: (directory: string) => T | Promise<T>): Promise<T> {
  const [directory, before] = [mkdtempSync(join(tmpdir(), "project-")), process.cwd()];
  writeFiles(directory, { "Pulumi.yaml": "name: openstack-compute\n", ...files });
  process.chdir(directory);
  try {
    return await work(directory);
  } finally {
    process.chdir(before);
    rmSync(directory, { recursive: true });
  }
}

export function stackFileOf(settings: object): object {
  return {
    config: Object.fromEntries(Object.entries(settings).map(([key, one]) => [`openstack-compute:${key}`, one])),
  };
}
