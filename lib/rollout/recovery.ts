// Waiting for a pod to be healthy: to the timeout for one that is slow, and no longer than need be for one that has failed.
import type { V1Pod } from "@kubernetes/client-node";
import { isGateway } from "../daemon";
import { hasLabels, selects } from "../kube/placement";
import { excuseOf } from "../kube/pods";
import { labels } from "../labels";
import { isHealthy } from "./batches";
import type { Member } from "./fleet";
import { containersOf, failureOf, type Health, healthOf } from "./health";
import type { LiveFleet } from "./live-fleet";
import { failedProbe } from "./signals";
import { type Outcome, type Visitor, watchUntil } from "./visitor";

const askEverySeconds = 5;
/** By then a pod that was there before the rollout has looked again at what the operator may just have mended. */
const secondLookSeconds = 90;

/** The daemons that must be ready after these are restarted: all of a hypervisor's, or keepalived. */
export function kinOf(fleet: LiveFleet, members: Member[]): Member[] {
  const critical = members.filter(({ daemon }) => daemon.critical);
  const [first] = critical;
  if (!first) return [];
  const others = fleet
    .membersAmong(fleet.podsOn(first.node))
    .filter((other) => other.daemon.critical && isGateway(other) === isGateway(first));
  const byApp = new Map([...critical, ...others].map((member) => [member.app, { ...member, outdated: false }]));
  return [...byApp.values()].sort((a, b) => a.daemon.restartOrder - b.daemon.restartOrder);
}

export interface Wait {
  seconds?: number;
  /** Kubernetes' word is not enough: its last probe may be older than a change on the node. */
  probeAfresh?: boolean;
}

/** Waits for the member's daemon on its node. If the member is outdated, only its successor will do. */
export async function untilHealthy(
  visitor: Visitor,
  member: Member,
  { seconds, probeAfresh }: Wait = {},
): Promise<Outcome> {
  const { client, fleet } = visitor;
  const { app, node, outdated } = member;
  const isSuccessor = ({ pod }: Member): boolean => pod.metadata?.uid !== member.pod.metadata?.uid;
  const examine = examiner(visitor, member.pod);

  const attempt = async (): Promise<(Outcome & { failure?: string }) | string> => {
    const neighbours = await fleet.members(node);
    const candidates = neighbours.filter((other) => other.app === app);
    const healthy = candidates.find((other) => (isSuccessor(other) || !outdated) && isHealthy(other));
    const doubt = healthy && probeAfresh ? await failedProbe(client, healthy) : undefined;
    if (healthy && !doubt) return {};

    const excuse = excuseFor(fleet, member, neighbours);
    if (excuse) return { excuse };
    if (doubt) return `${app} does not pass its readiness probe: ${doubt}`;
    const pod = (candidates.find(isSuccessor) ?? candidates[0])?.pod;
    if (!pod) return `no ${app} pod has been scheduled there`;
    if (outdated && !candidates.some(isSuccessor)) return `${pod.metadata?.name ?? app} is shutting down`;

    const { reason = fleet.warningAbout(pod) ?? "it is starting", hasFailed } = await examine(pod);
    const name = pod.metadata?.name ?? app;
    return hasFailed ? { failure: `${name} has failed: ${reason}` } : `${name} is not ready: ${reason}`;
  };
  const { excuse, failure } = await watchUntil(visitor, member, attempt, seconds);
  if (failure) throw new Error(failure);
  return { excuse };
}

function excuseFor(fleet: LiveFleet, { app, node }: Member, neighbours: Member[]): string | undefined {
  const found = fleet.node(node);
  if (!found || found.spec?.unschedulable) return excuseOf(found);
  // By any pool's DaemonSet of the daemon: a node that changes its pool is still waited for.
  const isWanted = fleet.daemonSets.some((one) => hasLabels(one, { [labels.app]: app }) && selects(one, found));
  if (!isWanted) return `no longer has the labels for ${app}`;
  // A node that dies under a pod that it was just given may have died of it, so that one is not passed over.
  return neighbours.some(({ pod }) => fleet.isNew(pod)) ? undefined : excuseOf(found);
}

/** Judges the pods of one wait. Kubernetes does not have a running container's words, so that is asked now and then. */
function examiner(
  { fleet, ask }: Visitor,
  before: V1Pod,
): (pod: V1Pod) => Promise<{ reason?: string; hasFailed: boolean }> {
  const began = Date.now();
  let askedAt = began;
  let answer: { uid?: string; health: Health } | undefined;

  return async (pod) => {
    const { uid } = pod.metadata ?? {};
    const asking = Date.now() - askedAt >= askEverySeconds * 1000 ? ask(pod) : undefined;
    if (asking) {
      askedAt = Date.now();
      answer = await asking.then(
        (health) => ({ uid, health }),
        () => undefined,
      );
    }
    const seen = healthOf(pod);
    const { verdict, reason } = seen.verdict !== "failed" && answer && answer.uid === uid ? answer.health : seen;
    // What an older pod says may date from before the cause was mended. One that crashed shows it at its next start.
    const isRunning = containersOf(pod).every(({ state }) => state?.running ?? state?.terminated?.exitCode === 0);
    const isNews =
      fleet.isNew(pod) ||
      lastCrashOf(pod) > lastCrashOf(before) ||
      (isRunning && Date.now() - began > secondLookSeconds * 1000);
    return { reason, hasFailed: verdict === "failed" && isNews };
  };
}

function lastCrashOf(pod: V1Pod): number {
  return Math.max(0, ...containersOf(pod).map((container) => Number(failureOf(container)?.finishedAt ?? 0)));
}
