import type { V1ControllerRevision, V1DaemonSet, V1Pod } from "@kubernetes/client-node";
import { type Daemon, daemonOf } from "../daemon";
import type { Client } from "../kube/client";
import { nodeOf } from "../kube/pods";
import { labels } from "../labels";
import { readRotations, type Source } from "./rotation";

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
  rotated: Source[];
}

export interface Fleet {
  daemonSets: V1DaemonSet[];
  /** Those in which a change would go unseen. */
  uncheckedSources: Source[];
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
