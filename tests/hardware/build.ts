// What the emulated node is made of.
import { cp, mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { kubernetesBinaries } from "../../tools/toolchain";
import { cached } from "../lab/build/cache";
import { debianSource, isolated } from "../lab/build/debian";
import { imageStore } from "../lab/build/image-store";
import { labFile } from "../lab/machine/paths";
import { run, words } from "../lab/machine/shell";

export function hardwareFile(path: string): string {
  return join(__dirname, "files", path);
}

const packages = words(`
  grub-pc-bin initramfs-tools systemd-sysv udev dbus kmod systemd-container apparmor
  mount iproute2 procps python3 openssh-server containerd runc containernetworking-plugins iptables
  open-iscsi multipath-tools qemu-system-x86`);

/** Debian 13 with a kernel, and the package of a newer one. It is the node's system, and also that of the host whose QEMU runs the node. */
export async function hardwareRoot(): Promise<string> {
  const hook = hardwareFile("add-kernels.sh");
  const options = [
    "--mode=root",
    "--variant=apt",
    `--include=${packages.join()}`,
    "--dpkgopt=force-unsafe-io",
    ...["doc", "locale", "man"].map((folder) => `--dpkgopt=path-exclude=/usr/share/${folder}/*`),
    "trixie",
  ];
  return cached("root-hardware", [options, await readFile(hook, "utf8")], async (folder) =>
    run([...isolated, "mmdebstrap", `--customize-hook=${hook}`, ...options, folder, await debianSource("trixie")]),
  );
}

/** A folder with the node's `disk`, and the SSH `key` that opens it. Pulling images under emulation would take an hour. */
export async function nodeDisk(): Promise<string> {
  const [root, kubernetes, store] = await Promise.all([hardwareRoot(), kubernetesBinaries(), imageStore()]);
  const overlays = [labFile("host"), hardwareFile("node")];
  const recipe = [root, kubernetes, store, await Promise.all(overlays.map(contentsOf))];
  return cached("hardware-disk", recipe, async (folder) => {
    const tree = join(folder, "tree");
    await run(["cp", "--archive", "--link", root, tree]);
    await mkdir(join(tree, "var/lib/containerd"), { recursive: true });
    await run(["cp", "--archive", "--link", `${store}/.`, join(tree, "var/lib/containerd")]);
    // The tree's files are links into the cache, so they are replaced and never written to.
    await run(["cp", "--recursive", "--remove-destination", ...overlays.map((overlay) => `${overlay}/.`), tree]);
    await cp(join(kubernetes, "kubelet"), join(tree, "usr/local/bin/kubelet"), { dereference: true });
    await run([...words("ssh-keygen -q -t ed25519 -f"), join(folder, "key"), "-N", ""]);
    await cp(join(folder, "key.pub"), join(tree, "root/.ssh/authorized_keys"));
    await run([...words("mkfs.ext4 -q -O ^has_journal -d"), tree, join(folder, "disk"), "16G"]);
    await rm(tree, { recursive: true });
  });
}

async function contentsOf(folder: string): Promise<string[][]> {
  const files = (await readdir(folder, { recursive: true, withFileTypes: true })).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name)).sort();
  return Promise.all(paths.map(async (path) => [path.slice(folder.length), await readFile(path, "utf8")]));
}
