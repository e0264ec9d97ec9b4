// The fleet in sums, by pool and zone. Null means "not known".
import { groups } from "../../groups";
import type { Provider } from "../../openstack/placement";
import { byName } from "../../settings/text";
import type { Hypervisors } from "../hypervisors";
import { couldLoseAHost, guestResources } from "../spare";
import { type Gap, type HostStatus, readHosts, type State, states } from "./hosts";

export const programs = ["kernel", "libvirt", "qemu", "nova"] as const;

export interface VersionCount {
  version: string | null;
  count: number;
}

export interface Sums {
  hosts: number;
  states: Record<State, number | null>;
  /** By Placement's class. `free` is on the hosts that are ready. */
  resources: Partial<Record<string, { capacity: number; used: number; free: number }>>;
  /** Of guests for QEMU, and of hosts for the rest. */
  versions: Record<(typeof programs)[number], VersionCount[]>;
  /** The hosts that are missing from `resources`, and those whose guests are missing from `versions`. */
  uncounted: { resources: number; guests: number };
}

export interface ZoneStatus extends Sums {
  pool: string;
  zone: string | null;
  couldLoseAHost: boolean | null;
}

export interface Status {
  total: Sums;
  zones: ZoneStatus[];
  nodes: HostStatus[];
  problems: Gap[];
}

/** Four lists, two questions to each node, and a few requests for each host whose memory is full. */
export async function statusOf(site: Hypervisors, progress: (status: string) => void): Promise<Status> {
  const { nodes, problems, knowsLocks } = await readHosts(site, progress);
  const unknown = nodes.filter((host) => is("unknown", host));
  const zones = groups(nodes, ({ pool, zone }) => JSON.stringify([pool, zone])).map((hosts): ZoneStatus => {
    const [{ pool, zone }] = hosts;
    // A host whose zone is not known may be in this one.
    const isKnown = !unknown.some((host) => host.pool === pool && (host.zone ?? zone) === zone);
    const verdict = isKnown ? couldLoseAHost(hosts.map(offerOf)) : null;
    return { pool, zone, ...sumsOf(hosts, knowsLocks), couldLoseAHost: verdict };
  });
  zones.sort((a, b) => byName(a.pool, b.pool) || byName(a.zone ?? "", b.zone ?? ""));
  problems.sort((a, b) => byName(a.node ?? "", b.node ?? "") || byName(a.message, b.message));
  return { total: sumsOf(nodes, knowsLocks), zones, nodes, problems };
}

const is = (wanted: State, host: HostStatus): boolean => host.states.some(({ state }) => state === wanted);

/** A host that takes no servers offers no room, but its guests would need some. */
function offerOf(host: HostStatus): Provider {
  const { capacity = {}, free = {} } = host.resources ?? {};
  if (is("ready", host)) return { capacity, free, traits: [] };
  const used = Object.entries(capacity).map(([kind, amount]) => [kind, amount - (free[kind] ?? 0)] as const);
  return { capacity: Object.fromEntries(used), free: {}, traits: [] };
}

function sumsOf(hosts: HostStatus[], knowsLocks: boolean): Sums {
  const sum = (of: (host: HostStatus) => number | undefined): number =>
    hosts.reduce((total, host) => total + (of(host) ?? 0), 0);
  const resources = guestResources
    .filter((kind) => hosts.some((host) => host.resources?.capacity[kind] !== undefined))
    .map((kind) => {
      const capacity = sum((host) => host.resources?.capacity[kind]);
      const used = capacity - sum((host) => host.resources?.free[kind]);
      return [kind, { capacity, used, free: sum((host) => Math.max(0, offerOf(host).free[kind] ?? 0)) }] as const;
    });
  const counts = states.map((state) => [state, sum((host) => Number(is(state, host)))]);
  const versions = hosts.map((host) => host.versions);
  return {
    hosts: hosts.length,
    states: { ...(Object.fromEntries(counts) as Sums["states"]), ...(!knowsLocks && { locked: null }) },
    resources: Object.fromEntries(resources),
    versions: {
      kernel: counted(versions.map(({ kernel }) => kernel)),
      libvirt: counted(versions.map(({ libvirt }) => libvirt)),
      qemu: counted(versions.flatMap(({ qemu }) => qemu ?? [])),
      nova: counted(versions.map(({ nova }) => nova)),
    },
    uncounted: {
      resources: sum((host) => Number(!host.resources)),
      guests: sum((host) => Number(!host.versions.qemu)),
    },
  };
}

/** The commonest first. */
function counted(versions: (string | null)[]): VersionCount[] {
  return groups(versions, (version) => version ?? "")
    .map((all) => ({ version: all[0], count: all.length }))
    .sort((a, b) => b.count - a.count || byName(b.version ?? "", a.version ?? ""));
}
