// Whether guests fit elsewhere, and where best. Both are estimates: the scheduler has the last word.
import type { Cloud } from "../../lib/openstack/cloud";
import type { Hypervisor, Server } from "../../lib/openstack/nova";
import type { Resources } from "../../lib/openstack/placement";
import type { Host } from "../guests/hosts";

type Provider = Pick<Host, "id">;

export interface Room {
  /** Unknown if Placement could not be asked. */
  enough?: boolean;
  message: string;
}

/** The hypervisors that the scheduler would consider. */
export async function usableHypervisors({ nova, placement }: Cloud, zone?: string): Promise<Hypervisor[]> {
  const services = (await nova.services()).filter((one) => one.up && !one.disabled && one.zone === (zone ?? one.zone));
  const hosts = new Set(services.map(({ host }) => host));
  // A node that keeps servers off leaves its service enabled. Where Placement cannot be asked, the scheduler refuses it.
  const held = new Set(await placement.disabledProviders().catch(() => []));
  return (await nova.hypervisors()).filter(({ id, host }) => hosts.has(host) && !held.has(id));
}

/** Packs what these hosts' guests hold in Placement onto the others, the largest first. */
export async function roomFor(cloud: Cloud, hosts: Provider[], destinations: Provider[]): Promise<Room> {
  const { placement } = cloud;
  try {
    const needs: Resources[] = [];
    for (const { id } of hosts) needs.push(...(await placement.allocationsOn(id)).values());
    const isAmong = (some: Provider[], id: string): boolean => some.some((host) => host.id === id);
    const free = await placement.free();
    const spaces = (await usableHypervisors(cloud))
      .filter(({ id }) => !isAmong(hosts, id) && (destinations.length === 0 || isAmong(destinations, id)))
      .map(({ id }) => free.get(id) ?? {});

    const largestFirst = needs.sort((a, b) => (b.MEMORY_MB ?? 0) - (a.MEMORY_MB ?? 0));
    const homeless = largestFirst.filter((need) => !take(spaces, need)).length;
    const share = homeless > 0 ? `no room for ${homeless} of the ${needs.length} guests` : "room for every guest";
    return { enough: homeless === 0, message: `By CPUs, memory and disk, the other hosts have ${share}.` };
  } catch (error) {
    return { message: `Whether the other hosts have room is not known: ${(error as Error).message}` };
  }
}

function take(spaces: Resources[], need: Resources): boolean {
  const amounts = Object.entries(need);
  const space = spaces.find((one) => amounts.every(([kind, amount]) => (one[kind] ?? 0) >= amount));
  if (space) for (const [kind, amount] of amounts) space[kind] = (space[kind] ?? 0) - amount;
  return space !== undefined;
}

/** For one server after another, these hosts with the emptiest first. Each is expected to land on its first. */
export function emptiestFirst(
  hypervisors: Hypervisor[],
): (server: Server, fits?: (one: Hypervisor) => boolean) => string[] {
  const all = hypervisors.map((one) => ({ ...one }));
  return ({ flavor }, fits = () => true) => {
    const spaces = all.sort((a, b) => b.freeMemoryMiB - a.freeMemoryMiB).filter(fits);
    if (spaces[0]) spaces[0].freeMemoryMiB -= flavor.memoryMiB;
    return spaces.map(({ host }) => host);
  };
}
