// nova's scheduler does not know how a host keeps its guests' own disks, and gives up after a few hosts have refused
// a server for that. A host that is not the stack's would make the disks anew. So where hosts differ, it is not left to choose.
import type { Hypervisor, Server } from "../../lib/openstack/nova";
import type { Site } from "../../lib/hypervisors/site";
import { byNodeName, type Host } from "../guests/hosts";
import { type Machine, machinesOf } from "../guests/machines";
import { emptiestFirst, usableHypervisors } from "./room";

/** The hosts to try in turn. `undefined` leaves the choice to the scheduler. */
export type Destinations = (server: Server, isLive: boolean) => (string | undefined)[];

type Source = Pick<Host, "pool" | "service">;

/** Of the same pool and zone, and again of the rest. Each refusal shows in the server's history. */
const mostNamedHosts = 4;

/** Equal for two pools that can take each other's guests. */
export function disksOf({ deployed }: Site, name?: string): { place: string; isShared: boolean } {
  const { type, ceph = "", pool: rbdPool = "" } = deployed.disksOf(name);
  return type === "ceph" ? { place: `${ceph}/${rbdPool}`, isShared: true } : { place: type, isShared: false };
}

/** A host that is not the stack's gets a server's own disks only live: the source refuses it a cold migration. */
export async function fittingHosts(site: Site, source: Source): Promise<Destinations> {
  const all = await site.cloud.nova.hypervisors();
  const byName = byNodeName(all);
  const pools = new Map(
    (await machinesOf(site)).map((one) => [(byName(one.node) ?? byAddress(all, one))?.id, one.pool]),
  );

  // In a dry run the source is still enabled.
  const usable = (await usableHypervisors(site.cloud)).filter(({ host }) => host !== source.service.host);
  const inZone = new Set((await usableHypervisors(site.cloud, source.service.zone)).map(({ id }) => id));
  const isNear = ({ id }: Hypervisor): boolean => inZone.has(id) && pools.get(id) === source.pool;
  const tiers = [usable.filter(isNear), usable.filter((one) => !isNear(one))].map(emptiestFirst);
  return (server, isLive) => {
    const fits = ({ id }: Hypervisor): boolean =>
      pools.has(id) ? keepsDisksAlike(site, source, pools.get(id)) : isLive;
    // Disabled hosts count, since they may be enabled at any moment.
    if (!server.hasOwnDisks || all.every(fits)) return [undefined];
    return tiers.flatMap((ranked) => ranked(server, fits).slice(0, mostNamedHosts));
  };
}

/** For a node that Kubernetes and nova name differently. */
function byAddress(hypervisors: Hypervisor[], { object }: Machine): Hypervisor | undefined {
  const found = hypervisors.filter((one) => object.status?.addresses?.some(({ address }) => address === one.address));
  return found.length === 1 ? found[0] : undefined;
}

/** Those that the operator has named, the emptiest first. */
export async function namedHosts(site: Site, source: Source, named: Host[]): Promise<Destinations> {
  const hypervisors = (await site.cloud.nova.hypervisors()).filter(({ id }) => named.some((host) => host.id === id));
  const fitting = named.filter(({ pool }) => keepsDisksAlike(site, source, pool)).map(({ service }) => service.host);
  const ranked = emptiestFirst(hypervisors);
  return (server) => ranked(server).filter((host) => !server.hasOwnDisks || fitting.includes(host));
}

export const noFittingHost =
  "no host of this stack that takes servers keeps guests' disks as this one does (nova.disks); `computectl doctor` shows which are out";

function keepsDisksAlike(site: Site, source: Source, pool?: string): boolean {
  return disksOf(site, pool).place === disksOf(site, source.pool).place;
}
