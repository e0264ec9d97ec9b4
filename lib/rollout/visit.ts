// The rollout's work on one node.
import type { V1Node } from "@kubernetes/client-node";
import type { Client } from "../kube/client";
import { hasLabels, runsOn, selects } from "../kube/placement";
import { excuseOf, isReady, troubleOf } from "../kube/pods";
import { labels } from "../labels";
import { mayHoldAddress, servesGuests } from "./batches";
import type { Fleet, Member } from "./fleet";
import type { SettingsFor } from "./schema";
import { migratingGuests } from "./signals";
import { within } from "./within";

export interface Visitor {
  client: Client;
  fleet: Fleet;
  settingsFor: SettingsFor;
  report: (message: string) => void;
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
}

/** When libvirt's job ends, nova has yet to move the guest's ports and volumes, and to record where it is. */
const afterMigrationSeconds = 20;

/** Replaces the node's outdated pods one after the other, and waits until each of its daemons is ready. */
export async function visit(visitor: Visitor, members: Member[]): Promise<Outcome> {
  for (const member of members) {
    for (const step of [...(member.outdated ? [deleteWhenIdle] : []), ...(member.daemon.awaited ? [untilReady] : [])]) {
      const outcome = await step(visitor, member);
      if (outcome.excuse) return outcome;
    }
  }
  for (const dependent of await dependentsOf(visitor, members)) {
    const outcome = await untilReady(visitor, { ...dependent, outdated: false });
    if (outcome.excuse) return outcome;
  }
  return {};
}

/** The node's daemons for guests that come after all of these. They were current, and must still be at work. */
async function dependentsOf({ fleet, settingsFor, report }: Visitor, members: Member[]): Promise<Member[]> {
  const last = members.findLast(servesGuests);
  if (!last) return [];
  const neighbours = await within(settingsFor(last.pool).timeoutSeconds, report, () => fleet.members(last.node));
  return neighbours.filter((other) => servesGuests(other) && other.daemon.restartOrder > last.daemon.restartOrder);
}

/** Why a pod is better left running, outdated as it is. */
export async function reasonToSpare(
  { client, fleet }: Pick<Visitor, "client" | "fleet">,
  member: Member,
): Promise<string | undefined> {
  const found = await client.node(member.node);
  return whySpared(member, found, fleet, mayHoldAddress(member) ? await fleet.members() : []);
}

/** The same from what is already known: its node, and the pods among which its standby would be. */
export function whySpared(
  member: Member,
  found: V1Node | undefined,
  fleet: Fleet,
  peers: Member[],
): string | undefined {
  const { app, node, pod } = member;
  const excuse = excuseOf(found);
  if (excuse || !found) return excuse;
  const daemonSet = fleet.daemonSets.find(({ metadata }) => metadata?.uid === pod.metadata?.ownerReferences?.[0]?.uid);
  if (!runsOn(daemonSet, found, ["NoExecute", "NoSchedule"]))
    return `has a taint or a label that would keep a new ${app} pod off it`;
  if (!mayHoldAddress(member)) return undefined;

  const gateways = peers.filter((other) => other.app === app);
  const working = gateways.filter((other) => isReady(other.pod)).map((other) => other.node);
  return gateways.length > 1 && working.join() === node
    ? "holds the virtual addresses, with no standby ready"
    : undefined;
}

async function deleteWhenIdle(visitor: Visitor, member: Member): Promise<Outcome> {
  const { client, fleet, settingsFor, report, witness } = visitor;
  const { app, node, pool, pod } = member;
  if (servesGuests(member)) await witness?.compare();
  let busyUntil = 0;
  return within(settingsFor(pool).timeoutSeconds, report, async () => {
    const excuse = await reasonToSpare({ client, fleet }, member);
    if (excuse) return { excuse };
    if (servesGuests(member)) {
      const isQuiet = Date.now() >= busyUntil;
      if (isQuiet) await witness?.count();
      const guests = await migratingGuests(client, await fleet.members(node));
      if (guests.length > 0) {
        busyUntil = Date.now() + afterMigrationSeconds * 1000;
        return `${app} is left running while a migration is in flight: ${guests.join(", ")}`;
      }
      if (!isQuiet) return `${app} is left running while nova finishes a migration`;
    }
    report(`restarting ${app}`);
    await client.deletePod(pod);
    return {};
  });
}

function untilReady({ client, fleet, settingsFor, report }: Visitor, member: Member): Promise<Outcome> {
  const { app, node, pool, outdated } = member;
  const isNew = ({ pod }: Member): boolean => pod.metadata?.uid !== member.pod.metadata?.uid;
  return within(settingsFor(pool).timeoutSeconds, report, async () => {
    const candidates = (await fleet.members(node)).filter((other) => other.app === app);
    if (candidates.some((other) => (isNew(other) || !outdated) && isReady(other.pod))) return {};

    // A node that dies under the pod that it was just given may have died of it, so that one is not passed over.
    const excuse = outdated && candidates.some(isNew) ? undefined : excuseOf(await client.node(node));
    if (excuse) return { excuse };

    const pod = (candidates.find(isNew) ?? candidates[0])?.pod;
    if (!pod && !(await isSelected({ client, fleet }, member)))
      return { excuse: `no longer has the labels for ${app}` };
    if (!pod) return `no ${app} pod has been scheduled there`;
    const reason = troubleOf(pod) ?? (await client.warnings(pod.metadata?.uid)).at(-1)?.message ?? "it is starting";
    return `${pod.metadata?.name ?? app} is not ready: ${reason}`;
  });
}

/** By any pool's DaemonSet of the daemon: a node that changes its pool is still waited for. */
async function isSelected(
  { client, fleet }: Pick<Visitor, "client" | "fleet">,
  { app, node }: Member,
): Promise<boolean> {
  const found = await client.node(node);
  if (!found) return false;
  return fleet.daemonSets.some((daemonSet) => hasLabels(daemonSet, { [labels.app]: app }) && selects(daemonSet, found));
}
