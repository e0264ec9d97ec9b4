// Empties a node for its restart. All that a later run must know is in the reason for which its service is disabled.
import { servesGuests } from "../../lib/daemon";
import { isReady } from "../../lib/kube/pods";
import { marks } from "../../lib/marks";
import type { Cloud } from "../../lib/openstack/cloud";
import type { Service } from "../../lib/openstack/nova";
import type { Member } from "../../lib/rollout/fleet";
import type { Outcome, Visitor } from "../../lib/rollout/visitor";
import { describeEntry, emptyHost } from "../drain/empty";
import { isDisabledBy, untilOffered } from "../drain/marks";
import type { Mover } from "../drain/move";
import { emptiestFirst, usableHypervisors } from "../drain/room";
import { describeStray } from "../guests/census";
import { byNodeName, type Host, hostOn } from "../guests/hosts";
import { readyLibvirt } from "./guests";

export interface Drain {
  cloud: Cloud;
  /** The nodes that this run has yet to drain, though they may be up to date. */
  toCome: () => string[];
}

/** Each refusal shows in the server's history, which its owner can read. */
const mostNamedHosts = 3;

/** The nodes that an earlier run disabled and did not enable again. */
export async function halfDrained({ nova }: Cloud): Promise<string[]> {
  const marked = (await nova.services()).filter((service) => isDisabledBy("roll", service));
  return marked.flatMap(({ reason }) => reason?.split(" ").at(-2) ?? []);
}

export async function whileDrained(
  drain: Drain,
  visitor: Visitor,
  member: Member,
  work: () => Promise<Outcome>,
): Promise<Outcome> {
  const { cloud } = drain;
  const { node, pool } = member;
  const { client, fleet, lease, settingsFor, report } = visitor;
  // With the uid, because another cloud may have a node of this name.
  const mark = `${marks.roll} ${node} (${(await client.node(node))?.metadata?.uid ?? ""})`;
  const marked = async (): Promise<Service | undefined> =>
    (await cloud.nova.services()).find(({ reason }) => reason === mark);
  // An operator who disables the host meanwhile replaces the mark, and that stands. One who takes over relies on it.
  const restore = async (): Promise<Service | undefined> => {
    const ours = lease.lost.aborted ? undefined : await marked();
    if (ours) await cloud.nova.enable(ours);
    return ours;
  };

  const resumed = await marked();
  const host = await hostOf(cloud, visitor, member, resumed);
  try {
    await moveGuests(drain, visitor, host, mark);
  } catch (error) {
    const wasLeftBroken = resumed && (await fleet.members(node)).some((one) => servesGuests(one) && !isReady(one.pod));
    if (!wasLeftBroken) await restore();
    const state = lease.lost.aborted ? "Its service stays disabled" : "Its pods and its service are as they were";
    throw new Error(`${(error as Error).message}. ${state}.`, { cause: error });
  }
  const outcome = await work().catch((error: unknown) => {
    throw new Error(`${(error as Error).message}. Its service stays disabled.`, { cause: error });
  });
  // The next node's guests are to come here.
  if ((await restore()) && !outcome.excuse) {
    await untilOffered(cloud, host, { seconds: settingsFor(pool).timeoutSeconds, report });
  }
  return outcome;
}

/** An earlier run may have left the node without a libvirt. Then its mark names the host. */
async function hostOf(cloud: Cloud, visitor: Visitor, { node, pool }: Member, marked?: Service): Promise<Host> {
  const libvirt = await readyLibvirt(visitor, node);
  if (libvirt) return hostOn({ client: visitor.client, cloud }, [libvirt]);
  const hypervisor = marked && (await cloud.nova.hypervisors()).find(({ host }) => host === marked.host);
  if (!hypervisor) throw new Error("its libvirt is not ready, so no guest can be migrated; roll it without --drain");
  return { node, pool, id: hypervisor.id, service: marked, domains: () => Promise.resolve([]) };
}

async function moveGuests(drain: Drain, visitor: Visitor, host: Host, mark: string): Promise<void> {
  const { cloud } = drain;
  const { lease, signal, settingsFor, report } = visitor;
  const { service } = host;
  const mayStart = async (): Promise<void> => {
    if (signal.aborted) throw new Error("the rollout has stopped");
    await lease.confirm();
  };

  await mayStart();
  if (!service.disabled || isDisabledBy("nova", service)) await cloud.nova.disable(service, mark);
  report(`${service.host} is disabled in nova, and gets no new servers`);
  const { guests, strays } = await emptyHost({
    cloud,
    host,
    allowed: ["live"],
    guestsAtOnce: 1,
    stopsAtFailure: true,
    destinationsFor: await towardsFinishedNodes(drain, visitor, host),
    mayStart,
    seconds: settingsFor(host.pool).timeoutSeconds,
    report,
  });
  const failure = guests.find(({ outcome }) => outcome === "failed");
  if (failure) throw new Error(describeEntry(failure));
  for (const stray of strays) report(describeStray(stray));
}

/** So that a guest moves once. Left to itself, the scheduler may well choose the node that is drained next. */
async function towardsFinishedNodes(
  { cloud, toCome }: Drain,
  { fleet }: Visitor,
  host: Host,
): Promise<Mover["destinationsFor"]> {
  const hypervisorOf = byNodeName(await usableHypervisors(cloud, host.service.zone));
  const others = (await fleet.members()).filter((one) => servesGuests(one) && hypervisorOf(one.node));
  const unfinished = new Set([...toCome(), ...others.flatMap((one) => (one.outdated ? one.node : []))]);
  if (!others.some(({ node }) => unfinished.has(node))) return () => [undefined];

  const finished = others.filter(({ node }) => !unfinished.has(node));
  const alike = finished.filter(({ pool }) => pool === host.pool);
  const hypervisors = (alike.length > 0 ? alike : finished).flatMap(({ node }) => hypervisorOf(node) ?? []);
  const ranked = emptiestFirst([...new Set(hypervisors)]);
  return (server) => [...ranked(server).slice(0, mostNamedHosts), undefined];
}
