// Container images, in the layout of `docker save`. There is no registry: nodes start with them in their store.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { cached } from "./cache";
import { labFile } from "../machine/paths";
import { debianRoot, openstackEnvironment, type RootName } from "./roots";
import { run } from "../machine/shell";

export const images = {
  pause: "lab.test/pause:1",
  keepalived: "lab.test/keepalived:1",
  exporter: "lab.test/exporter:1",
  nova: "lab.test/nova:1",
  libvirt: "lab.test/libvirt:1",
  /** The same programs in a layer of their own, so that removing this image takes its files away. */
  otherLibvirt: "lab.test/libvirt:2",
};

export type ImageName = keyof typeof images;

/** A folder with `layer.tar`, which holds what the arguments tell tar to pack, and its `digest`. */
function layer(name: string, contents: string[]): Promise<string> {
  return cached(`layer-${name}`, contents, async (folder) => {
    const archive = join(folder, "layer.tar");
    await run(["tar", "--create", "--numeric-owner", "--exclude=./dev/*", "--file", archive, ...contents]);
    const hash = createHash("sha256");
    await pipeline(createReadStream(archive), hash);
    await writeFile(join(folder, "digest"), `sha256:${hash.digest("hex")}`);
  });
}

async function rootLayer(name: RootName): Promise<string> {
  return layer(name, ["-C", await debianRoot(name), "."]);
}

async function openstackLayer(): Promise<string> {
  return layer("openstack", ["--transform=s,^\\.,./var/lib/openstack,S", "-C", await openstackEnvironment(), "."]);
}

async function otherLibvirtLayer(): Promise<string> {
  const root = await debianRoot("libvirt");
  return layer("other-libvirt", ["--transform=s,^etc/issue$,./etc/other-image,", "-C", root, ".", "etc/issue"]);
}

// The product gives inovex's exporter a socket's path, where Debian's exporter wants a URI.
const exporter = 'exec prometheus-libvirt-exporter "$1" "qemu+unix:///system?socket=$2" "${@:3}"';

const recipes: Record<ImageName, { layers: () => Promise<string>[]; entrypoint?: string[] }> = {
  pause: { layers: () => [rootLayer("small")], entrypoint: ["catatonit", "-P"] },
  keepalived: { layers: () => [rootLayer("small")] },
  exporter: { layers: () => [rootLayer("small")], entrypoint: ["bash", "-c", exporter, "exporter"] },
  nova: { layers: () => [rootLayer("nova"), openstackLayer()] },
  libvirt: { layers: () => [rootLayer("libvirt")] },
  otherLibvirt: { layers: () => [otherLibvirtLayer()] },
};

/** A folder that `tar --dereference` packs into an archive for `ctr images import`. */
export async function imageFolder(name: ImageName): Promise<string> {
  const layers = await Promise.all(recipes[name].layers());
  const digests = await Promise.all(layers.map((folder) => readFile(join(folder, "digest"), "utf8")));
  const config = {
    architecture: "amd64",
    os: "linux",
    rootfs: { type: "layers", diff_ids: digests },
    config: {
      Entrypoint: recipes[name].entrypoint,
      Env: ["PATH=/var/lib/openstack/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"],
    },
  };
  const manifest = [{ Config: "config.json", RepoTags: [images[name]], Layers: layers.map((_, i) => `${i}.tar`) }];
  return cached(`image-${name}`, [config, manifest, layers], async (folder) => {
    await writeFile(join(folder, "config.json"), JSON.stringify(config));
    await writeFile(join(folder, "manifest.json"), JSON.stringify(manifest));
    for (const [i, source] of layers.entries()) await symlink(join(source, "layer.tar"), join(folder, `${i}.tar`));
  });
}

/** containerd's folder with the images unpacked. Linking it into a node is far quicker than importing them there. */
export async function imageStore(): Promise<string> {
  const preloaded = ["pause", "keepalived", "exporter", "libvirt", "nova"] as const;
  const [root, ...folders] = await Promise.all([debianRoot("node"), ...preloaded.map(imageFolder)]);
  const script = labFile("fill-image-store.sh");
  return cached("image-store", [await readFile(script, "utf8"), root, folders], (store) =>
    run(["unshare", "--mount", "--pid", "--net", "--fork", "--kill-child", "bash", script, root, store, ...folders]),
  );
}

/** The disk of files/guest.S. */
export async function guestDisk(): Promise<Buffer> {
  const source = await readFile(labFile("guest.S"), "utf8");
  const built = await cached("guest", source, async (folder) => {
    const [object, disk] = [join(folder, "guest.o"), join(folder, "guest.img")];
    await run(["as", "-o", object], source);
    await run(["ld", "-Ttext", "0x7c00", "--oformat", "binary", "-o", disk, object]);
    await run(["truncate", "--size", "1M", disk]);
  });
  return readFile(join(built, "guest.img"));
}
