// How many nodes may be down together.
import type { V1DaemonSet } from "@kubernetes/client-node";
import { daemonOf, isGateway, servesGuests } from "../daemon";
import { groups } from "../groups";
import { runsOn } from "../kube/placement";
import { excuseOf, isReady } from "../kube/pods";
import { labels } from "../labels";
import type { Visit } from "./batches";
import { type Member, ownerOf } from "./fleet";
import type { LiveFleet } from "./live-fleet";
import { type RolloutPlan, zoneOf } from "./plan";
import { mostAtOnce } from "./schema";

/** Starts at one node, and grows by one with each that settles: so it doubles in every round, up to `most`. */
class Allowance {
  busy = 0;
  settled = 0;

  constructor(readonly most: number) {}

  get isUsedUp(): boolean {
    return this.busy >= Math.min(this.most, 1 + this.settled);
  }
}

/**
 * The budget of the hypervisors, or that of the nodes with virtual addresses. A visit draws on the allowance of the
 * whole, of its pool and of each DaemonSet that it restarts, so that every pool's change meets one node first.
 */
export class Budget {
  private readonly whole: Allowance;
  /** An exporter's restart proves nothing of the other daemons, and must not raise their limit. */
  private readonly critical = new Allowance(Infinity);
  private readonly parts = new Map<string | undefined, Allowance>();
  /** Those without which a node counts as down. */
  private readonly daemonSets: V1DaemonSet[];
  /** Nodes outside this run that were restarting at its start, as after a run that was killed. */
  private bystanders: string[];

  constructor(
    private readonly plan: RolloutPlan,
    private readonly fleet: LiveFleet,
    kind: "hypervisors" | "gateways",
    { members, visits }: { members: Member[]; visits: Visit[] },
  ) {
    const needs = kind === "gateways" ? isGateway : servesGuests;
    const own = members.filter(needs);
    const sizeOf = (some: Member[]): number => new Set(some.map(({ node }) => node)).size;
    this.whole = new Allowance(kind === "gateways" ? 1 : mostAtOnce(plan.settingsFor(), sizeOf(own)));
    for (const pooled of groups(own, ({ pool = "" }) => pool)) {
      const { pool } = pooled[0];
      if (pool) this.parts.set(pool, new Allowance(mostAtOnce(plan.settingsFor(pool), sizeOf(pooled))));
    }

    this.daemonSets = fleet.daemonSets.filter(({ metadata }) =>
      needs({ daemon: daemonOf(plan.daemons, metadata?.labels?.[labels.app]) }),
    );
    const visited = new Set(visits.filter((visit) => visit.members.some(needs)).map(({ node }) => node));
    const names = fleet.nodes().map(({ metadata }) => metadata?.name ?? "");
    this.bystanders = names.filter((node) => !visited.has(node) && this.isRestarting(node));
  }

  get isUsedUp(): boolean {
    return this.whole.isUsedUp;
  }

  /** The nodes that others left restarting, and that are not back yet. */
  downForOthers(): string[] {
    return (this.bystanders = this.bystanders.filter((node) => this.isDown(node)));
  }

  allows(visit: Visit): boolean {
    if (this.allowancesOf(visit).some(({ isUsedUp }) => isUsedUp)) return false;
    const { plan, fleet, whole } = this;
    const others = this.downForOthers();
    // It must stay possible to mend a node that is down already.
    if (others.length === 0 || !visit.members.some(({ daemon }) => daemon.critical) || this.isDown(visit.node))
      return true;
    const zone = zoneOf(plan, fleet.node(visit.node));
    return whole.busy + others.length < whole.most && others.every((node) => zoneOf(plan, fleet.node(node)) === zone);
  }

  take(visit: Visit): void {
    for (const allowance of this.allowancesOf(visit)) allowance.busy++;
  }

  /** A skipped node proves nothing, and so does not raise the limit. */
  giveBack(visit: Visit, hasSettled: boolean): void {
    for (const allowance of this.allowancesOf(visit)) {
      allowance.busy--;
      if (hasSettled) allowance.settled++;
    }
  }

  private allowancesOf({ members }: Visit): Allowance[] {
    const owners = members.filter(({ outdated }) => outdated).map(({ pod }) => ownerOf(pod));
    const parts = [...new Set([...members.flatMap(({ pool }) => pool ?? []), ...owners])].map((key) => {
      const part = this.parts.get(key) ?? new Allowance(Infinity);
      this.parts.set(key, part);
      return part;
    });
    return [this.whole, ...parts, ...(members.some(({ daemon }) => daemon.critical) ? [this.critical] : [])];
  }

  /** A node that is dead or cordoned uses none of the budget, or it would use it for ever. */
  private isDown(name: string): boolean {
    return this.lacks(name, (member) => isReady(member.pod));
  }

  /** Nor does one whose pod is older than any start takes: that node is broken, and no rollout is working on it. */
  private isRestarting(name: string): boolean {
    return this.lacks(name, ({ pod, pool }) => {
      const age = Date.now() - Number(pod.metadata?.creationTimestamp);
      return (
        isReady(pod) || (!pod.metadata?.deletionTimestamp && age > this.plan.settingsFor(pool).timeoutSeconds * 1000)
      );
    });
  }

  private lacks(name: string, counts: (member: Member) => boolean): boolean {
    const node = this.fleet.node(name);
    if (!node || excuseOf(node)) return false;
    const present = this.fleet
      .membersAmong(this.fleet.podsOn(name))
      .filter(counts)
      .map(({ pod }) => ownerOf(pod));
    return this.daemonSets.some(
      (daemonSet) => !present.includes(daemonSet.metadata?.uid) && runsOn(daemonSet, node, ["NoExecute", "NoSchedule"]),
    );
  }
}
