import type { V1ObjectMeta, V1Pod, V1PodSpec } from "@kubernetes/client-node";
import type { Client } from "../kube/client";

interface Reference {
  secret: string;
  key: string;
}

/** When other people's Secrets were last written, as far as their metadata tells. No value is read. */
export interface Rotations {
  /** The Secrets that this identity may not ask about. */
  unchecked: string[];
  /** The Secrets in which a key that the pod read at its start has been written since. */
  since(pod: V1Pod): string[];
}

/** One request for each Secret that the pod templates refer to. */
export async function readRotations(client: Client, templates: (V1PodSpec | undefined)[]): Promise<Rotations> {
  const names = new Set(templates.flatMap(readAtStart).map(({ secret }) => secret));
  const secrets = new Map(
    await Promise.all([...names].map(async (name) => [name, await client.secretMetadata(name)] as const)),
  );
  return {
    unchecked: [...names].filter((name) => secrets.get(name) === "forbidden"),
    since({ metadata, spec }) {
      const rotated = readAtStart(spec).filter(({ secret, key }) => {
        const found = secrets.get(secret);
        return typeof found === "object" && lastWritten(found, key) > Number(metadata?.creationTimestamp);
      });
      return [...new Set(rotated.map(({ secret }) => secret))];
    },
  };
}

/** The stack's own Secrets are mounted whole, and are in the pod's hash. Ceph keys are followed live. */
function readAtStart(spec: V1PodSpec | undefined): Reference[] {
  return (spec?.volumes ?? [])
    .filter(({ name }) => name !== "ceph-keys")
    .flatMap(({ projected }) => projected?.sources ?? [])
    .flatMap(({ secret }) =>
      (secret?.items ?? []).flatMap(({ key, path }) =>
        path === "ceph.key" ? [] : { secret: secret?.name ?? "", key },
      ),
    );
}

/** The API server notes when each writer last changed any of its own fields, so another's label does not count. */
function lastWritten({ managedFields = [], creationTimestamp }: V1ObjectMeta, key: string): number {
  const writers = managedFields.filter(({ fieldsV1 }) => {
    const owned = fieldsV1 as Record<string, Record<string, object> | undefined> | undefined;
    return owned?.["f:data"]?.[`f:${key}`] ?? owned?.["f:stringData"]?.[`f:${key}`];
  });
  return Math.max(Number(creationTimestamp), ...writers.map(({ time }) => Number(time ?? 0)));
}
