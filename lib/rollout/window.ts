// The sliding window: a node begins as soon as the budget has room for it, and any failure stops them all.
import { isGateway } from "../daemon";
import { markByHand } from "../guard";
import { setMaxListeners } from "node:events";
import type { V1DaemonSet, V1Pod } from "@kubernetes/client-node";
import { few } from "../settings/text";
import { type Stage, type Visit } from "./batches";
import { Budget } from "./budget";
import { type Member, ownerOf } from "./fleet";
import { askHealth, type Health } from "./health";
import type { Lease } from "./lease";
import type { LiveFleet } from "./live-fleet";
import { lookAfter } from "./looking-back";
import type { Rollout } from "./plan";
import { pullImages } from "./pull";
import type { Outcome, Visitor } from "./visitor";

export interface Work {
  stages: Stage[];
  /** Does the work on one node, once that has its images. */
  attend: (visitor: Visitor, members: Member[]) => Promise<Outcome>;
  /** Hears when a node has settled or was passed over, and without an outcome when it has failed, also after that. */
  note?: (visit: Visit, outcome?: Outcome) => void;
}

/** A node that the rollout left unfinished, and went on without. */
export interface Skip extends Outcome {
  node: string;
  excuse: string;
}

const mostAsked = 8;
const mostUnfinishedNamed = 5;

export class Window {
  private readonly halt = new AbortController();
  /** Why it stopped, and what the operator can do. */
  private verdict?: { cause: string; advice?: string };
  private readonly unfinished: string[] = [];
  private readonly begun = new Set<Visit>();
  private readonly unsettled = new Set<Visit>();
  private readonly unwell = new Set<Visit>();
  /** Those that have been unwell, until they have settled anew. */
  private readonly shaken = new Set<Visit>();
  /** Those that were busy at their first turn, and get a second after all the others. */
  private readonly postponed = new Set<Visit>();
  /** The DaemonSets whose new pod has settled on some node, by uid. */
  private readonly proven = new Set<string | undefined>();
  private readonly skipped: Skip[] = [];
  private readonly tasks: Promise<void>[] = [];
  private readonly visits: Visit[];
  /** Those with a pod on a node that is visited. */
  private readonly daemonSets: V1DaemonSet[];
  private asked = 0;
  private wake = (): void => undefined;

  constructor(
    private readonly rollout: Rollout,
    private readonly fleet: LiveFleet,
    private readonly lease: Lease,
    private readonly work: Work,
  ) {
    setMaxListeners(0, this.halt.signal);
    this.visits = work.stages.flat();
    const owners = new Set(this.visits.flatMap(({ node }) => fleet.podsOn(node)).map(ownerOf));
    this.daemonSets = fleet.daemonSets.filter(({ metadata }) => owners.has(metadata?.uid));
  }

  /** `members` are those of the whole fleet. */
  async run(members: Member[]): Promise<Skip[]> {
    const { rollout, fleet, visits } = this;
    const gateways = new Budget(rollout, fleet, "gateways", { members, visits });
    const hypervisors = new Budget(rollout, fleet, "hypervisors", { members, visits });
    fleet.markOldPods();
    const pass = (stage: Stage): Promise<void> =>
      this.pass(stage, stage[0]?.members.some(isGateway) ? gateways : hypervisors);
    const interrupt = (): void => void this.hasStopped();
    rollout.signal?.addEventListener("abort", interrupt);
    for (const stage of this.work.stages) await pass(stage);
    // Stage by stage again, so that two zones never overlap.
    for (const stage of this.work.stages) await pass(stage.filter((visit) => this.postponed.has(visit)));
    rollout.signal?.removeEventListener("abort", interrupt);
    this.stop();
    await Promise.all(this.tasks);
    if (this.verdict) throw new Error(this.account(this.verdict));
    return this.skipped;
  }

  private async pass(stage: Stage, budget: Budget): Promise<void> {
    const { settingsFor, progress } = this.rollout;
    const { timeoutSeconds } = settingsFor();
    const waiting = new Set(stage);
    let [unblockedAt, reported] = [Date.now(), ""];
    while (!this.hasStopped()) {
      if (!this.hindrance()) this.admit(waiting, budget);
      const atWork = this.unsettled.size + this.shaken.size;
      if (waiting.size + atWork === 0) return;

      const obstacle =
        this.fleet.fault ??
        (atWork > 0
          ? undefined
          : `the rollout limit is used up by ${few(budget.downForOthers())}, where pods were restarting already`);
      if (!obstacle) unblockedAt = Date.now();
      else if (Date.now() - unblockedAt >= timeoutSeconds * 1000) {
        const advice = this.mendOrCordon(budget.downForOthers());
        this.stop({ cause: `The rollout stopped: after ${timeoutSeconds} s, ${obstacle}`, advice });
        return;
      } else if (obstacle !== reported) progress(`Waiting: ${(reported = obstacle)}`);
      await this.nextTurn();
    }
  }

  private admit(waiting: Set<Visit>, budget: Budget): void {
    for (const visit of waiting) {
      if (visit.disturbs && budget.isUsedUp) return;
      if (visit.disturbs && !budget.allows(visit)) continue;
      waiting.delete(visit);
      this.tasks.push(this.see(visit, visit.disturbs ? budget : undefined));
    }
  }

  /** All of one node's part in the rollout, which lasts until the rollout ends. */
  private async see(visit: Visit, budget?: Budget): Promise<void> {
    const { node } = visit;
    const isSecondTurn = this.postponed.has(visit);
    const members = isSecondTurn ? this.whatIsLeftOf(visit) : visit.members;
    const owners = members.filter(({ outdated }) => outdated).map(({ pod }) => ownerOf(pod));
    const isFirst = owners.some((owner) => !this.proven.has(owner));
    const visitor = this.visitorFor(visit);
    const leave = (outcome: Outcome): void => {
      const { excuse, isBusy } = outcome;
      this.shaken.delete(visit);
      if (!this.unsettled.delete(visit)) return;
      budget?.giveBack(visit, !excuse);
      if (!excuse) for (const owner of owners) this.proven.add(owner);
      this.wake();
      if (excuse && isBusy && !isSecondTurn) {
        this.postponed.add(visit);
        this.begun.delete(visit);
        visitor.warn(`Node ${node} ${excuse}. It takes servers again, and is tried once more after the others.`);
        return;
      }
      if (excuse) {
        this.skipped.push({ ...outcome, node, excuse });
        visitor.warn(`Skipped node ${node}, which ${excuse}. The next \`${this.rollout.command}\` looks at it again.`);
      }
      this.work.note?.(visit, outcome);
    };
    const unwell = (isUnwell: boolean): void => {
      if (isUnwell) for (const set of [this.unwell, this.shaken]) set.add(visit);
      else this.unwell.delete(visit);
    };

    budget?.take(visit);
    this.begun.add(visit);
    this.unsettled.add(visit);
    try {
      let outcome = await pullImages(visitor, members);
      if (!outcome.excuse) outcome = await this.work.attend(visitor, members);
      if (!outcome.excuse) outcome = await lookAfter(visitor, visit, { isFirst, settled: () => leave({}), unwell });
      if (outcome.excuse) leave(outcome);
      else if (this.unsettled.has(visit))
        this.unfinished.push(`Node ${node} is ready, but has not had its time to settle.`);
    } catch (error) {
      const { message } = error as Error;
      this.work.note?.(visit);
      if (this.hasStopped()) this.unfinished.push(`Node ${node} was not finished: ${message}`);
      else this.stop({ cause: `The rollout stopped at node ${node}: ${message}`, advice: this.mendOrCordon([node]) });
    }
    unwell(false);
  }

  private whatIsLeftOf({ node, members }: Visit): Member[] {
    const present = new Set(this.fleet.podsOn(node).map(({ metadata }) => metadata?.uid));
    return members.map((member) => ({ ...member, outdated: member.outdated && present.has(member.pod.metadata?.uid) }));
  }

  private visitorFor(visit: Visit): Visitor {
    const { client, settingsFor, progress, warn } = this.rollout;
    const step = `Step ${this.visits.indexOf(visit) + 1} of ${this.visits.length}, node ${visit.node}`;
    return {
      client,
      settingsFor,
      fleet: this.fleet,
      lease: this.lease,
      signal: this.halt.signal,
      hindrance: () => this.hindrance(),
      ask: (pod) => this.ask(pod),
      report: (message) => progress(`${step}: ${message}`),
      warn,
    };
  }

  /** A whole fleet may be unready at once. */
  private ask(pod: V1Pod): Promise<Health> | undefined {
    if (this.asked >= mostAsked) return undefined;
    this.asked++;
    return askHealth(this.rollout.client, pod).finally(() => this.asked--);
  }

  private hindrance(): string | undefined {
    if (this.hasStopped()) return "the rollout has stopped";
    const unwell = [...this.unwell].map(({ node }) => node);
    return unwell.length > 0 ? `${few(unwell)} turned unready after a restart` : this.fleet.fault;
  }

  /** It looks for the causes that lie outside the nodes. */
  private hasStopped(): boolean {
    const changed = this.daemonSets.find((daemonSet) => this.fleet.hasChanged(daemonSet))?.metadata?.name;
    if (this.rollout.signal?.aborted) {
      const left = this.visits.filter((visit) => visit.disturbs && !this.begun.has(visit)).map(({ node }) => node);
      const rest = left.length > 0 ? `Still to do: ${few(left)}. ` : "";
      this.stop({ cause: "The rollout was interrupted.", advice: `${rest}Run \`${this.rollout.command}\` to go on.` });
    }
    if (this.lease.lost.aborted)
      this.stop({ cause: `The rollout stopped. ${(this.lease.lost.reason as Error).message}` });
    // A revert has made the waiting nodes current, and any other change must begin with one node.
    if (changed) {
      const advice = `If no other update finishes the work, run \`${this.rollout.command}\` again.`;
      this.stop({ cause: `The rollout stopped: ${changed} was changed or reverted meanwhile.`, advice });
    }
    return this.halt.signal.aborted;
  }

  private stop(verdict?: Window["verdict"]): void {
    if (this.halt.signal.aborted) return;
    this.verdict = verdict;
    this.halt.abort();
    this.fleet.wake();
    this.wake();
  }

  private nextTurn(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, 1000);
      this.wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  private mendOrCordon(nodes: string[]): string {
    const mark = this.rollout.drainGuard ? `${markByHand(nodes)} && ` : "";
    const cordon =
      nodes.length > 0 ? ` To go on regardless, run \`${mark}kubectl cordon ${nodes.join(" ")}\` first.` : "";
    return `Fix the cause or revert the change, then run \`${this.rollout.command}\` again.${cordon}`;
  }

  private account({ cause, advice = "" }: NonNullable<Window["verdict"]>): string {
    const more = this.unfinished.length - mostUnfinishedNamed;
    return [
      cause,
      ...this.unfinished.slice(0, mostUnfinishedNamed),
      ...(more > 0 ? [`${more} more nodes were not finished.`] : []),
      `No further node was touched. ${advice}`.trim(),
    ].join("\n");
  }
}
