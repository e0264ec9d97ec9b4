// nova does not know how a host keeps its guests' own disks. On one that keeps them elsewhere it finds none at the
// guest's next start, and makes them anew from the image. So where hosts differ in that, the scheduler is not left to choose.
import type { Hypervisor, Server } from "../../lib/openstack/nova";
import type { Site } from "../cloud";
import { byNodeName, type Host } from "../guests/hosts";
import { machinesOf } from "../guests/machines";
import { emptiestFirst, usableHypervisors } from "./room";

/** The hosts to try in turn. `undefined` leaves the choice to the scheduler. */
export type Destinations = (server: Server) => (string | undefined)[];

type Source = Pick<Host, "pool" | "service">;

/** Of the same pool and zone, and again of the rest. Each refusal shows in the server's history. */
const mostNamedHosts = 4;

/** Equal for two pools that can take each other's guests. */
export function disksOf({ settings }: Site, name?: string): { place: string; isShared: boolean } {
  const pool = Object.entries(settings.pools).find(([other]) => other === name)?.[1] ?? settings;
  const { type, ceph = "", pool: rbdPool } = pool.nova.disks;
  return type === "ceph" ? { place: `${ceph}/${rbdPool}`, isShared: true } : { place: type, isShared: false };
}

/** `strangers` says whether a host that is not the stack's may be taken to keep its disks alike. */
export async function fittingHosts(site: Site, source: Source, strangers: "fit" | "unfit"): Promise<Destinations> {
  const all = await site.cloud.nova.hypervisors();
  const hypervisorOf = byNodeName(all);
  const pools = new Map((await machinesOf(site)).map(({ node, pool }) => [hypervisorOf(node)?.id, pool]));
  const fits = ({ id }: Hypervisor): boolean =>
    pools.has(id) ? keepsDisksAlike(site, source, pools.get(id)) : strangers === "fit";
  // Disabled hosts count, since they may be enabled at any moment.
  if (all.every(fits)) return () => [undefined];

  const usable = (await usableHypervisors(site.cloud.nova)).filter(fits);
  const inZone = new Set((await usableHypervisors(site.cloud.nova, source.service.zone)).map(({ id }) => id));
  const isNear = ({ id }: Hypervisor): boolean => inZone.has(id) && pools.get(id) === source.pool;
  const tiers = [usable.filter(isNear), usable.filter((one) => !isNear(one))].map(emptiestFirst);
  return (server) =>
    server.hasOwnDisks ? tiers.flatMap((ranked) => ranked(server).slice(0, mostNamedHosts)) : [undefined];
}

/** Those that the operator has named, the emptiest first. */
export async function namedHosts(site: Site, source: Source, named: Host[]): Promise<Destinations> {
  const hypervisors = (await site.cloud.nova.hypervisors()).filter(({ id }) => named.some((host) => host.id === id));
  const fitting = named.filter(({ pool }) => keepsDisksAlike(site, source, pool)).map(({ service }) => service.host);
  const ranked = emptiestFirst(hypervisors);
  return (server) => ranked(server).filter((host) => !server.hasOwnDisks || fitting.includes(host));
}

export const noFittingHost = "no host that could be asked keeps guests' disks as this one does (nova.disks)";

function keepsDisksAlike(site: Site, source: Source, pool?: string): boolean {
  return disksOf(site, pool).place === disksOf(site, source.pool).place;
}
