// Kubernetes lists a dead node as ready for 50 s. Its Lease tells sooner.
import type { V1Lease, V1Node } from "@kubernetes/client-node";
import { overdueSeconds, renewalOf } from "../../lib/hypervisors/fencing/heartbeat";
import type { Client } from "../../lib/kube/client";
import { until } from "../../lib/wait";

export interface Pulse {
  /** Its last renewal looks old. That may be a clock's fault. */
  isLate: boolean;
  /** Waits for the next renewal, for as long as that may take from the first look. */
  hasStopped(): Promise<boolean>;
}

const unknown: Pulse = { isLate: false, hasStopped: () => Promise.resolve(false) };

export class Heartbeats {
  /** Why a node's Lease could not be read. */
  failure?: string;
  /** How far this machine's clock is ahead of the cluster's. Otherwise each node might have to be waited for. */
  private lead = 0;

  constructor(private readonly client: Client) {}

  async ofNode(name: string): Promise<Pulse> {
    const read = (): Promise<V1Lease | undefined> =>
      this.client.nodeLease(name).catch((error: unknown) => void (this.failure = (error as Error).message));
    const first = await read();
    // A kubelet renews after a quarter of its Lease's duration.
    return first ? this.pulseOf(first, read, 0.3 * (first.spec?.leaseDurationSeconds ?? 0)) : unknown;
  }

  pulseOf(first: V1Lease, read: () => Promise<V1Lease | undefined>, seconds = 0): Pulse {
    const patience = Math.max(overdueSeconds, seconds) * 1000;
    const end = Date.now() + patience;
    const look = async (): Promise<{ hasStopped: boolean } | string> => {
      const isLast = Date.now() >= end;
      const lease = await read();
      if (!lease) return { hasStopped: false };
      if (renewalOf(lease) === renewalOf(first)) return isLast ? { hasStopped: true } : "no renewal yet";
      this.lead = Math.max(0, Date.now() - renewalOf(lease));
      return { hasStopped: false };
    };
    let verdict: Promise<{ hasStopped: boolean }> | undefined;
    return {
      isLate: Date.now() - this.lead - renewalOf(first) > patience,
      async hasStopped() {
        verdict ??= until({ seconds: Infinity, quiet: true, report: () => undefined }, look);
        return (await verdict).hasStopped;
      },
    };
  }
}

/** As Kubernetes is about to have it. */
export function asUnreachable(node: V1Node): V1Node {
  const message = "Its kubelet has stopped renewing its Lease, though Kubernetes still lists the node as ready.";
  return { ...node, status: { ...node.status, conditions: [{ type: "Ready", status: "Unknown", message }] } };
}
