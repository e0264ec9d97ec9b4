// The lab's own subtree in each cgroup hierarchy, with one branch for each host.
// It is how every process is found again after a crash, and what keeps pods from the machine's disks and KVM.
import { existsSync, readFileSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { waitFor } from "../../support/wait";
import { stateDirectory } from "./paths";
import { attempt, type Command, run } from "./shell";

const subtreeName = "openstack-compute-lab";
const record = join(stateDirectory, "cgroups");

/** The folders of one host, or of the whole lab. */
export function cgroupsOf(branch = ""): string[] {
  const recorded = existsSync(record) ? readFileSync(record, "utf8").split("\n") : [];
  return recorded.map((subtree) => join(subtree, branch));
}

/** The subtrees hang below the caller's cgroups, so the caller's limits hold for the lab. */
export async function createCgroups(): Promise<void> {
  const memberships = (await readFile("/proc/self/cgroup", "utf8")).trim().split("\n");
  const hierarchies = memberships.map((line) => {
    const [, controllers = "", path = ""] = line.split(":");
    const name = controllers.replace("name=", "") || "unified";
    return { name, subtree: join("/sys/fs/cgroup", name, path, subtreeName) };
  });
  await writeFile(record, hierarchies.map(({ subtree }) => subtree).join("\n"));

  for (const { name, subtree } of hierarchies) {
    await mkdir(subtree);
    if (name === "cpuset") {
      for (const file of ["cpuset.cpus", "cpuset.mems"]) {
        await writeFile(join(subtree, file), await readFile(join(subtree, "..", file)));
      }
      await writeFile(join(subtree, "cgroup.clone_children"), "1");
    }
    // On a busy machine, five hosts would otherwise share the processor time of one process.
    if (name === "cpu") await writeFile(join(subtree, "cpu.shares"), String(8 * 1024));
    if (name === "devices") {
      // Block devices and /dev/kvm. Denying mknod too would break runc.
      for (const rule of ["b *:* rw", "c 10:232 rw"]) await writeFile(join(subtree, "devices.deny"), rule);
    }
  }
}

/** Wraps a command so that it, and all that it starts, runs in a host's cgroups. */
export function inCgroups(host: string, command: Command): Command {
  const enter = 'until [ "$1" = -- ]; do mkdir -p "$1"; echo $$ >"$1/cgroup.procs"; shift; done; shift; exec "$@"';
  return ["sh", "-ec", enter, "sh", ...cgroupsOf(host), "--", ...command];
}

export function isInCgroups(host: string, pid: string): boolean {
  const file = `/proc/${pid}/cgroup`;
  return existsSync(file) && readFileSync(file, "utf8").includes(`/${subtreeName}/${host}`);
}

/** Kills every process of one host, or of the whole lab, and removes the cgroups. */
export async function removeCgroups(host?: string): Promise<void> {
  await waitFor(
    "the lab's processes to end",
    async () => {
      const left = cgroupsOf(host).filter((folder) => existsSync(folder));
      if (left.length === 0) return true;
      const listed = await attempt(["find", ...left, "-name", "cgroup.procs", "-exec", "cat", "{}", "+"]);
      const pids = new Set(listed.stdout.match(/\d+/g));
      if (pids.size > 0) await attempt(["sh", "-c", 'kill -KILL "$@"', "sh", ...pids]);
      await run(["find", ...left, "-depth", "-type", "d", "-delete"]);
      return true;
    },
    120,
  );
}
