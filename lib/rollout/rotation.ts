import type { V1ObjectMeta, V1Pod, V1PodTemplateSpec } from "@kubernetes/client-node";
import { type Daemon, daemonOf } from "../daemon";
import type { Client } from "../kube/client";
import { labels } from "../labels";
import { byName } from "../settings/text";

/** Someone else's object, from which pods read a key at their start. */
export interface Source {
  kind: "Secret" | "ConfigMap";
  name: string;
}

interface Reference extends Source {
  key: string;
}

/** When those were last written, as far as their metadata tells. No value is read. */
export interface Rotations {
  /** Those that this identity may not ask about. */
  unchecked: Source[];
  /** Those in which a key that the pod read at its start has been written since. */
  since(pod: V1Pod): Source[];
}

export function describeRotation({ kind, name }: Source): string {
  return `${kind} ${name} was ${kind === "Secret" ? "rotated" : "changed"}`;
}

/** One request for each source that the pod templates refer to. */
export async function readRotations(
  client: Client,
  daemons: Daemon[],
  templates: V1PodTemplateSpec[],
): Promise<Rotations> {
  const sources = distinct(templates.flatMap((template) => readAtStart(daemons, template)));
  const metadata = new Map(
    await Promise.all(sources.map(async (one) => [idOf(one), await client.metadataOf(one.kind, one.name)] as const)),
  );
  return {
    unchecked: sources.filter((source) => metadata.get(idOf(source)) === "forbidden"),
    since(pod) {
      const rotated = readAtStart(daemons, pod).filter((reference) => {
        const found = metadata.get(idOf(reference));
        return typeof found === "object" && lastWritten(found, reference.key) > Number(pod.metadata?.creationTimestamp);
      });
      return distinct(rotated);
    },
  };
}

const idOf = ({ kind, name }: Source): string => `${kind}/${name}`;

function distinct(sources: Source[]): Source[] {
  const byId = new Map(sources.map(({ kind, name }) => [idOf({ kind, name }), { kind, name }]));
  return [...byId.values()].sort((a, b) => byName(idOf(a), idOf(b)));
}

/** The stack's own objects are mounted whole, with no items, and are in the pod's hash. */
function readAtStart(daemons: Daemon[], { metadata, spec }: V1Pod | V1PodTemplateSpec): Reference[] {
  const { followsLive = [] } = daemonOf(daemons, metadata?.labels?.[labels.app]);
  const files = (spec?.volumes ?? []).flatMap(({ name: volume, projected }) => {
    const sources = projected?.sources ?? [];
    // The cluster's CA comes with a token, and is read with it at each call.
    if (followsLive.includes(volume) || sources.some(({ serviceAccountToken }) => serviceAccountToken)) return [];
    return sources.flatMap(({ secret, configMap }) => {
      const { name = "", items = [] } = secret ?? configMap ?? {};
      return items
        .filter(({ path }) => !followsLive.includes(`${volume}/${path}`))
        .map(({ key }): Reference => ({ kind: secret ? "Secret" : "ConfigMap", name, key }));
    });
  });
  const variables = (spec?.containers ?? [])
    .flatMap(({ env = [] }) => env.flatMap(({ valueFrom }) => valueFrom ?? []))
    .flatMap(({ secretKeyRef, configMapKeyRef }): Reference[] => {
      const { name = "", key } = secretKeyRef ?? configMapKeyRef ?? {};
      return key ? [{ kind: secretKeyRef ? "Secret" : "ConfigMap", name, key }] : [];
    });
  return [...files, ...variables];
}

/** The API server notes when each writer last changed any of its own fields, so another's label does not count. */
function lastWritten({ managedFields = [], creationTimestamp }: V1ObjectMeta, key: string): number {
  const writers = managedFields.filter(({ fieldsV1 }) => {
    const owned = fieldsV1 as Record<string, Record<string, object> | undefined> | undefined;
    return ["f:data", "f:stringData", "f:binaryData"].some((field) => owned?.[field]?.[`f:${key}`]);
  });
  return Math.max(Number(creationTimestamp), ...writers.map(({ time }) => Number(time ?? 0)));
}
