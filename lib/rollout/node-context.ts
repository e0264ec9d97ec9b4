// What the work on one node has at hand, and when that node is skipped.
import type { V1Node, V1Pod } from "@kubernetes/client-node";
import { isGateway } from "../daemon";
import type { Client } from "../kube/client";
import { hasLabels, runsOn, selects } from "../kube/placement";
import { isReady, skipReasonOf } from "../kube/pods";
import { labels } from "../labels";
import { anyFailure, type Patience } from "../wait";
import { daemonSetOf, type Fleet, type Member } from "./fleet";
import type { Health } from "./health";
import type { Lease } from "./lease";
import type { LiveFleet } from "./live-fleet";
import type { SettingsFor } from "./schema";

export interface NodeContext {
  client: Client;
  fleet: LiveFleet;
  /** Its node is locked too. */
  lease: Lease;
  settingsFor: SettingsFor;
  /** Fires when the rollout stops, with an Error that says what the node was waiting for. */
  signal: AbortSignal;
  /** Why no pod may be deleted just now, if there is a reason. */
  blockedBy: () => string | undefined;
  /** Asks a pod how it is, unless too many are being asked already. */
  ask: (pod: V1Pod) => Promise<Health> | undefined;
  report: (message: string) => void;
  warn: (message: string) => void;
  guestCheck?: GuestCheck;
}

/** Checks that a restart lost no guest. It is not asked about the waits between, in which guests may leave. */
export interface GuestCheck {
  /** Just before a pod is deleted. */
  count(): Promise<void>;
  /** Fails if a guest of the last count is lost. */
  compare(): Promise<void>;
}

/** With a `skipReason`, the rest of the node was passed over. */
export interface NodeResult {
  skipReason?: string;
  /** What the operator must do. With it the rollout fails, once it has done the other nodes. */
  fix?: string;
  /** The reason is that the node did not finish its work in time. */
  isBusy?: boolean;
  /** Nothing was done, and it is to wait for a later turn. */
  isTooEarly?: boolean;
}

/** For a node on which the usual advice, to revert or to cordon, would not help. */
export class NodeFailure extends Error {
  constructor(
    message: string,
    readonly advice: string,
  ) {
    super(message);
  }
}

/** For `until` on a member's node. It outlasts an API server that is away, and looks again at each change on the node. */
export function patienceOn({ fleet, settingsFor, signal, report }: NodeContext, { node, pool }: Member): Patience {
  const pause = (): Promise<void> => fleet.changeOn(node, 1000);
  return { seconds: settingsFor(pool).timeoutSeconds, report, signal, outlasts: anyFailure, pause, quiet: true };
}

/** Why a pod is better left running, outdated as it is. */
export async function checkSkip(fleet: LiveFleet, member: Member): Promise<NodeResult> {
  const peers = await fleet.members(isGateway(member) ? undefined : member.node);
  return skipOf(member, fleet, { found: fleet.node(member.node), nodes: () => fleet.nodes(), peers });
}

interface SkipFacts {
  /** The pod's node. */
  found: V1Node | undefined;
  nodes: () => V1Node[];
  /** The pods among which its standby would be. */
  peers: Member[];
}

/** The same from what is already known. A large fleet always has a dead or cordoned node, so that needs no fix. */
export function skipOf(member: Member, fleet: Fleet, { found, nodes, peers }: SkipFacts): NodeResult {
  const { app, node } = member;
  const skipReason = skipReasonOf(found);
  if (skipReason || !found) {
    const own = fleet.daemonSets.filter((daemonSet) => hasLabels(daemonSet, { [labels.app]: app }));
    const reachesAny = nodes().some((other) => !skipReasonOf(other) && own.some((one) => selects(one, other)));
    return reachesAny
      ? { skipReason }
      : { skipReason, fix: `No node of ${app} can be reached: start or uncordon one.` };
  }
  const daemonSet = daemonSetOf(fleet, member);
  if (daemonSet && !selects(daemonSet, found)) return { skipReason: `no longer has the labels for this ${app} pod` };
  if (!runsOn(daemonSet, found, ["NoExecute", "NoSchedule"])) {
    const fix = "Remove the taint, add it to the tolerations, or cordon the node.";
    return { skipReason: `has a taint that would keep a new ${app} pod off it`, fix };
  }
  if (!isGateway(member)) return {};

  const gateways = peers.filter((other) => other.app === app);
  const working = gateways.filter((other) => isReady(other.pod)).map((other) => other.node);
  if (gateways.length < 2 || working.join() !== node) return {};
  const fix = `Bring a standby back, or delete pod ${member.pod.metadata?.name ?? ""} and so drop the addresses briefly.`;
  return { skipReason: "holds the virtual addresses, with no standby ready", fix };
}
