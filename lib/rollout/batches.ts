// Which nodes the rollout visits, in which order, and how many together.
import { groups } from "../groups";
import { isReady } from "../kube/pods";
import { byName } from "../settings/text";
import type { Member } from "./fleet";
import type { SettingsFor } from "./schema";

/** The daemons to restart or to wait for on one node, in order. */
export interface Visit {
  node: string;
  members: Member[];
}

const isInTrouble = (member: Member): boolean => member.daemon.awaited && !isReady(member.pod);

/** The rollout restarts it, or waits for it. */
export const isDue = (member: Member): boolean => member.outdated || isInTrouble(member);

export const servesGuests = ({ daemon }: Member): boolean => daemon.servesGuests === true;

export const mayHoldAddress = ({ daemon }: Member): boolean => daemon.holdsAddress !== undefined;

/**
 * Whatever holds virtual addresses goes first, because hypervisors may reach their control plane through them. Its
 * nodes go alone, so that a standby is always there, and the holders go last, so that an address moves once.
 */
export function plan(pending: Member[], holders: Set<string>, settingsFor: SettingsFor): Visit[][] {
  const gateways = visitsTo(pending.filter(mayHoldAddress));
  const hypervisors = visitsTo(pending.filter((member) => !mayHoldAddress(member)));
  const holdersLast = gateways.sort((a, b) => Number(holders.has(a.node)) - Number(holders.has(b.node)));
  return [...holdersLast.map((visit) => [visit]), ...inBatches(hypervisors, settingsFor)];
}

/**
 * Nodes that are already in trouble come first, and never share a batch with better ones. If an earlier run broke a
 * batch, this run mends it or stops there.
 */
function rank({ members }: Visit): number {
  if (!members.some(({ outdated }) => outdated)) return 0;
  const troubled = members.filter(isInTrouble);
  if (troubled.some(({ outdated }) => !outdated)) return 1;
  return troubled.length > 0 ? 2 : 3;
}

function visitsTo(members: Member[]): Visit[] {
  const inOrder = members.toSorted((a, b) => a.daemon.restartOrder - b.daemon.restartOrder);
  const visits = groups(inOrder, ({ node }) => node).map((own) => ({ node: own[0].node, members: own }));
  return visits.sort((a, b) => rank(a) - rank(b) || byName(a.node, b.node));
}

function inBatches(visits: Visit[], settingsFor: SettingsFor): Visit[][] {
  const poolOf = ({ members }: Visit): string | undefined => members[0]?.pool;
  const fits = (visit: Visit, batch: Visit[]): boolean =>
    batch.length < settingsFor().nodesAtOnce &&
    batch.filter((other) => poolOf(other) === poolOf(visit)).length < settingsFor(poolOf(visit)).nodesAtOnce &&
    batch.every((other) => rank(other) === rank(visit));

  const batches: Visit[][] = [];
  for (const visit of visits) {
    const last = batches.at(-1);
    if (last && fits(visit, last)) last.push(visit);
    else batches.push([visit]);
  }
  return batches;
}
