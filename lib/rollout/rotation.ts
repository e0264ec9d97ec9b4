import type { V1ObjectMeta, V1Pod, V1PodTemplateSpec } from "@kubernetes/client-node";
import { type Daemon, daemonOf } from "../daemon";
import type { Client } from "../kube/client";
import { labels } from "../labels";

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
export async function readRotations(
  client: Client,
  daemons: Daemon[],
  templates: V1PodTemplateSpec[],
): Promise<Rotations> {
  const names = new Set(templates.flatMap((template) => readAtStart(daemons, template)).map(({ secret }) => secret));
  const secrets = new Map(
    await Promise.all([...names].map(async (name) => [name, await client.secretMetadata(name)] as const)),
  );
  return {
    unchecked: [...names].filter((name) => secrets.get(name) === "forbidden"),
    since(pod) {
      const rotated = readAtStart(daemons, pod).filter(({ secret, key }) => {
        const found = secrets.get(secret);
        return typeof found === "object" && lastWritten(found, key) > Number(pod.metadata?.creationTimestamp);
      });
      return [...new Set(rotated.map(({ secret }) => secret))];
    },
  };
}

/** The stack's own Secrets are mounted whole, with no items, and are in the pod's hash. */
function readAtStart(daemons: Daemon[], { metadata, spec }: V1Pod | V1PodTemplateSpec): Reference[] {
  const { followsLive = [] } = daemonOf(daemons, metadata?.labels?.[labels.app]);
  const files = (spec?.volumes ?? []).flatMap(({ name, projected }) =>
    (projected?.sources ?? []).flatMap(({ secret }) =>
      (secret?.items ?? [])
        .filter(({ path }) => !followsLive.includes(name) && !followsLive.includes(`${name}/${path}`))
        .map(({ key }) => ({ secret: secret?.name ?? "", key })),
    ),
  );
  const variables = (spec?.containers ?? []).flatMap(({ env = [] }) =>
    env.flatMap(({ valueFrom }) => valueFrom?.secretKeyRef ?? []),
  );
  return [...files, ...variables.map(({ name = "", key }) => ({ secret: name, key }))];
}

/** The API server notes when each writer last changed any of its own fields, so another's label does not count. */
function lastWritten({ managedFields = [], creationTimestamp }: V1ObjectMeta, key: string): number {
  const writers = managedFields.filter(({ fieldsV1 }) => {
    const owned = fieldsV1 as Record<string, Record<string, object> | undefined> | undefined;
    return owned?.["f:data"]?.[`f:${key}`] ?? owned?.["f:stringData"]?.[`f:${key}`];
  });
  return Math.max(Number(creationTimestamp), ...writers.map(({ time }) => Number(time ?? 0)));
}
