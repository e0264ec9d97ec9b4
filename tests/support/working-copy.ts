import { existsSync } from "node:fs";
import { cp, symlink } from "node:fs/promises";
import { join } from "node:path";
import { checkout } from "../../tools/scratch-project";
import { run } from "../../tools/toolchain/run";

/** Copies what a clone would hold if all were committed: no node_modules, and nothing that was built. */
export async function copyCheckout(target: string): Promise<void> {
  const listing = await run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: checkout });
  const files = listing.split("\0").filter((file) => file && existsSync(join(checkout, file)));
  for (const file of files) await cp(join(checkout, file), join(target, file));
}

/** Stands in for `npm install` in a copy. */
export function shareModules(copy: string): Promise<void> {
  return symlink(join(checkout, "node_modules"), join(copy, "node_modules"));
}
