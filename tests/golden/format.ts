import { createHash } from "node:crypto";

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

/** The UUID that stands for the generated one of a Ceph entry. */
export function uuidOf(entry = "") {
  return `00000000-0000-4000-8000-${sha256(entry).slice(0, 12)}`;
}

/** Settings in which those UUIDs are given, so that every hash is known without an update. */
export function withUuids(settings: { ceph?: Record<string, object> }): object {
  const entries = Object.entries(settings.ceph ?? {});
  const ceph = Object.fromEntries(entries.map(([name, entry]) => [name, { uuid: uuidOf(name), ...entry }]));
  return entries.length > 0 ? { ...settings, ceph } : settings;
}

/** An object with a digest in place of each script, whose own file shows a change better. */
export function abridged(object: { metadata?: { name: string }; data?: Record<string, string> }): object {
  if (!object.metadata?.name.endsWith(".scripts")) return object;
  const digests = Object.entries(object.data ?? {}).map(([name, text]) => [
    name,
    `sha256:${sha256(text).slice(0, 16)}`,
  ]);
  return { ...object, data: Object.fromEntries(digests) };
}
