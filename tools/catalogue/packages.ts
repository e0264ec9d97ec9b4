import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Release } from "../../lib/settings/releases";
import { CacheEntry } from "../toolchain/cache";
import { condaEnvironment } from "../toolchain/conda";
import { requireProgram, run } from "../toolchain/run";

/** Each release's nova, and a day soon after it first came out: the libraries of that day stand in for its own. */
const novaPackages: Record<Release, { version: string; librariesOf: string }> = {
  "2025.1": { version: "31.3.1", librariesOf: "2025-04-15" },
  "2025.2": { version: "32.2.1", librariesOf: "2025-10-15" },
  "2026.1": { version: "33.0.2", librariesOf: "2026-04-15" },
  "2026.2": { version: "34.0.0", librariesOf: "2026-10-15" },
};

/** A Python interpreter that has a release of nova and its libraries. */
export async function novaPython(release: Release): Promise<string> {
  const { version, librariesOf } = novaPackages[release];
  const bin = await pythonTools();
  const environment = await new CacheEntry(`nova-${version}`, [bin, librariesOf]).ensure(async (directory) => {
    console.error(`Installing nova ${version}`);
    const python = await pythonEnvironment(directory);
    const dates = ["--exclude-newer", librariesOf, "--exclude-newer-package", "nova=false"];
    await pipInstall(python, [...dates, `nova[osprofiler]==${version}`]);
  });
  return join(environment, "bin/python");
}

/** A folder for PYTHONPATH that holds one version of nova and none of its libraries. */
export async function bareNova(version: string): Promise<string> {
  return new CacheEntry(`nova-${version}`, "bare").ensure(async (directory) => {
    await pipInstall(join(await pythonTools(), "python"), ["--no-deps", "--target", directory, `nova==${version}`]);
  });
}

function pythonTools(): Promise<string> {
  return condaEnvironment("uv", ["uv=0.12", "python=3.11"]);
}

/** Makes a virtual environment, and returns its Python. */
export async function pythonEnvironment(directory: string): Promise<string> {
  const bin = await pythonTools();
  await run(join(bin, "uv"), ["venv", "--python", join(bin, "python"), directory]);
  return join(directory, "bin/python");
}

export async function pipInstall(python: string, args: string[]): Promise<void> {
  await run(join(await pythonTools(), "uv"), ["pip", "install", "--python", python, ...args]);
}

/**
 * A folder with the files of this machine's Debian or Ubuntu packages, and of those that they need and the machine
 * lacks. Nothing is installed, so it starts no service and needs no root.
 */
export async function unpackedPackages(names: string[]): Promise<string> {
  return new CacheEntry("packages", names).ensure(async (root) => {
    requireProgram("apt-get", `to download ${names.join(", ")}`, "use Debian or Ubuntu, or a container of either");
    console.error(`Unpacking ${names.join(", ")}`);
    const state = join(root, "apt");
    for (const folder of ["lists", "archives"]) await mkdir(join(state, folder, "partial"), { recursive: true });
    const settings = [`Dir::State::Lists=${state}/lists`, `Dir::Cache=${state}`, "Debug::NoLocking=true"];
    const apt = ["--yes", ...settings.map((setting) => `--option=${setting}`)];
    await run("apt-get", [...apt, "update"]);
    await run("apt-get", [...apt, "install", "--download-only", "--reinstall", "--no-install-recommends", ...names]);
    for (const file of await readdir(join(state, "archives"))) {
      if (file.endsWith(".deb")) await run("dpkg-deb", ["--extract", join(state, "archives", file), root]);
    }
    await rm(state, { recursive: true });
  });
}
