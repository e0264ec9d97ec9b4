import type { V1Pod } from "@kubernetes/client-node";
import type { Client } from "../kube/client";
import { anyFailure, type Patience, until } from "../wait";
import type { Member } from "./fleet";
import type { Health } from "./health";
import type { Lease } from "./lease";
import type { LiveFleet } from "./live-fleet";
import type { SettingsFor } from "./schema";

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

/** A wait on one node. It outlasts an API server that is away, and when the rollout stops it fails with what it awaited. */
export async function waitFor<T extends object>(
  { signal, report }: Visitor,
  patience: Pick<Patience, "seconds" | "pause">,
  look: () => Promise<T | string>,
): Promise<T> {
  let awaited = "it was interrupted";
  const remember = (message: string): void => report((awaited = message));
  try {
    return await until({ ...patience, signal, report: remember, outlasts: anyFailure, quiet: true }, look);
  } catch (error) {
    throw error === signal.reason ? new Error(awaited) : error;
  }
}

/** The same for a `look` that needs no request, and so is also repeated at each change on the node. */
export function watchUntil<T extends object>(
  visitor: Visitor,
  { node, pool }: Member,
  look: () => Promise<T | string>,
  seconds = visitor.settingsFor(pool).timeoutSeconds,
): Promise<T> {
  return waitFor(visitor, { seconds, pause: () => visitor.fleet.changeOn(node, 1000) }, look);
}
