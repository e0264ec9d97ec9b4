import type { V1Lease } from "@kubernetes/client-node";

/** A host's own clock may be wrong, so only the time since its heartbeat was seen to change counts. */
export interface Heartbeat {
  /** The time in its last one. */
  last: number;
  /** Since when that has stood, by this machine's clock. */
  since: number;
}

/** A kubelet and nova-compute each report every 10 s by default. */
export const overdueSeconds = 12;

export const renewalOf = ({ spec }: V1Lease): number => spec?.renewTime?.getTime() ?? 0;
