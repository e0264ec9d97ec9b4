// Two copies of a guest on one disk destroy it. So a host is evacuated only behind a fence, which makes sure that it is dead.
import type { Lease } from "../../rollout/lease";

/** Each method gives the reason why the host is not certain to be dead, if there is one. */
export interface Fence {
  /** Changes nothing. It may have to watch the host for a while. */
  examine(): Promise<string | undefined>;
  /** Does what is left to do before the first server may leave. */
  raise(lease: Lease): Promise<string | undefined>;
  /** For each server. */
  doubt(): Promise<string | undefined>;
  /** Changes the host's service, which nova dates as it does a heartbeat. */
  write(change: () => Promise<void>): Promise<void>;
}
