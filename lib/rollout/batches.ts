// Which nodes the rollout visits, and in which order.
import { isGateway } from "../daemon";
import { groups } from "../groups";
import { byName } from "../settings/text";
import type { Member } from "./fleet";
import { healthOf } from "./health";

/** The daemons to restart or to wait for on one node, in order. */
export interface Visit {
  node: string;
  members: Member[];
  /** It restarts or drains something. Any other visit only waits, and needs no part of the budget. */
  disturbs: boolean;
}

/** Visits that may overlap. A stage begins when all nodes of the one before have settled. */
export type Stage = Visit[];

export interface Circumstances {
  disturbs: (member: Member) => boolean;
  /** The nodes that hold a virtual address. */
  holders: Set<string>;
  zoneOf: (node: string) => string;
}

/** Ready is not enough: it may be between two crashes. */
export const isHealthy = ({ pod }: Member): boolean => healthOf(pod).verdict === "ready";

const isInTrouble = (member: Member): boolean => !isHealthy(member);

/** The rollout restarts it, or waits for it. */
export const isDue = (member: Member): boolean => member.outdated || isInTrouble(member);

/**
 * Whatever holds virtual addresses goes first, because hypervisors may reach their control plane through them. The
 * holders go last, so that an address moves once.
 */
export function stagesOf(pending: Member[], { disturbs, holders, zoneOf }: Circumstances): Stage[] {
  const holdsLast = ({ node, disturbs }: Visit): string => (disturbs ? `${Number(holders.has(node))}` : "");
  const byRankAndZone = (visit: Visit): string => (visit.disturbs ? `${rank(visit)} ${zoneOf(visit.node)}` : "");
  return [
    ...inStages(visitsTo(pending.filter(isGateway), disturbs), holdsLast),
    ...inStages(
      visitsTo(
        pending.filter((member) => !isGateway(member)),
        disturbs,
      ),
      byRankAndZone,
    ),
  ];
}

/**
 * Nodes that are in trouble come first, and first of all those that an earlier run may have broken. So this run mends
 * them or stops there. Then come those that it left half done.
 */
function rank({ members }: Visit): number {
  if (members.some((member) => !member.outdated && isInTrouble(member))) return 1;
  if (members.some(isInTrouble)) return 2;
  return members.some(({ outdated, daemon }) => daemon.critical && !outdated) ? 3 : 4;
}

function visitsTo(members: Member[], disturbs: Circumstances["disturbs"]): Visit[] {
  const inOrder = members.toSorted((a, b) => a.daemon.restartOrder - b.daemon.restartOrder);
  return groups(inOrder, ({ node }) => node)
    .map((own) => ({ node: own[0].node, members: own, disturbs: own.some(disturbs) }))
    .sort((a, b) => rank(a) - rank(b) || byName(a.node, b.node));
}

/** By the order of their keys. The visits that only wait have the empty one. */
function inStages(visits: Visit[], keyOf: (visit: Visit) => string): Stage[] {
  return groups(visits, keyOf).sort(([a], [b]) => byName(keyOf(a), keyOf(b)));
}
