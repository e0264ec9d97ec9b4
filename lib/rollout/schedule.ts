// In which order the rollout takes the nodes, and how many may be down together.
import type { V1DaemonSet } from "@kubernetes/client-node";
import { daemonOf, isGateway, servesGuests } from "../daemon";
import { groups } from "../groups";
import type { Client } from "../kube/client";
import { runsOn } from "../kube/placement";
import { isReady, skipReasonOf } from "../kube/pods";
import { labels } from "../labels";
import { byName } from "../settings/text";
import { askOf, hasStarted, type Member, ownerOf } from "./fleet";
import { isHealthy } from "./health";
import type { LiveFleet } from "./live-fleet";
import { limitNames, type Limits } from "./locks";
import { type Rollout, type RolloutPlan, zoneOf } from "./plan";
import { mostAtOnce } from "./schema";

/** The daemons to restart or to wait for on one node, in order. */
export interface NodeTask {
  node: string;
  members: Member[];
  /** It restarts or drains something. Any other task only waits, and needs no part of the budget. */
  disturbs: boolean;
}

/** Tasks that may overlap. A stage begins when all nodes of the one before have settled. */
export type Stage = NodeTask[];

export interface ScheduleOptions {
  /** Whether the command restarts or drains a pod. */
  disturbs: (member: Member) => boolean;
  /** An earlier run has left the node out of service. */
  isHalfDone?: (node: string) => boolean;
  /** For a stack without `nodes.zoneLabel`. */
  zoneOf?: (node: string) => string;
}

interface StageOptions extends Required<ScheduleOptions> {
  /** The nodes that hold a virtual address. */
  holders: Set<string>;
}

const isUnhealthy = (member: Member): boolean => !isHealthy(member);

/** The rollout restarts it, or waits for it. */
export const isDue = (member: Member): boolean => member.outdated || isUnhealthy(member);

export async function schedule(
  rollout: Rollout,
  fleet: LiveFleet,
  chosen: Member[],
  { disturbs, isHalfDone = () => false, ...options }: ScheduleOptions,
): Promise<Stage[]> {
  // A pod that an earlier run left must settle before a second node gets the same.
  const isUnproven = ({ daemon, pod, pool }: Member): boolean => {
    const readySince = pod.status?.conditions?.find(({ type }) => type === "Ready")?.lastTransitionTime;
    return daemon.critical && Date.now() - Number(readySince) < rollout.settingsFor(pool).settleSeconds * 1000;
  };
  const goesOn = chosen.some(disturbs);
  const pending = chosen.filter((member) => isDue(member) || disturbs(member) || (goesOn && isUnproven(member)));
  const holders = await holdersAmong(rollout, fleet, pending);
  const byLabel = (node: string): string => zoneOf(rollout, fleet.node(node));
  return stagesOf(pending, { disturbs, isHalfDone, holders, zoneOf: options.zoneOf ?? byLabel });
}

/** The nodes whose pod is to restart and holds an address. One that cannot be asked may. */
async function holdersAmong({ client, warn }: Rollout, fleet: LiveFleet, pending: Member[]): Promise<Set<string>> {
  const holders = new Set<string>();
  for (const member of pending.filter((one) => isGateway(one) && one.outdated)) {
    try {
      if (!skipReasonOf(fleet.node(member.node)) && (await holdsAddress(client, member))) holders.add(member.node);
    } catch (error) {
      warn(`Node ${member.node} is assumed to hold a virtual address: ${(error as Error).message}`);
      holders.add(member.node);
    }
  }
  return holders;
}

async function holdsAddress(client: Client, member: Member): Promise<boolean> {
  return hasStarted(member) && (await member.daemon.holdsAddress?.(askOf(client, member))) === true;
}

/**
 * Whatever holds virtual addresses goes first, because hypervisors may reach their control plane through them. The
 * holders go last, so that an address moves once.
 */
function stagesOf(pending: Member[], { disturbs, isHalfDone, holders, zoneOf }: StageOptions): Stage[] {
  const holdsLast = ({ node, disturbs }: NodeTask): string => (disturbs ? `${Number(holders.has(node))}` : "");
  const byRankAndZone = (task: NodeTask): string =>
    task.disturbs ? `${isHalfDone(task.node) ? ranks.halfDone : rank(task)} ${zoneOf(task.node)}` : "";
  const comesLast = (member: Member): boolean => member.daemon.judgedLast === true && isUnhealthy(member);
  const others = pending.filter((member) => !isGateway(member) && !comesLast(member));
  return [
    ...inStages(tasksOf(pending.filter(isGateway), disturbs), holdsLast),
    ...inStages(tasksOf(others, disturbs), byRankAndZone),
    ...inStages(tasksOf(pending.filter(comesLast), disturbs), byRankAndZone),
  ];
}

/** The lowest goes first, so that this run mends what an earlier one may have broken, or stops there. */
const ranks = { halfDone: 0, brokenByUpdate: 1, unhealthy: 2, halfUpdated: 3, untouched: 4 };

function rank({ members }: NodeTask): number {
  if (members.some((member) => !member.outdated && isUnhealthy(member))) return ranks.brokenByUpdate;
  if (members.some(isUnhealthy)) return ranks.unhealthy;
  return members.some(({ outdated, daemon }) => daemon.critical && !outdated) ? ranks.halfUpdated : ranks.untouched;
}

function tasksOf(members: Member[], disturbs: StageOptions["disturbs"]): NodeTask[] {
  const inOrder = members.toSorted((a, b) => a.daemon.restartOrder - b.daemon.restartOrder);
  return groups(inOrder, ({ node }) => node)
    .map((own) => ({ node: own[0].node, members: own, disturbs: own.some(disturbs) }))
    .sort((a, b) => rank(a) - rank(b) || byName(a.node, b.node));
}

/** By the order of their keys. The tasks that only wait have the empty one. */
function inStages(tasks: NodeTask[], keyOf: (task: NodeTask) => string): Stage[] {
  return groups(tasks, keyOf).sort(([a], [b]) => byName(keyOf(a), keyOf(b)));
}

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
 * The budget of the hypervisors, or that of the nodes with virtual addresses. A task draws on the allowance of the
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
  private restartingElsewhere: string[];

  constructor(
    private readonly plan: RolloutPlan,
    private readonly fleet: LiveFleet,
    private readonly kind: "hypervisors" | "gateways",
    { members, tasks }: { members: Member[]; tasks: NodeTask[] },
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
    const ownNodes = new Set(tasks.filter((task) => task.members.some(needs)).map(({ node }) => node));
    const names = fleet.nodes().map(({ metadata }) => metadata?.name ?? "");
    this.restartingElsewhere = names.filter((node) => !ownNodes.has(node) && this.isRestarting(node));
  }

  get isUsedUp(): boolean {
    return this.whole.isUsedUp;
  }

  /** The nodes that others left restarting, and that are not back yet. */
  downForOthers(): string[] {
    return (this.restartingElsewhere = this.restartingElsewhere.filter((node) => this.isDown(node)));
  }

  allows(task: NodeTask): boolean {
    if (this.allowancesOf(task).some(({ isUsedUp }) => isUsedUp)) return false;
    const { plan, fleet, whole } = this;
    const others = this.downForOthers();
    // It must stay possible to mend a node that is down already.
    if (others.length === 0 || !task.members.some(({ daemon }) => daemon.critical) || this.isDown(task.node))
      return true;
    const zone = zoneOf(plan, fleet.node(task.node));
    return whole.busy + others.length < whole.most && others.every((node) => zoneOf(plan, fleet.node(node)) === zone);
  }

  /** What the task's lock counts against, with all operators' locks. One that takes nothing down needs none. */
  limitsOf({ node, members }: NodeTask): Limits | undefined {
    if (!members.some(({ daemon }) => daemon.critical)) return undefined;
    const { pool = "" } = members.find((member) => member.pool) ?? {};
    const [ofPool, down] = [this.parts.get(pool), this.isDown(node) ? 0 : this.downForOthers().length];
    return { [limitNames[this.kind]]: this.whole.most - down, ...(ofPool && { [limitNames.pool(pool)]: ofPool.most }) };
  }

  take(task: NodeTask): void {
    for (const allowance of this.allowancesOf(task)) allowance.busy++;
  }

  /** A skipped node proves nothing, and so does not raise the limit. */
  giveBack(task: NodeTask, hasSettled: boolean): void {
    for (const allowance of this.allowancesOf(task)) {
      allowance.busy--;
      if (hasSettled) allowance.settled++;
    }
  }

  private allowancesOf({ members }: NodeTask): Allowance[] {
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
    if (!node || skipReasonOf(node)) return false;
    const present = this.fleet
      .membersAmong(this.fleet.podsOn(name))
      .filter(counts)
      .map(({ pod }) => ownerOf(pod));
    return this.daemonSets.some(
      (daemonSet) => !present.includes(daemonSet.metadata?.uid) && runsOn(daemonSet, node, ["NoExecute", "NoSchedule"]),
    );
  }
}
