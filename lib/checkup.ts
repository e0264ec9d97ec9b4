// How a part tells the doctor what can be wrong with its daemon, beyond a pod that is not ready.
import type { Daemon } from "./daemon";

/** A command for the operator. The doctor adds the cluster to kubectl's, and the stack to computectl's. */
export type Words = [tool: "kubectl" | "computectl" | "openstack" | "nova-manage", verb: string, ...args: string[]];

export interface Finding<Next = Words> {
  /** For programs. docs/operations.md lists them all. */
  cause: string;
  node?: string;
  /** The same words for every node that has this problem. */
  summary: string;
  /** What the pod, the node or Kubernetes says. */
  evidence: string;
  next: Next;
  /** Nothing is broken: this many guests are behind, as they may be for weeks after an update. It fails no run of the doctor. */
  notice?: { guests: number };
  /** What it waits for. It is left out as a symptom if `kind` is the node's daemon in trouble, or another cause there. */
  awaited?: { kind: string; name: string };
}

/** A pod does not know a question, or answers it in another form. Another release made the pod. */
export class NotUnderstood extends Error {}

/** What the doctor shows of a node, besides its daemons' states. */
export interface Facts {
  /** The node's name in nova. */
  host?: string;
  certificateExpires?: string;
  guests?: number;
  addresses?: string[];
}

/** One daemon on a node that runs it, or should. */
export interface Patient {
  node: string;
  nodeIsReady: boolean;
  pool?: string;
  /** Its pod's name, or "" without one. */
  pod: string;
  isReady: boolean;
  /** Whether the container can be asked. */
  runs: (container: string) => boolean;
  ask: (container: string, command: string[]) => Promise<string>;
}

export interface Examined {
  facts?: Facts;
  findings?: Finding[];
}

/** Made for one run of the doctor. It remembers of each patient what `compare` needs, and no more: there may be thousands. */
export interface Checkup {
  daemon: Daemon;
  examine(patient: Patient): Promise<Examined>;
  /** What shows only across nodes, after all were examined. `nodes` are all of the cluster's. */
  compare(nodes: string[]): Finding[] | Promise<Finding[]>;
}

/** libvirt and nova each follow the Ceph keys, and say this in the same words. */
export function doubtedKey(evidence: string): Finding {
  const summary = "a new Ceph key is not in use, because Ceph has not accepted it";
  return { cause: "ceph-key", summary, evidence, next: ["kubectl", "get", "secrets"] };
}
