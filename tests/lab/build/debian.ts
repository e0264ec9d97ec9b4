import { run } from "../machine/shell";

/** Put before a build's command, so that no mount or daemon outlives it if it fails. */
export const isolated = ["unshare", "--mount", "--pid", "--uts", "--ipc", "--fork", "--kill-child", "--mount-proc"];

/** The line of sources.list for a release of Debian, on the mirror that this machine uses. */
export async function debianSource(suite: string): Promise<string> {
  const known = await run([
    "apt-get",
    "indextargets",
    "--no-release-info",
    "--format",
    "$(REPO_URI)",
    "Release: bookworm",
  ]);
  const [mirror] = known.split("\n");
  if (!mirror) throw new Error("The lab builds from the machine's Debian 12 mirror, but apt knows of none.");
  return `deb ${mirror} ${suite} main`;
}
