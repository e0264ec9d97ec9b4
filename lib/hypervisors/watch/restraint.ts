// When watch leaves a dead host to an operator. Many deaths have a common cause, which fencing only makes worse.
import type { V1Node } from "@kubernetes/client-node";
import { nameOf } from "../../kube/mirror";
import { isUnreachable } from "../../kube/pods";
import { Timeout, until } from "../../wait";
import { censusOf } from "../census";
import { fencedAt, isOutOfService } from "../fencing/taint";
import type { Hypervisors } from "../hypervisors";
import type { Host } from "../identity";
import { machineNamed } from "../list";
import { isDisabledBy, serviceOf } from "../service";
import { silentSeconds } from "./heartbeats";
import type { View } from "./view";

const togetherSeconds = 300;
/** A host that died with the first has sent nothing since the first one's next heartbeat was due. */
const dueSeconds = 11;
const hour = 3_600_000;

export async function hasGuests(site: Hypervisors, host: Host): Promise<boolean> {
  const { guests, inTransit } = await censusOf(site, host);
  return guests.length + inTransit.length > 0;
}

/** One that was emptied or is under maintenance may be rebooting, and is never fenced. */
export async function isInService(site: Hypervisors, view: View, node: string): Promise<boolean> {
  const host = await site.identities.hostOfSilent(machineNamed(site.machines, node));
  const service = await serviceOf(site.cloud.nova, host.name);
  if (service.disabled && !isDisabledBy("nova", service)) return false;
  return (await hasGuests(site, host)) && !view.node(node)?.spec?.unschedulable;
}

/** Another host in service that fell silent at about the same time. It waits until that is known of each. */
export async function fellowOf(site: Hypervisors, view: View, node: V1Node): Promise<string | undefined> {
  const { heartbeats } = view;
  const heardAt = (one: V1Node): number => heartbeats.of(nameOf(one))?.since ?? Date.now();
  const isSilent = (one: V1Node): boolean => heartbeats.isSilent(nameOf(one));
  const due = heardAt(node) + dueSeconds * 1000;
  const isInDoubt = (one: V1Node): boolean =>
    !isSilent(one) && (heardAt(one) < due || heartbeats.isOverdue(nameOf(one)));
  const others = (): V1Node[] =>
    view
      .hypervisorNodes()
      .filter((one) => nameOf(one) !== nameOf(node) && !one.spec?.unschedulable && !isOutOfService(one));

  const patience = { seconds: 2 * silentSeconds, report: () => undefined, signal: site.signal, quiet: true };
  await until(patience, () => {
    const unheard = others().find(isInDoubt);
    const isWitnessed = heartbeats.lastHeardAt >= due;
    const doubt = unheard ? `${nameOf(unheard)} is not heard` : isWitnessed ? undefined : "no other node is heard";
    return Promise.resolve(view.fault ?? doubt ?? {});
  }).catch((error: unknown) => {
    throw error instanceof Timeout ? new Error(`watch may be cut off itself: ${error.message}`) : error;
  });

  // A new process has heard neither, but Kubernetes knows which has been dead for long.
  const fellAt = (one: V1Node): number => Math.min(heardAt(one), givenUpAt(one));
  for (const other of others().filter(isSilent)) {
    if (Math.abs(fellAt(other) - fellAt(view.node(nameOf(node)) ?? node)) > togetherSeconds * 1000) continue;
    if (await isInService(site, view, nameOf(other)).catch(() => true)) return nameOf(other);
  }
  return undefined;
}

function givenUpAt(node: V1Node): number {
  const ready = node.status?.conditions?.find(({ type }) => type === "Ready");
  return isUnreachable(node) ? (ready?.lastTransitionTime?.getTime() ?? Infinity) : Infinity;
}

export class HourlyLimit {
  /** Until nova or a taint has them. */
  private readonly admittedAt = new Map<string, number>();

  constructor(private readonly most: number) {}

  /** Counts the node in, or gives those that have used the limit up. An operator's evacuations count too. */
  async admit(site: Hypervisors, view: View, node: string): Promise<string[] | undefined> {
    const since = Date.now() - hour;
    const [evacuations, hypervisors] = await Promise.all([
      site.cloud.nova.migrationsChangedSince(since, "evacuation"),
      site.identities.hypervisors(),
    ]);
    const sources = new Set(evacuations.filter(({ createdAt }) => createdAt > since).map(({ source }) => source));
    const counted = new Set([
      ...hypervisors
        .filter(({ host }) => sources.has(host))
        .flatMap((one) => site.identities.likelyMachineOf(one)?.node ?? []),
      ...view.allNodes().flatMap((one) => (Number(fencedAt(one)) > since ? nameOf(one) : [])),
      ...[...this.admittedAt].flatMap(([name, at]) => (at > since ? name : [])),
    ]);
    if (counted.has(node)) return undefined;
    if (counted.size >= this.most) return [...counted].sort();
    this.admittedAt.set(node, Date.now());
    return undefined;
  }
}
