import type { Awaited } from "../../lib/rollout/status";

export type Cause =
  | "node-not-ready"
  | "no-pod"
  | "pending"
  | "stopping"
  | "image-pull"
  | "waiting"
  | "cannot-start"
  | "crash-loop"
  | "unready"
  | "stale-readiness"
  | "certificate"
  | "old-qemu"
  | "address-unheld"
  | "address-doubled"
  | "not-checked";

type Words = [tool: "kubectl" | "computectl", verb: string, ...args: string[]];

export interface Problem<Next = Words> {
  cause: Cause;
  node?: string;
  daemon?: string;
  /** The same words for every node that has this problem. */
  summary: string;
  /** What the pod, the node or Kubernetes says. */
  evidence: string;
  next: Next;
  /** What a waiting pod waits for, if it says. */
  awaited?: Awaited;
}
