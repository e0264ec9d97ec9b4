import { createHash } from "node:crypto";
import type { types } from "@pulumi/kubernetes";
import { type ConfigMapRef, type Credential, isLate, type SecretRef } from "../settings/credentials";
import type { Late } from "../settings/late";
import type { Site } from "../settings/site";
import { sortedEntries } from "../settings/text";
import { type Manifest, metadata } from "./manifest";

/** A mount carries its volume and the objects behind it, so a pod cannot declare a volume that nothing uses. */
export interface Mount {
  volume: types.input.core.v1.Volume & { name: string };
  mountPath: string;
  /** The one file of the volume that is mounted. */
  subPath?: string;
  readOnly?: boolean;
  mountPropagation?: "HostToContainer" | "Bidirectional";
  objects?: Manifest[];
}

/** A directory of the node, at the same path in the container. */
export function hostDirectory(path: string, options: Pick<Mount, "readOnly" | "mountPropagation"> = {}): Mount {
  const name = volumeNameOf(path);
  return { volume: { name, hostPath: { path, type: "DirectoryOrCreate" } }, mountPath: path, ...options };
}

/** One of our directories in /etc. Containers, and so guests that migrate, find it there wherever the node keeps it. */
export function etcDirectory(path: string, { readOnlyEtc }: Site["nodes"], options?: Pick<Mount, "readOnly">): Mount {
  return { ...hostDirectory(readOnlyEtc ? `/var${path}` : path, options), mountPath: path };
}

/** A path that cannot be spelt as a volume's name is told from its like by a digest. */
function volumeNameOf(path: string): string {
  const name = `host${path.replace(/[^a-z0-9]+/gi, "-")}`;
  if (/^[a-z0-9-]{1,62}[a-z0-9]$/.test(name)) return name;
  return `${name.toLowerCase().slice(0, 54)}-${createHash("sha256").update(path).digest("hex").slice(0, 8)}`;
}

/** Scratch space that never reaches a disk. */
export function memory(name: string, mountPath: string): Mount {
  return { volume: { name, emptyDir: { medium: "Memory" } }, mountPath };
}

/** Pods get no token by default. Only a container that calls the API mounts this. */
export const apiToken: Mount = {
  mountPath: "/token",
  readOnly: true,
  volume: {
    name: "token",
    projected: {
      sources: [
        { serviceAccountToken: { path: "token" } },
        { configMap: { name: "kube-root-ca.crt", items: [{ key: "ca.crt", path: "ca.crt" }] } },
      ],
    },
  },
};

/** File names, each with its text or with a reference to it. */
export type Files = Record<string, Late | ConfigMapRef | SecretRef>;

export interface Owner {
  name: string;
  namespace: string;
}

export function configMap({ name, namespace }: Owner, data: Record<string, Late>): Manifest {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: metadata(name, namespace), data };
}

/** The scripts and config files that a new pod copies. Text goes into a ConfigMap named after `owner`. */
export function incomingFiles(owner: Owner, scripts: Manifest, files: Files): Mount {
  const objects = [scripts, configMap(owner, textsOf(files))];
  const sources = [...objects.map(({ metadata }) => ({ configMap: { name: metadata.name } })), ...referencesOf(files)];
  return { volume: { name: "incoming", projected: { sources } }, mountPath: "/incoming", readOnly: true, objects };
}

/** Config files that a pod reads where they are. Text goes into a ConfigMap named after `owner`. */
export function configFiles(owner: Owner, files: Files): Mount {
  const sources = [{ configMap: { name: owner.name } }, ...referencesOf(files)];
  const objects = [configMap(owner, textsOf(files))];
  return { volume: { name: "config", projected: { sources } }, mountPath: "/config", readOnly: true, objects };
}

/**
 * Credentials as live files in /`directory`. Values go into a Secret named after `owner`. References are optional to
 * the kubelet, so that the pod starts and says which setting is at fault.
 */
export function credentialFiles(owner: Owner, directory: string, files: Record<string, Credential>): Mount[] {
  const stringData = textsOf(files);
  // A dot cannot be part of a pool's name, so this name cannot be another pool's.
  const name = `${owner.name}.${directory}`;
  const secret = { apiVersion: "v1", kind: "Secret", metadata: metadata(name, owner.namespace), stringData };
  const objects = Object.keys(stringData).length > 0 ? [secret] : [];
  const sources = [...objects.map(() => ({ secret: { name } })), ...referencesOf(files, true)];
  const volume = { name: directory, projected: { sources, defaultMode: 0o400 } };
  return sources.length > 0 ? [{ volume, mountPath: `/${directory}`, readOnly: true, objects }] : [];
}

function textsOf(files: Files): Record<string, Late> {
  return Object.fromEntries(sortedEntries(files).flatMap(([name, file]) => (isLate(file) ? [[name, file]] : [])));
}

function referencesOf(files: Files, optional?: true): types.input.core.v1.VolumeProjection[] {
  return sortedEntries(files).flatMap(([path, file]) => {
    if (isLate(file)) return [];
    const items = [{ key: file.key, path }];
    return "secret" in file
      ? { secret: { name: file.secret, items, optional } }
      : { configMap: { name: file.configMap, items } };
  });
}
