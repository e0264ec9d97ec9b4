import { existsSync } from "node:fs";
import { step } from "../machine/progress";
import { attempt, run } from "../machine/shell";

const debianPackages = [
  "mmdebstrap",
  "iproute2",
  "util-linux",
  "binutils",
  "python3",
  "tcpdump",
  "buildah",
  "syslinux",
  "mtools",
  "fdisk",
  "gcc",
  "libc6-dev",
  "dropbear-bin",
  "fence-agents",
  "ipmitool",
];

/** Refuses a machine that cannot hold the lab, and installs what the others lack. */
export async function prepareMachine(): Promise<void> {
  if (process.getuid?.() !== 0) throw new Error("The lab makes namespaces and cgroups: run it as root.");
  if (!existsSync("/sys/fs/cgroup/unified")) {
    throw new Error(
      "The lab has cgroup v1 and v2 nodes, so the machine must mount both: " +
        "boot it with systemd.unified_cgroup_hierarchy=0.",
    );
  }
  const states = await attempt(["dpkg-query", "--show", "--showformat=${db:Status-Status}\n", ...debianPackages]);
  if (states.code === 0 && /^(installed\n)+$/.test(states.stdout)) return;
  await step("install Debian packages", async () => {
    await run(["apt-get", "update"]);
    await run(["apt-get", "install", "--yes", "--no-install-recommends", ...debianPackages]);
  });
}
