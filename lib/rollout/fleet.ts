// The stack's pods, and which of them are outdated.
import type {
  V1ControllerRevision,
  V1DaemonSet,
  V1ObjectMeta,
  V1Pod,
  V1PodTemplateSpec,
} from "@kubernetes/client-node";
import { type Ask, type Daemon, daemonOf } from "../daemon";
import type { Client } from "../kube/client";
import { nodeOf } from "../kube/pods";
import { labels } from "../labels";
import { byName } from "../settings/text";

/** One daemon on one node. */
export interface Member {
  daemon: Daemon;
  /** The daemon's label. */
  app: string;
  pool: string | undefined;
  node: string;
  pod: V1Pod;
  /** Its DaemonSet has a newer template, or something that it read at its start has been written since. */
  outdated: boolean;
  /** The Secrets and ConfigMaps that were so written. */
  rotated: ConfigSource[];
}

export interface Fleet {
  daemonSets: V1DaemonSet[];
  /** Those in which a change would go unseen. */
  uncheckedSources: ConfigSource[];
  /** The pods of the whole fleet, or of one node. */
  members(node?: string): Promise<Member[]>;
  /** Those of these pods that belong to the DaemonSets. */
  membersAmong(pods: V1Pod[]): Member[];
}

const revisionLabel = "controller-revision-hash";

export const unsettled = "Kubernetes has not processed the DaemonSets; is its controller manager running?";

/** Reads the DaemonSets, all or those named, or gives nothing while their controller has yet to catch up with them. */
export async function readFleet(client: Client, daemons: Daemon[], names?: string[]): Promise<Fleet | undefined> {
  const daemonSets = (await client.daemonSets()).filter(
    ({ metadata }) => !metadata?.deletionTimestamp && (names?.includes(metadata?.name ?? "") ?? true),
  );
  if (!daemonSets.every(isSettled)) return undefined;
  const templates = daemonSets.flatMap(({ spec }) => spec?.template ?? []);
  const [revisions, rotations] = await Promise.all([client.revisions(), readRotations(client, daemons, templates)]);
  const latest = latestRevisions(revisions);
  const owners = new Set(daemonSets.map(({ metadata }) => metadata?.uid));

  const toMember = (pod: V1Pod): Member => {
    const rotated = rotations.since(pod);
    const daemon = daemonOf(daemons, pod.metadata?.labels?.[labels.app]);
    return {
      daemon,
      app: daemon.app,
      pool: pod.metadata?.labels?.[labels.pool],
      node: nodeOf(pod),
      pod,
      outdated: pod.metadata?.labels?.[revisionLabel] !== latest.get(ownerOf(pod)) || rotated.length > 0,
      rotated,
    };
  };
  const membersAmong = (pods: V1Pod[]): Member[] => pods.filter((pod) => owners.has(ownerOf(pod))).map(toMember);
  return {
    daemonSets,
    uncheckedSources: rotations.unchecked,
    members: async (node) => membersAmong(await client.pods(node)),
    membersAmong,
  };
}

export function daemonSetOf({ daemonSets }: Pick<Fleet, "daemonSets">, { pod }: Member): V1DaemonSet | undefined {
  return daemonSets.find(({ metadata }) => metadata?.uid === ownerOf(pod));
}

export function lackingPods({ status }: V1DaemonSet): boolean {
  return (status?.currentNumberScheduled ?? 0) < (status?.desiredNumberScheduled ?? 0);
}

function isSettled({ metadata, status }: V1DaemonSet): boolean {
  return status?.observedGeneration === metadata?.generation;
}

export function ownerOf({ metadata }: V1Pod | V1ControllerRevision): string | undefined {
  return metadata?.ownerReferences?.[0]?.uid;
}

/** By the uid of their DaemonSet. Going back to an earlier template gives its revision the highest number again. */
function latestRevisions(revisions: V1ControllerRevision[]): Map<string | undefined, string | undefined> {
  const oldestFirst = revisions.toSorted((a, b) => a.revision - b.revision);
  return new Map(oldestFirst.map((revision) => [ownerOf(revision), revision.metadata?.labels?.[revisionLabel]]));
}

/** A daemon's own container has its name. Unready is not enough to pass it over: it may be at work all the same. */
export function hasStarted({ app, pod }: Member): boolean {
  return pod.status?.containerStatuses?.some(({ name, started }) => name === app && started) ?? false;
}

export function askOf(client: Client, { app, pod }: Member): Ask {
  return (command) => client.exec(pod, app, command);
}

/** Someone else's object, from which pods read a key at their start. */
export interface ConfigSource {
  kind: "Secret" | "ConfigMap";
  name: string;
}

interface Reference extends ConfigSource {
  key: string;
}

/** When those were last written, as far as their metadata tells. No value is read. */
export interface Rotations {
  /** Those that this identity may not ask about. */
  unchecked: ConfigSource[];
  /** Those in which a key that the pod read at its start has been written since. */
  since(pod: V1Pod): ConfigSource[];
}

export function describeRotation({ kind, name }: ConfigSource): string {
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

const idOf = ({ kind, name }: ConfigSource): string => `${kind}/${name}`;

function distinct(sources: ConfigSource[]): ConfigSource[] {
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
