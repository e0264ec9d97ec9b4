import { mkdir, mkdtemp, readdir } from "node:fs/promises";
import { join } from "node:path";
import { run } from "../../tools/toolchain/run";
import { copyCheckout, shareModules } from "./working-copy";

export const npmEnvironment = { npm_config_prefer_offline: "true", npm_config_audit: "false" };

export function npm(cwd: string, ...args: string[]): Promise<string> {
  return run("npm", args, { cwd, env: { ...process.env, ...npmEnvironment } });
}

/** The file that `npm pack` makes of a folder, somewhere below `home`. */
export async function tarballOf(folder: string, home: string): Promise<string> {
  const destination = await mkdtemp(join(home, "tarball-"));
  await npm(folder, "pack", "--pack-destination", destination);
  return join(destination, ...(await readdir(destination)));
}

/** The npm package. It is built in a copy, so that the checkout stays as it is. */
export async function buildPackage(home: string): Promise<string> {
  const copy = await mkdtemp(join(home, "checkout-"));
  await copyCheckout(copy);
  await shareModules(copy);
  return tarballOf(copy, home);
}

export async function unpack(tarball: string, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  await run("tar", ["--extract", "--gzip", "--strip-components=1", "--file", tarball], { cwd: folder });
}
