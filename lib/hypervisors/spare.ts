import type { Provider, Resources } from "../openstack/placement";

/** Not disk, which hosts on Ceph each report in full. */
export const guestResources = ["MEMORY_MB", "VCPU", "PCPU"];

/**
 * Whether the others have room for the guests of any one of these hosts, after guests that need `promised` have come.
 * It goes by sums, and packs nothing.
 */
export function couldLoseAHost(providers: Provider[], kinds = guestResources, promised: Resources = {}): boolean {
  const isEnough = (kind: string): boolean => {
    const free = providers.reduce((sum, one) => sum + Math.max(0, one.free[kind] ?? 0), -(promised[kind] ?? 0));
    return providers.every(({ capacity }) => free >= (capacity[kind] ?? 0));
  };
  return providers.length > 0 && kinds.every(isEnough);
}
