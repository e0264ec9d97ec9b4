// The lab's images as the registry keeps them, and as containerd keeps them after a pull.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { labFile } from "../machine/paths";
import { run, words } from "../machine/shell";
import { cached } from "./cache";
import { imageLayout, images } from "./images";
import { debianRoot } from "./roots";

const preloaded = [images.pause, images.ovn, images.keepalived, images.exporter, images.libvirt, images.nova];

async function stores(): Promise<string> {
  const [root, layout] = await Promise.all([debianRoot("node"), imageLayout()]);
  const script = labFile("fill-registry.sh");
  const lists = [Object.values(images).join(" "), preloaded.join(" ")];
  return cached("image-stores", [await readFile(script, "utf8"), root, layout, lists], (folder) =>
    run([...words("unshare --mount --pid --net --fork --kill-child bash"), script, root, layout, folder, ...lists]),
  );
}

export async function registryStore(): Promise<string> {
  return join(await stores(), "registry");
}

/** containerd's folder with the usual images unpacked. Linking it into a node is far quicker than pulling them. */
export async function imageStore(): Promise<string> {
  return join(await stores(), "containerd");
}
