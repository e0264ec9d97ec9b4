import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { link, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";

interface Descriptor {
  mediaType: string;
  digest: string;
  size: number;
}

/** The only image of an OCI layout, and what to change in its config. */
export interface Source {
  layout: string;
  config?: { Entrypoint?: string[]; Labels?: Record<string, string> };
}

const blob = (layout: string, { digest }: Descriptor): string => join(layout, "blobs", ...digest.split(":"));

async function readJson<T>(path: string): Promise<T> {
  return JSON.parse(await readFile(path, "utf8")) as T;
}

async function writeBlob(layout: string, { mediaType }: Descriptor, content: object): Promise<Descriptor> {
  const bytes = Buffer.from(JSON.stringify(content));
  const digest = `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
  const descriptor = { mediaType, digest, size: bytes.length };
  await writeFile(blob(layout, descriptor), bytes);
  return descriptor;
}

async function addImage(target: string, { layout, config: changes }: Source): Promise<Descriptor> {
  const [image] = (await readJson<{ manifests: [Descriptor] }>(join(layout, "index.json"))).manifests;
  const manifest = await readJson<{ config: Descriptor; layers: Descriptor[] }>(blob(layout, image));
  for (const layer of manifest.layers) {
    if (!existsSync(blob(target, layer))) await link(blob(layout, layer), blob(target, layer));
  }
  const built = await readJson<{ config: object }>(blob(layout, manifest.config));
  const config = await writeBlob(target, manifest.config, { ...built, config: { ...built.config, ...changes } });
  return writeBlob(target, image, { ...manifest, config });
}

/** Makes one layout of several. It links the layers, where buildah would unpack and pack each again. */
export async function joinLayouts(target: string, sources: [ref: string, Source][]): Promise<void> {
  await mkdir(join(target, "blobs/sha256"), { recursive: true });
  const manifests = [];
  for (const [ref, source] of sources) {
    manifests.push({ ...(await addImage(target, source)), annotations: { "org.opencontainers.image.ref.name": ref } });
  }
  await writeFile(join(target, "index.json"), JSON.stringify({ schemaVersion: 2, manifests }));
  await writeFile(join(target, "oci-layout"), JSON.stringify({ imageLayoutVersion: "1.0.0" }));
}
