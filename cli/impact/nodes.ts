// What becomes of one DaemonSet's pod on each node.
import { isDeepStrictEqual } from "node:util";
import type { V1DaemonSet, V1Node, V1Taint, V1Toleration } from "@kubernetes/client-node";
import type { Member } from "../../components/cluster/fleet";
import { selects } from "../../components/cluster/placement";
import { excuseOf } from "../../components/cluster/pods";
import { labels, product } from "../../components/shared/manifest";
import type { Live } from "./live";
import type { Change } from "./preview";

/** The names of the nodes. */
export interface Fates {
  restart: string[];
  start: string[];
  /** Kubernetes removes these pods at once, under no budget. */
  stop: string[];
  /** Outdated, and left running: the pool is rolled by hand, or the node is dead or cordoned. */
  wait: string[];
}

export function membersOf({ name }: Change, live: Live): Member[] {
  return live.members.filter(({ pod }) => pod.metadata?.ownerReferences?.[0]?.name === name);
}

export function fatesOf(daemonSet: Change<V1DaemonSet>, live: Live): Fates {
  const { action, after } = daemonSet;
  const members = new Map(membersOf(daemonSet, live).map((member) => [member.node, member]));
  const { manual } = live.settingsFor(after?.metadata?.labels?.[labels.pool]);
  const fates: Fates = { restart: [], start: [], stop: [], wait: [] };

  for (const node of live.nodes) {
    const name = node.metadata?.name ?? "";
    const member = members.get(name);
    const stays = member && action !== "replace" && runsOn(after, node, ["NoExecute"]);
    if (member && !stays) fates.stop.push(name);
    if (!stays && runsOn(after, node, ["NoExecute", "NoSchedule"])) fates.start.push(name);
    if (stays && isOutdated(member, daemonSet)) fates[manual || excuseOf(node) ? "wait" : "restart"].push(name);
  }
  return fates;
}

/** A pod that a stopped rollout never reached is current again once the change is reverted. */
function isOutdated({ outdated, rotated, pod }: Member, { before, after }: Change<V1DaemonSet>): boolean {
  if (isDeepStrictEqual(before?.spec?.template, after?.spec?.template)) return outdated;
  const [running, wanted] = [pod, after?.spec?.template].map((one) => one?.metadata?.annotations?.[`${product}/hash`]);
  return !outdated || running !== wanted || rotated.length > 0;
}

function runsOn(daemonSet: V1DaemonSet | undefined, node: V1Node, effects: string[]): boolean {
  if (!daemonSet || !selects(daemonSet, node)) return false;
  const tolerations = daemonSet.spec?.template.spec?.tolerations ?? [];
  return (node.spec?.taints ?? [])
    .filter((taint) => effects.includes(taint.effect) && !isToleratedByDaemons(taint))
    .every((taint) => tolerations.some((toleration) => tolerates(toleration, taint)));
}

/** Kubernetes adds tolerations for its own taints, except that no pod starts on a node that is not ready. */
function isToleratedByDaemons({ key, effect }: V1Taint): boolean {
  const [, reason] = /^node\.kubernetes\.io\/(.*)/.exec(key) ?? [];
  if (reason === "not-ready" || reason === "unreachable") return effect === "NoExecute";
  return reason !== undefined && /-pressure$|^unschedulable$|^network-unavailable$/.test(reason);
}

function tolerates({ key, operator, value = "", effect }: V1Toleration, taint: V1Taint): boolean {
  return (
    (!effect || effect === taint.effect) &&
    (!key || key === taint.key) &&
    (operator === "Exists" || value === (taint.value ?? ""))
  );
}
