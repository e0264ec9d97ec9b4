// What is placed, and where: the terms of destinations.ts.
import type { Aggregate, Hypervisor } from "../openstack/nova";
import type { Provider, Resources } from "../openstack/placement";
import type { Guest } from "./census";
import type { Host } from "./identity";
import type { Machine } from "./list";
import type { Rom } from "./option-roms";
import type { Group } from "./server-groups";

/** What one server needs of its next host. */
export interface GuestNeeds extends Guest {
  resources: Resources;
  /** Whether a node will find its own disks. Without this any host will do, also one that is not the stack's. */
  findsDisks?: (machine: Machine) => boolean;
  /** Hosts that it must not go to. */
  barred?: string[];
  /** Those that it takes along, as it does in a live migration. */
  roms?: Rom[];
}

/** Servers that go to one host: a single one, or a host's members of an affinity group. */
export interface HostRequest {
  source: Host;
  members: [GuestNeeds, ...GuestNeeds[]];
  group?: Group;
  /** A member of an affinity group passes the scheduler by, so its checks are ours to make. */
  isForced: boolean;
}

export interface Destination extends Hypervisor {
  zone: string;
  /** Its service is up and enabled, and its node does not keep servers off. */
  takesServers: boolean;
  isDown: boolean;
  /** By `computectl drain`, so its guests are about to need room. */
  isDrained: boolean;
  provider: Provider;
  aggregates: Aggregate[];
}

/** Whether a host has the traits that a flavor's extra specs, or an image's properties, require, and none that they forbid. */
export function hasTraits({ provider }: { provider: Provider }, properties: Record<string, unknown>): boolean {
  return Object.entries(properties).every(([key, demand]) => {
    const trait = /^trait:(.+)/.exec(key)?.[1];
    return !trait || provider.traits.includes(trait) === (demand === "required");
  });
}
