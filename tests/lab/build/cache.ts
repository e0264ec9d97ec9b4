import { mkdir } from "node:fs/promises";
import { CacheEntry } from "../../../tools/toolchain/cache";
import { step } from "../machine/progress";

const builds = new Map<string, Promise<string>>();

/** The folder that `build` fills, made once for each recipe however many callers want it at a time. */
export function cached(name: string, recipe: unknown, build: (folder: string) => Promise<unknown>): Promise<string> {
  const entry = new CacheEntry(`lab-${name}`, recipe);
  const result =
    builds.get(entry.directory) ??
    entry.ensure(async (folder) => {
      await mkdir(folder);
      await step(`build ${name}`, () => build(folder));
    });
  builds.set(entry.directory, result);
  return result;
}
