// The rollout's work on one node.
import type { V1Node } from "@kubernetes/client-node";
import { runsOn } from "../kube/placement";
import { excuseOf, isReady } from "../kube/pods";
import { mayHoldAddress, servesGuests } from "./batches";
import { daemonSetOf, type Fleet, type Member } from "./fleet";
import { actSeconds } from "./lease";
import type { LiveFleet } from "./live-fleet";
import { kinOf, untilHealthy } from "./recovery";
import { migratingGuests } from "./signals";
import type { Outcome, Visitor } from "./visitor";
import { within } from "./within";

/** When libvirt's job ends, nova has yet to move the guest's ports and volumes, and to record where it is. */
const afterMigrationSeconds = 20;

/** Replaces the node's outdated pods one after the other, and waits until each of its daemons is ready. */
export async function visit(visitor: Visitor, members: Member[]): Promise<Outcome> {
  for (const member of members) {
    const deletion = member.outdated ? await deleteWhenIdle(visitor, member) : {};
    if (deletion.excuse) return deletion;
    const recovery = member.daemon.awaited ? await untilHealthy(visitor, visitor.fleet.latest(member)) : {};
    if (recovery.excuse) return recovery;
  }
  // Those that were current must still be at work, with whatever they need having restarted under them.
  const lastRestarted = members.findLast(({ outdated, daemon }) => outdated && daemon.awaited);
  for (const kin of kinOf(visitor.fleet, members)) {
    const probeAfresh = kin.daemon.restartOrder > (lastRestarted?.daemon.restartOrder ?? Infinity);
    const outcome = await untilHealthy(visitor, kin, { probeAfresh });
    if (outcome.excuse) return outcome;
  }
  return {};
}

/** Why a pod is better left running, outdated as it is. */
export async function reasonToSpare(fleet: LiveFleet, member: Member): Promise<string | undefined> {
  const peers = await fleet.members(mayHoldAddress(member) ? undefined : member.node);
  return whySpared(member, fleet.node(member.node), fleet, peers);
}

/** The same from what is already known: its node, and the pods among which its standby would be. */
export function whySpared(
  member: Member,
  found: V1Node | undefined,
  fleet: Fleet,
  peers: Member[],
): string | undefined {
  const { app, node } = member;
  const excuse = excuseOf(found);
  if (excuse || !found) return excuse;
  if (!runsOn(daemonSetOf(fleet, member), found, ["NoExecute", "NoSchedule"]))
    return `has a taint or a label that would keep a new ${app} pod off it`;
  if (!mayHoldAddress(member)) return undefined;

  const gateways = peers.filter((other) => other.app === app);
  const working = gateways.filter((other) => isReady(other.pod)).map((other) => other.node);
  return gateways.length > 1 && working.join() === node
    ? "holds the virtual addresses, with no standby ready"
    : undefined;
}

async function deleteWhenIdle(visitor: Visitor, member: Member): Promise<Outcome> {
  const { client, fleet, lease, settingsFor, signal, hindrance, report, witness } = visitor;
  const { app, node, pool, pod } = member;
  if (servesGuests(member)) await witness?.compare();
  const hindered = (): string => `${app} is left running, as ${hindrance() ?? ""}`;
  let busyUntil = 0;
  const attempt = async (): Promise<Outcome | string> => {
    const excuse = await reasonToSpare(fleet, member);
    if (excuse) return { excuse };
    if (hindrance()) return hindered();
    if (servesGuests(member)) {
      const isQuiet = Date.now() >= busyUntil;
      if (isQuiet) await witness?.count();
      const guests = await migratingGuests(client, await fleet.members(node));
      if (guests.length > 0) {
        busyUntil = Infinity;
        return `${app} is left running while a migration is in flight: ${guests.join(", ")}`;
      }
      busyUntil = Math.min(busyUntil, Date.now() + afterMigrationSeconds * 1000);
      if (!isQuiet) return `${app} is left running while nova finishes a migration`;
    }
    await lease.confirm();
    // The questions above took time.
    if (hindrance()) return hindered();
    report(`restarting ${app}`);
    await client.deletePod(pod, actSeconds);
    return {};
  };
  return within(settingsFor(pool).timeoutSeconds, report, attempt, { signal });
}
