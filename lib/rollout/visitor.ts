import type { V1Pod } from "@kubernetes/client-node";
import type { Client } from "../kube/client";
import type { Member } from "./fleet";
import type { Health } from "./health";
import type { Lease } from "./lease";
import type { LiveFleet } from "./live-fleet";
import type { SettingsFor } from "./schema";
import { within } from "./within";

/** What the work on one node has at hand. */
export interface Visitor {
  client: Client;
  fleet: LiveFleet;
  lease: Lease;
  settingsFor: SettingsFor;
  /** Fires when the rollout stops. */
  signal: AbortSignal;
  /** Why no pod may be deleted just now, if there is a reason. */
  hindrance: () => string | undefined;
  /** Asks a pod how it is, unless too many are being asked already. */
  ask: (pod: V1Pod) => Promise<Health> | undefined;
  report: (message: string) => void;
  warn: (message: string) => void;
  witness?: Witness;
}

/** Holds each restart against the node's guests. It is not asked about the waits between, in which guests may leave. */
export interface Witness {
  /** Just before a pod is deleted. */
  count(): Promise<void>;
  /** Fails if a guest of the last count is lost. */
  compare(): Promise<void>;
}

/** With an excuse, the rest of the node was passed over. */
export interface Outcome {
  excuse?: string;
  /** What the operator must do. With it the rollout fails, once it has done the other nodes. */
  fix?: string;
  /** The excuse is that the node did not finish its work in time. */
  isBusy?: boolean;
}

/** Repeats `attempt`, which should need no request, each second and at each change on the member's node. */
export function watchUntil<T extends object>(
  { fleet, settingsFor, signal, report }: Visitor,
  { node, pool }: Member,
  attempt: () => Promise<T | string>,
  seconds = settingsFor(pool).timeoutSeconds,
): Promise<T> {
  return within(seconds, report, attempt, { signal, pause: () => fleet.changeOn(node, 1000) });
}
