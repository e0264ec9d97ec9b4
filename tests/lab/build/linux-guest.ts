// A disk that boots Debian's kernel and busybox: a FAT filesystem for syslinux, the ring of check-disk.c, and an
// archive with the SSH server.
import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { labFile } from "../machine/paths";
import { run } from "../machine/shell";
import { cached } from "./cache";

/** Where the guest writes on every disk, in blocks of 4 KiB. Block N is at N modulo `blocks`. */
export const ring = { offset: 20 * 2 ** 20, blocks: 256 };

/** Debian's packages, unpacked. */
function packages(): Promise<string> {
  const script = `cd "$0"
    kernel=$(apt-cache depends linux-image-cloud-amd64 | sed -n 's/.*Depends: //p')
    apt-get download busybox-static "$kernel"
    for package in *.deb; do dpkg-deb --extract "$package" . && rm "$package"; done`;
  return cached("guest-packages", script, (folder) => run(["bash", "-ec", script, folder]));
}

/** The path of the raw image. It needs 128 MiB of memory, and virtio disks and cards. */
export async function linuxGuestDisk(): Promise<string> {
  const sources = labFile("guest");
  const names = (await readdir(sources)).sort();
  const texts = await Promise.all(names.map((name) => readFile(join(sources, name), "utf8")));
  const args = [await packages(), String(ring.offset), String(ring.blocks)];
  const built = await cached("linux-guest", [texts, args], async (folder) => {
    await run(["bash", join(sources, "make-disk.sh"), folder, ...args]);
    await rm(join(folder, "root"), { recursive: true });
  });
  return join(built, "guest.img");
}
