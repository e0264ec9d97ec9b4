import { join } from "node:path";
import { checkout } from "../../../tools/scratch-project";
import { run } from "../machine/shell";
import { cached } from "./cache";

/** Release 0.1.0. */
const commit = "9803fc2";

/** A checkout of the last release, from this repository's history, with its dependencies installed. */
export async function lastRelease(): Promise<string> {
  const folder = await cached("release", commit, async (target) => {
    await run(["git", "clone", "--quiet", "--no-checkout", checkout, join(target, "program")]);
    const options = { cwd: join(target, "program") };
    await run(["git", "checkout", "--quiet", commit], "", options);
    await run(["npm", "run", "setup"], "", options);
  });
  return join(folder, "program");
}
