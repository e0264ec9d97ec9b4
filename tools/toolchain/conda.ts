import { join } from "node:path";
import { CacheEntry } from "./cache";
import { requireProgram, run } from "./run";

/** Installs conda-forge packages into an environment of their own, and returns its `bin` folder. */
export async function condaEnvironment(name: string, packages: readonly string[]): Promise<string> {
  const prefix = await new CacheEntry(name, packages).ensure(async (directory) => {
    const list = packages.join(", ");
    requireProgram("micromamba", `to install ${list}`, "https://mamba.readthedocs.io");
    console.error(`Installing ${list} from conda-forge`);
    const channel = ["--override-channels", "--channel", "conda-forge"];
    await run("micromamba", ["create", "--yes", "--quiet", "--prefix", directory, ...channel, ...packages]);
  });
  return join(prefix, "bin");
}
