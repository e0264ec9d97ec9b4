import type { V1ControllerRevision, V1DaemonSet, V1Pod } from "@kubernetes/client-node";
import { type App, labels } from "../shared/manifest";
import type { Client } from "./client";
import { nodeOf } from "./pods";

/** One daemon on one node. */
export interface Member {
  app: App;
  pool: string | undefined;
  node: string;
  pod: V1Pod;
  outdated: boolean;
}

export interface Fleet {
  daemonSets: V1DaemonSet[];
  /** The pods of the whole fleet, or of one node. */
  members(node?: string): Promise<Member[]>;
}

const revisionLabel = "controller-revision-hash";

/** Reads the DaemonSets, or gives nothing while their controller has yet to catch up with the latest change. */
export async function readFleet(client: Client): Promise<Fleet | undefined> {
  const daemonSets = (await client.daemonSets()).filter(({ metadata }) => !metadata?.deletionTimestamp);
  if (!daemonSets.every(isSettled)) return undefined;
  const latest = latestRevisions(await client.revisions());
  const owners = new Set(daemonSets.map(({ metadata }) => metadata?.uid));

  const toMember = (pod: V1Pod): Member => ({
    app: pod.metadata?.labels?.[labels.app] as App,
    pool: pod.metadata?.labels?.[labels.pool],
    node: nodeOf(pod),
    pod,
    outdated: pod.metadata?.labels?.[revisionLabel] !== latest.get(ownerOf(pod)),
  });
  return {
    daemonSets,
    members: async (node) => (await client.pods(node)).filter((pod) => owners.has(ownerOf(pod))).map(toMember),
  };
}

function isSettled({ metadata, status }: V1DaemonSet): boolean {
  return status?.observedGeneration === metadata?.generation;
}

function ownerOf({ metadata }: V1Pod | V1ControllerRevision): string | undefined {
  return metadata?.ownerReferences?.[0]?.uid;
}

/** By the uid of their DaemonSet. Going back to an earlier template gives its revision the highest number again. */
function latestRevisions(revisions: V1ControllerRevision[]): Map<string | undefined, string | undefined> {
  const oldestFirst = revisions.toSorted((a, b) => a.revision - b.revision);
  return new Map(oldestFirst.map((revision) => [ownerOf(revision), revision.metadata?.labels?.[revisionLabel]]));
}
