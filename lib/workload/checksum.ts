import { createHash, scryptSync } from "node:crypto";
import { type Late, whenKnown } from "../settings/late";
import { sortedEntries } from "../settings/text";
import { type Manifest, printable } from "./manifest";

/** A hash of a pod's spec and of the objects behind its mounts. It makes pods outdated when only their files change. */
export function checksum(spec: object, objects: Manifest[]): Late {
  const parts = objects.flatMap(({ metadata, data = {}, stringData = {} }) => [
    ...sortedEntries(data).flat(),
    ...sortedEntries(stringData).flatMap(([name, value]) => [
      name,
      whenKnown([value], ([secret = ""]) => disguise(secret, `${metadata.namespace ?? ""}/${name}`)),
    ]),
  ]);
  return whenKnown(parts, (known) => hashOf([spec, known]));
}

/** The same without secrets and UUIDs, so that it can be computed from a stack file alone. */
export function plainChecksum(spec: object, objects: Manifest[], uuidFiles?: RegExp): string {
  const files = objects.map(printable).flatMap(({ data, stringData }) => sortedEntries({ ...data, ...stringData }));
  return hashOf([spec, files.map(([name, text]) => (uuidFiles?.test(name) ? name : [name, text]))]);
}

function hashOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value, inKeyOrder)).digest("hex");
}

function inKeyOrder(_key: string, value: unknown): unknown {
  const isMap = typeof value === "object" && value !== null && !Array.isArray(value);
  return isMap ? Object.fromEntries(sortedEntries({ ...value })) : value;
}

const disguised = new Map<string, string>();

/** Anyone who can see a pod sees its hash, so a password enters it through a function that is slow to guess against. */
export function disguise(secret: string, salt: string): string {
  const key = `${salt}\n${secret}`;
  const result = disguised.get(key) ?? scryptSync(secret, salt, 32).toString("hex");
  disguised.set(key, result);
  return result;
}
