// Waits for a node's pods to be healthy, and watches them until the rollout ends. A slow pod has until the timeout,
// and one that has failed no longer than need be.
import type { V1Pod } from "@kubernetes/client-node";
import { isGateway } from "../daemon";
import { hasLabels, selects } from "../kube/placement";
import { skipReasonOf } from "../kube/pods";
import { labels } from "../labels";
import { until } from "../wait";
import type { Member } from "./fleet";
import { containersOf, failedProbe, failureOf, type Health, healthOf, isHealthy } from "./health";
import type { LiveFleet } from "./live-fleet";
import { type NodeContext, type NodeResult, patienceOn } from "./node-context";
import type { NodeTask } from "./schedule";

const askEverySeconds = 5;
/** By then a pod that was there before the rollout has looked again at what the operator may just have mended. */
const secondLookSeconds = 90;

/** The daemons that must be ready after these are restarted: all of a hypervisor's, or keepalived. */
export function criticalMembersOf(fleet: LiveFleet, members: Member[]): Member[] {
  const critical = members.filter(({ daemon }) => daemon.critical);
  const [first] = critical;
  if (!first) return [];
  const others = fleet
    .membersAmong(fleet.podsOn(first.node))
    .filter((other) => other.daemon.critical && isGateway(other) === isGateway(first));
  const byApp = new Map([...critical, ...others].map((member) => [member.app, { ...member, outdated: false }]));
  return [...byApp.values()].sort((a, b) => a.daemon.restartOrder - b.daemon.restartOrder);
}

interface HealthWait {
  seconds?: number;
  /** Kubernetes' word is not enough: its last probe may be older than a change on the node. */
  probeAfresh?: boolean;
}

/** Waits for the member's daemon on its node. If the member is outdated, only its successor will do. */
export async function untilHealthy(
  context: NodeContext,
  member: Member,
  { seconds, probeAfresh }: HealthWait = {},
): Promise<NodeResult> {
  const { client, fleet } = context;
  const { app, node, outdated } = member;
  const isSuccessor = ({ pod }: Member): boolean => pod.metadata?.uid !== member.pod.metadata?.uid;
  const judge = podJudge(context, member.pod);
  const patience = patienceOn(context, member);

  const attempt = async (): Promise<(NodeResult & { failure?: string }) | string> => {
    const candidates = (await fleet.members(node)).filter((other) => other.app === app);
    const healthy = candidates.find((other) => (isSuccessor(other) || !outdated) && isHealthy(other));
    const doubt = healthy && probeAfresh ? await failedProbe(client, healthy) : undefined;
    if (healthy && !doubt) return {};

    const skipReason = skipReasonFor(fleet, member);
    if (skipReason) return { skipReason };
    if (doubt) return `${app} does not pass its readiness probe: ${doubt}`;
    const pod = (candidates.find(isSuccessor) ?? candidates[0])?.pod;
    if (!pod) return `no ${app} pod has been scheduled there`;
    if (outdated && !candidates.some(isSuccessor)) return `${pod.metadata?.name ?? app} is shutting down`;

    const { reason = fleet.warningAbout(pod) ?? "it is starting", hasFailed } = await judge(pod);
    const name = pod.metadata?.name ?? app;
    return hasFailed ? { failure: `${name} has failed: ${reason}` } : `${name} is not ready: ${reason}`;
  };
  const { skipReason, failure } = await until({ ...patience, seconds: seconds ?? patience.seconds }, attempt);
  if (failure) throw new Error(failure);
  return { skipReason };
}

function skipReasonFor(fleet: LiveFleet, { app, node }: Member): string | undefined {
  const found = fleet.node(node);
  if (!found || found.spec?.unschedulable) return skipReasonOf(found);
  // By any pool's DaemonSet of the daemon: a node that changes its pool is still waited for.
  const isWanted = fleet.daemonSets.some((one) => hasLabels(one, { [labels.app]: app }) && selects(one, found));
  if (!isWanted) return `no longer has the labels for ${app}`;
  // A node that dies under a pod or a kernel that it was just given may have died of it, and is not passed over.
  return fleet.isChanged(node) ? undefined : skipReasonOf(found);
}

/** Judges the pods of one wait. Kubernetes does not have a running container's words, so that is asked now and then. */
function podJudge(
  { fleet, ask }: NodeContext,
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

interface MonitorHooks {
  /** No node has yet settled with what this one got. */
  isFirst: boolean;
  /** It has been healthy for the settling time. This is said again after each recovery. */
  settled(): void;
  /** While a restarted node is unhealthy, no pod is deleted anywhere. */
  unhealthy(isUnhealthy: boolean): void;
  /** It has settled, and another operator is at work on it now. */
  isTaken(): Promise<boolean>;
}

/** A new pod that has been ready is not slow to start. This is enough for a probe that failed once to pass again. */
const relapseSeconds = 60;

/** Fails if the node stays unhealthy. Otherwise it ends with the rollout, or when the node is skipped. */
export async function monitorNode(
  context: NodeContext,
  { node, members }: NodeTask,
  hooks: MonitorHooks,
): Promise<NodeResult> {
  const { fleet, settingsFor, signal, report } = context;
  const critical = criticalMembersOf(fleet, members);
  const exporters = members.filter(({ daemon }) => !daemon.critical);
  const { settleSeconds: wanted, timeoutSeconds } = settingsFor(critical[0]?.pool);
  const isTrial = hooks.isFirst && exporters.some(({ outdated }) => outdated);
  const settleSeconds = critical.length > 0 || isTrial ? wanted : 0;

  // Once a new exporter has settled on one node, the others' start while their nodes settle, and so cost no time.
  const began = Date.now();
  for (const exporter of exporters) {
    const result = await untilHealthy(context, fleet.latest(exporter));
    if (result.skipReason) return result;
  }
  const watched = [...critical, ...exporters.map((exporter) => currentOf(fleet, exporter))];
  const podsOf = ({ app }: Member): Member[] => fleet.membersAmong(fleet.podsOn(node)).filter((one) => one.app === app);
  const firstUnhealthy = (): Member | undefined => watched.find((member) => !podsOf(member).some(isHealthy));

  let settlesAt: number | undefined = (isTrial ? Date.now() : began) + settleSeconds * 1000;
  let relapsed = new Set<string>();
  if (settleSeconds > 0) report(`ready; it must stay so for ${settleSeconds} s`);
  while (!signal.aborted) {
    const member = firstUnhealthy();
    if (!member) {
      if (settlesAt !== undefined && Date.now() >= settlesAt && !fleet.fault) {
        [settlesAt, relapsed] = [undefined, new Set()];
        hooks.settled();
      }
      await fleet.changeOn(node, settlesAt && (fleet.fault ? 1000 : settlesAt - Date.now()));
      continue;
    }

    hooks.unhealthy(true);
    if (await hooks.isTaken()) return { skipReason: "is another operator's now" };
    const pod = podsOf(member)[0]?.pod;
    const isSame = pod?.metadata?.uid === member.pod.metadata?.uid && !pod?.metadata?.deletionTimestamp;
    const seconds = pod && isSame && fleet.isNew(pod) ? Math.min(relapseSeconds, timeoutSeconds) : timeoutSeconds;
    const result = await untilHealthy(context, member, { seconds }).catch((error: unknown) => {
      throw new Error(`it was ready and then became unready: ${(error as Error).message}`, { cause: error });
    });
    if (result.skipReason) return result;
    if (relapsed.has(member.app))
      throw new Error(`${member.app} keeps turning unready: ${(pod && fleet.warningAbout(pod)) ?? "see its log"}`);
    relapsed.add(member.app);
    hooks.unhealthy(false);
    settlesAt = Date.now() + settleSeconds * 1000;
  }
  return {};
}

function currentOf(fleet: LiveFleet, member: Member): Member {
  const current = fleet.membersAmong(fleet.podsOn(member.node)).find((one) => one.app === member.app && isHealthy(one));
  return { ...(current ?? member), outdated: false };
}
