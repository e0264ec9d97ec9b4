// The lab's container images, built from images/Containerfile. No public registry is needed: the bases are made here.
import { readFile, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Release } from "../../../lib/settings/releases";
import { checkout } from "../../../tools/scratch-project";
import { condaEnvironment } from "../../../tools/toolchain";
import { lab } from "../variant";
import { cached } from "./cache";
import { run } from "../machine/shell";
import { debianSource, isolated } from "./debian";
import { joinLayouts, type Source } from "./oci-layout";
import { pins } from "./openstack";
import { fileOf } from "./releases";

export const registry = "registry.lab.test:5000";

export const novaImage = (release: Release): string => `${registry}/nova:${release}`;

export const images = {
  pause: `${registry}/pause:1`,
  keepalived: `${registry}/keepalived:1`,
  exporter: `${registry}/exporter:1`,
  ovn: `${registry}/ovn:1`,
  nova: novaImage(lab.release),
  libvirt: `${registry}/libvirt:debian-13`,
  /** The layers of `libvirt` in another image. */
  otherLibvirt: `${registry}/libvirt:debian-13-other`,
  /** It shares no layer with `libvirt`, so removing it takes its QEMU's files away. */
  olderLibvirt: `${registry}/libvirt:debian-12`,
  /** From the Containerfile of 0.2.0. Its network cards' ROMs have 256 KiB. */
  releasedLibvirt: `${registry}/libvirt:released`,
  /** With ROMs as the default image has them. */
  ubuntuSizedLibvirt: `${registry}/libvirt:ubuntu-sized`,
};

export type ImageName = keyof typeof images;

const productFile = join(__dirname, "../../../images/Containerfile");
const labFile = join(__dirname, "../files/images/Containerfile");

/**
 * Builds a target into an OCI layout in a folder of the cache, which is also the context unless that is given. With
 * `layers`, each instruction's result is kept in that folder for the next build.
 */
async function buildah(
  folder: string,
  file: string,
  target: string,
  args: Record<string, string>,
  { context = folder, layers }: { context?: string; layers?: string } = {},
): Promise<void> {
  const storage = join(folder, "storage");
  await run([
    ...isolated,
    // buildah names a base after its path, so the path may hold nothing that a name cannot.
    ...["env", "--chdir", dirname(folder)],
    ...["buildah", "--root", layers ?? storage, "--runroot", join(storage, "run"), "--storage-driver", "overlay"],
    ...["build", "--isolation", "chroot", "--disable-compression", "--file", file, "--target", target],
    ...Object.entries(args).flatMap(([name, value]) => ["--build-arg", `${name}=${value}`]),
    // A machine may reach its package indexes through a proxy with a CA of its own.
    ...["--secret", `id=ca,src=${process.env.SSL_CERT_FILE ?? "/etc/ssl/certs/ca-certificates.crt"}`],
    ...(layers ? ["--layers"] : []),
    ...["--tag", `oci:${folder}:image`, context],
  ]);
  await rm(storage, { recursive: true });
}

/** A target's own instructions, so that a change to another one, or to a comment, does not build it again. */
async function instructions(file: string, target: string): Promise<string | undefined> {
  const stages = (await readFile(file, "utf8")).replace(/^(#.*)?\n/gm, "").split(/^FROM /m);
  return stages.find((stage) => stage.includes(` AS ${target}\n`));
}

/** What Debian's slim image is, as a name for FROM. */
export async function base(suite: string): Promise<string> {
  const options = [
    "--mode=root",
    "--variant=minbase",
    "--dpkgopt=force-unsafe-io",
    ...["doc", "locale", "man"].map((folder) => `--dpkgopt=path-exclude=/usr/share/${folder}/*`),
    "--essential-hook=mkdir -p $1/usr/share/man/man1",
    suite,
  ];
  const layout = await cached(`base-${suite}`, [options, await instructions(labFile, "base")], async (folder) => {
    const archive = join(folder, "root.tar");
    await run([...isolated, "mmdebstrap", ...options, archive, await debianSource(suite)]);
    await buildah(folder, labFile, "base", { BASE: "scratch" });
    await rm(archive);
  });
  return `oci:${basename(layout)}:image`;
}

export async function build(
  file: string,
  target: string,
  suite: string,
  args: Record<string, string> = {},
): Promise<string> {
  const from = await base(suite);
  const all = { BASE: from, LIBVIRT_BASE: from, ...args };
  return cached(`image-${target}-${suite}`, [await instructions(file, target), all], (folder) =>
    buildah(folder, file, target, all),
  );
}

export function novaLayout(release: Release): Promise<string> {
  return build(productFile, "nova", "bookworm", { RELEASE: release, PINS: pins(release).join(" ") });
}

/** What Node's image is, as a name for FROM. */
export async function nodeBase(): Promise<string> {
  const [BASE, bin] = await Promise.all([base("trixie"), condaEnvironment("node", ["nodejs=24"])]);
  const layout = await cached("base-node", [BASE, bin, await instructions(labFile, "node")], async (folder) => {
    await run(["cp", "--archive", dirname(bin), join(folder, "node")]);
    await buildah(folder, labFile, "node", { BASE });
    await rm(join(folder, "node"), { recursive: true });
  });
  return `oci:${basename(layout)}:image`;
}

/** It holds the checkout's code, so only its layers are cached. `folder` is a new one in the cache. */
export async function buildWatch(folder: string): Promise<void> {
  const WATCH_BASE = await nodeBase();
  const layers = await cached("watch-layers", WATCH_BASE, () => Promise.resolve());
  await buildah(folder, productFile, "watch", { WATCH_BASE }, { context: checkout, layers });
}

async function withOtherRoms(): Promise<Record<"released" | "ubuntuSized", string>> {
  const released = await build(await fileOf("0.2.0", "images/Containerfile"), "libvirt", "trixie");
  const BASE = `oci:${basename(released)}:image`;
  return { released, ubuntuSized: await build(labFile, "ubuntu-sized", "trixie", { BASE }) };
}

// The product gives inovex's exporter a socket's path, where Debian's exporter wants a URI.
const exporter = 'exec prometheus-libvirt-exporter "$1" "qemu+unix:///system?socket=$2" "${@:3}"';

/** A folder with every image as an OCI layout. The layers are not compressed, and the refs are NAME:TAG. */
export async function imageLayout(): Promise<string> {
  const [libvirt, olderLibvirt, nova, keepalived, standIns, others] = await Promise.all([
    build(productFile, "libvirt", "trixie"),
    build(productFile, "libvirt", "bookworm"),
    novaLayout(lab.release),
    build(productFile, "keepalived", "bookworm"),
    build(labFile, "stand-ins", "bookworm"),
    withOtherRoms(),
  ]);
  const sources: Record<ImageName, Source> = {
    pause: { layout: standIns, config: { Entrypoint: ["catatonit", "-P"] } },
    keepalived: { layout: keepalived },
    exporter: { layout: standIns, config: { Entrypoint: ["bash", "-c", exporter, "exporter"] } },
    ovn: { layout: standIns },
    nova: { layout: nova },
    libvirt: { layout: libvirt },
    otherLibvirt: { layout: libvirt, config: { Labels: { other: "true" } } },
    olderLibvirt: { layout: olderLibvirt },
    releasedLibvirt: { layout: others.released },
    ubuntuSizedLibvirt: { layout: others.ubuntuSized },
  };
  const refs = Object.entries(sources).map(([name, source]): [string, Source] => [
    images[name as ImageName].slice(registry.length + 1),
    source,
  ]);
  return cached("images", refs, (folder) => joinLayouts(folder, refs));
}
