import type { Provider } from "../openstack/placement";

/** Not disk, which hosts on Ceph each report in full. */
export const guestResources = ["MEMORY_MB", "VCPU", "PCPU"];

/** Whether the others have room for the guests of any one of these hosts. It goes by sums, and packs nothing. */
export function couldLoseAHost(providers: Provider[], kinds = guestResources): boolean {
  const isEnough = (kind: string): boolean => {
    const free = providers.reduce((sum, one) => sum + Math.max(0, one.free[kind] ?? 0), 0);
    return providers.every(({ capacity }) => free >= (capacity[kind] ?? 0));
  };
  return providers.length > 0 && kinds.every(isEnough);
}
