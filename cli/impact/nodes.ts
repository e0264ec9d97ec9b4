// What becomes of one DaemonSet's pod on each node.
import { isDeepStrictEqual } from "node:util";
import type { V1DaemonSet } from "@kubernetes/client-node";
import { runsOn } from "../../lib/kube/placement";
import { skipReasonOf } from "../../lib/kube/pods";
import { labels, product } from "../../lib/labels";
import type { Member } from "../../lib/rollout/fleet";
import type { Live } from "./live";
import type { Change } from "./preview";

/** The names of the nodes. */
export interface Fates {
  restart: string[];
  start: string[];
  /** Kubernetes removes these pods at once, under no budget. */
  stop: string[];
  /** Outdated, and left running: the pool is rolled by hand, or the node is dead, cordoned or tainted. */
  wait: string[];
}

export function membersOf({ name }: Change, live: Live): Member[] {
  return live.members.get(name) ?? [];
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
    const schedulable = runsOn(after, node, ["NoExecute", "NoSchedule"]);
    if (!stays && schedulable) fates.start.push(name);
    const passedOver = manual || !schedulable || skipReasonOf(node) !== undefined;
    if (stays && isOutdated(member, daemonSet)) fates[passedOver ? "wait" : "restart"].push(name);
  }
  return fates;
}

/** A pod that a stopped rollout never reached is current again once the change is reverted. */
function isOutdated({ outdated, rotated, pod }: Member, { before, after }: Change<V1DaemonSet>): boolean {
  if (isDeepStrictEqual(before?.spec?.template, after?.spec?.template)) return outdated;
  const [running, wanted] = [pod, after?.spec?.template].map((one) => one?.metadata?.annotations?.[`${product}/hash`]);
  return !outdated || running !== wanted || rotated.length > 0;
}
