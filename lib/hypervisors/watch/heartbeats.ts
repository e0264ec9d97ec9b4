// When each kubelet last renewed its Lease. Kubernetes itself takes 50 s to miss one.
import type { V1Lease } from "@kubernetes/client-node";
import type { Follower } from "../../kube/lists";
import { nameOf } from "../../kube/mirror";
import { type Heartbeat, overdueSeconds, renewalOf } from "../fencing/heartbeat";

interface Entry extends Heartbeat {
  /** It arrived at `since`, and was not only found in a list. */
  isHeard: boolean;
}

/** With no heartbeat of any node for this long, the fault is more likely ours or the API server's. */
const deafSeconds = 15;
/** Two heartbeats are missing. */
export const silentSeconds = 22;

export class Heartbeats implements Follower<V1Lease> {
  /** Of any node. */
  lastHeardAt = 0;
  private entries = new Map<string, Entry>();
  private interruption?: string = "reading the nodes' Leases";

  /** Why a silence may be no fault of the node's. */
  get fault(): string | undefined {
    return this.interruption ?? (this.isDeaf() ? "no kubelet's heartbeat arrives" : undefined);
  }

  of(node: string): Heartbeat | undefined {
    return this.entries.get(node);
  }

  isOverdue(node: string): boolean {
    return this.secondsSince(node) > overdueSeconds;
  }

  isSilent(node: string): boolean {
    return this.secondsSince(node) >= silentSeconds && !this.fault;
  }

  isAlive(node: string): boolean {
    return this.entries.get(node)?.isHeard === true && !this.isOverdue(node);
  }

  listed(leases: V1Lease[]): void {
    this.beginAnew();
    const entryOf = (lease: V1Lease): Entry => {
      const known = this.entries.get(nameOf(lease));
      return known?.last === renewalOf(lease) ? known : { last: renewalOf(lease), since: Date.now(), isHeard: false };
    };
    this.entries = new Map(leases.map((lease) => [nameOf(lease), entryOf(lease)]));
    this.interruption = undefined;
  }

  changed(lease: V1Lease): void {
    if (this.entries.get(nameOf(lease))?.last === renewalOf(lease)) return;
    if (this.isDeaf()) this.beginAnew();
    this.lastHeardAt = Date.now();
    this.entries.set(nameOf(lease), { last: renewalOf(lease), since: Date.now(), isHeard: true });
  }

  deleted(lease: V1Lease): void {
    this.entries.delete(nameOf(lease));
  }

  interrupted(fault: string): void {
    this.interruption = fault;
  }

  private secondsSince(node: string): number {
    return (Date.now() - (this.entries.get(node)?.since ?? Infinity)) / 1000;
  }

  private isDeaf(): boolean {
    return Date.now() - this.lastHeardAt > deafSeconds * 1000;
  }

  /** The time in which nobody could be heard counts against no node that was on time before it. */
  private beginAnew(): void {
    for (const [node, { last, since }] of this.entries) {
      if (this.lastHeardAt - since <= overdueSeconds * 1000)
        this.entries.set(node, { last, since: Date.now(), isHeard: false });
    }
    this.lastHeardAt = Date.now();
  }
}
