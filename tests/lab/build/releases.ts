import { join } from "node:path";
import { checkout } from "../../../tools/scratch-project";
import { run } from "../machine/shell";
import { cached } from "./cache";

const commits = { "0.1.0": "9803fc2", "0.2.0": "93dab7a" };

/** A checkout of a release, from this repository's history, with its dependencies installed. */
export async function checkoutOf(release: keyof typeof commits): Promise<string> {
  const commit = commits[release];
  const folder = await cached("release", commit, async (target) => {
    await run(["git", "clone", "--quiet", "--no-checkout", checkout, join(target, "program")]);
    const options = { cwd: join(target, "program") };
    await run(["git", "checkout", "--quiet", commit], "", options);
    await run(["npm", "run", "setup"], "", options);
  });
  return join(folder, "program");
}
