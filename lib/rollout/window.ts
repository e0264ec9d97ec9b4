// The sliding window: a node begins as soon as the budget has room for it, and any failure stops them all.
import { setMaxListeners } from "node:events";
import type { V1DaemonSet, V1Pod } from "@kubernetes/client-node";
import { isGateway } from "../daemon";
import { few } from "../settings/text";
import { type Member, ownerOf } from "./fleet";
import { askHealth, type Health } from "./health";
import type { LiveFleet } from "./live-fleet";
import { limitNames, type Limits, type Locks, readLocks } from "./locks";
import { type NodeContext, NodeFailure, type NodeResult } from "./node-context";
import { againOf, type Rollout } from "./plan";
import { monitorNode } from "./readiness";
import { Budget, type NodeTask, type Stage } from "./schedule";

export interface WindowOptions {
  stages: Stage[];
  /** Does the work on one node. */
  runNode: (context: NodeContext, members: Member[]) => Promise<NodeResult>;
  /** Those of a stage's waiting tasks that may begin now, the best first. By default all, in their order. */
  pick?: (waiting: NodeTask[]) => NodeTask[];
  /** What else a task's lock counts against. */
  limitsOf?: (task: NodeTask) => Limits;
  /** Whether a waiting task is to be left for another run. */
  isTooLate?: (task: NodeTask) => boolean;
  /** Whether someone who holds no lock on a node has taken it out of service. */
  isSetAside?: (node: string) => Promise<boolean>;
  /** Hears when a node has settled or was passed over, and without a result when it has failed, also after that. */
  onNodeEnd?: (task: NodeTask, result?: NodeResult) => void;
}

/** A node that the rollout left unfinished, and went on without. */
export interface SkippedNode extends NodeResult {
  node: string;
  skipReason: string;
}

const mostAsked = 8;
const mostUnfinishedNamed = 5;

export class Window {
  private readonly halt = new AbortController();
  /** Why it stopped, and what the operator can do. */
  private failure?: { cause: string; advice?: string };
  private readonly unfinished: string[] = [];
  private readonly begun = new Set<NodeTask>();
  private readonly unsettled = new Set<NodeTask>();
  private readonly unhealthy = new Set<NodeTask>();
  /** Those that have been unhealthy, until they have settled anew. */
  private readonly resettling = new Set<NodeTask>();
  /** Those that were busy at their first turn, and get a second after all the others. */
  private readonly postponed = new Set<NodeTask>();
  /** The DaemonSets whose new pod has settled on some node, by uid. */
  private readonly proven = new Set<string | undefined>();
  private readonly skipped: SkippedNode[] = [];
  private readonly running = new Set<Promise<void>>();
  /** Of the stage that is under way. */
  private waiting = new Set<NodeTask>();
  private readonly tasks: NodeTask[];
  /** Those with a pod on a node that has a task, unless the tasks only drain. */
  private readonly daemonSets: V1DaemonSet[];
  private asked = 0;
  private ended = 0;
  private wake = (): void => undefined;

  constructor(
    private readonly rollout: Rollout,
    private readonly fleet: LiveFleet,
    private readonly locks: Locks,
    private readonly options: WindowOptions,
  ) {
    setMaxListeners(0, this.halt.signal);
    this.tasks = options.stages.flat();
    const owners = new Set(this.tasks.flatMap(({ node }) => fleet.podsOn(node)).map(ownerOf));
    const restarts = this.tasks.some(({ members }) => members.some(({ outdated }) => outdated));
    const onlyDrains = !restarts && this.tasks.some(({ disturbs }) => disturbs);
    this.daemonSets = onlyDrains ? [] : fleet.daemonSets.filter(({ metadata }) => owners.has(metadata?.uid));
  }

  /** `members` are those of the whole fleet. */
  async run(members: Member[]): Promise<SkippedNode[]> {
    const { rollout, fleet, tasks } = this;
    const gateways = new Budget(rollout, fleet, "gateways", { members, tasks });
    const hypervisors = new Budget(rollout, fleet, "hypervisors", { members, tasks });
    fleet.markOldPods();
    const pass = (stage: Stage): Promise<void> =>
      this.pass(stage, stage[0]?.members.some(isGateway) ? gateways : hypervisors);
    const interrupt = (): void => void this.hasStopped();
    rollout.signal?.addEventListener("abort", interrupt);
    for (const stage of this.options.stages) await pass(stage);
    // Stage by stage again, so that two zones never overlap.
    for (const stage of this.options.stages) await pass(stage.filter((task) => this.postponed.has(task)));
    rollout.signal?.removeEventListener("abort", interrupt);
    this.stop();
    await Promise.all(this.running);
    if (this.failure) throw new Error(this.describeFailure(this.failure));
    return this.skipped;
  }

  private async pass(stage: Stage, budget: Budget): Promise<void> {
    const { settingsFor, progress } = this.rollout;
    const { timeoutSeconds } = settingsFor();
    const waiting = (this.waiting = new Set(stage));
    let [unblockedAt, reported] = [Date.now(), ""];
    while (!this.hasStopped()) {
      const turn = this.nextTurn();
      for (const task of waiting) if (this.options.isTooLate?.(task)) waiting.delete(task);
      const wait = this.blockedBy() ? undefined : await this.admit(budget);
      const atWork = this.unsettled.size + this.resettling.size;
      if (waiting.size + atWork === 0) return;

      const obstacle = this.fleet.fault ?? (atWork > 0 ? undefined : wait?.message);
      // Another operator who is alive has time limits of its own.
      if (!obstacle || wait?.isForOperator) unblockedAt = Date.now();
      if (obstacle && Date.now() - unblockedAt >= timeoutSeconds * 1000) {
        const advice = this.adviceFor(budget.downForOthers());
        this.stop({ cause: `The rollout stopped: after ${timeoutSeconds} s, ${obstacle}`, advice });
        return;
      }
      if (obstacle && obstacle !== reported) progress(`Waiting: ${(reported = obstacle)}`);
      await turn;
    }
  }

  /** Begins the tasks for which there is room, and says what the first of the others waits for. */
  private async admit(budget: Budget): Promise<{ message: string; isForOperator?: true } | undefined> {
    const { pick = (tasks: NodeTask[]) => tasks, limitsOf } = this.options;
    let wait: Awaited<ReturnType<Window["admit"]>>;
    if (budget.isUsedUp && [...this.waiting].every(({ disturbs }) => disturbs)) return undefined;
    for (const task of pick([...this.waiting])) {
      if (task.disturbs && budget.isUsedUp) break;
      if (task.disturbs && !budget.allows(task)) {
        wait ??= {
          message: `the rollout limit is used up by ${few(budget.downForOthers())}, where pods were restarting already`,
        };
        continue;
      }
      const limits = task.disturbs ? budget.limitsOf(task) : undefined;
      let obstacle;
      try {
        obstacle = limits && (await this.locks.take(task.node, { ...limits, ...limitsOf?.(task) }));
      } catch (error) {
        return { message: (error as Error).message };
      }
      if (obstacle) {
        wait ??= { message: obstacle.message, isForOperator: true };
        if (obstacle.limit === limitNames.hypervisors) break;
        continue;
      }
      // The request took time.
      if (this.blockedBy()) {
        this.locks.give(task.node);
        return undefined;
      }
      this.waiting.delete(task);
      const run = this.runTask(task, task.disturbs ? budget : undefined).finally(() => this.running.delete(run));
      this.running.add(run);
    }
    return wait;
  }

  /** All of one node's part in the rollout, which lasts until the rollout ends. */
  private async runTask(task: NodeTask, budget?: Budget): Promise<void> {
    const { node } = task;
    const isSecondTurn = this.postponed.has(task);
    const members = isSecondTurn ? this.whatIsLeftOf(task) : task.members;
    const owners = members.filter(({ outdated }) => outdated).map(({ pod }) => ownerOf(pod));
    const isFirst = owners.some((owner) => !this.proven.has(owner));
    const context = this.contextFor(task);
    const finish = (result: NodeResult): void => {
      const { skipReason, isBusy, isTooEarly } = result;
      this.resettling.delete(task);
      if (!this.unsettled.delete(task)) return;
      budget?.giveBack(task, !skipReason && !isTooEarly);
      this.locks.give(node);
      this.rollout.board?.node(node);
      this.wake();
      if (isTooEarly) {
        this.begun.delete(task);
        this.waiting.add(task);
        return;
      }
      if (!skipReason) for (const owner of owners) this.proven.add(owner);
      if (skipReason && isBusy && !isSecondTurn) {
        this.postponed.add(task);
        this.begun.delete(task);
        context.warn(`Node ${node} ${skipReason}. It takes servers again, and is tried once more after the others.`);
        return;
      }
      if (skipReason) {
        this.skipped.push({ ...result, node, skipReason });
        const next = this.rollout.isAbridged ? "run" : `\`${this.rollout.command}\``;
        context.warn(`Skipped node ${node}, which ${skipReason}. The next ${next} looks at it again.`);
      }
      this.rollout.board?.count(++this.ended, this.tasks.length);
      this.options.onNodeEnd?.(task, result);
    };
    const setUnhealthy = (isUnhealthy: boolean): void => {
      if (isUnhealthy) for (const set of [this.unhealthy, this.resettling]) set.add(task);
      else this.unhealthy.delete(task);
    };

    const isTaken = async (): Promise<boolean> =>
      !this.unsettled.has(task) &&
      ((await readLocks(this.rollout.client).catch(() => [])).some((lock) => lock.node === node) ||
        (await this.options.isSetAside?.(node)) === true);

    budget?.take(task);
    this.begun.add(task);
    this.unsettled.add(task);
    try {
      let result = await this.options.runNode(context, members);
      if (!result.skipReason && !result.isTooEarly)
        result = await monitorNode(context, task, {
          isFirst,
          settled: () => finish({}),
          unhealthy: setUnhealthy,
          isTaken,
        });
      if (result.skipReason ?? result.isTooEarly) finish(result);
      else if (this.unsettled.has(task))
        this.unfinished.push(`Node ${node} is ready, but has not had its time to settle.`);
    } catch (error) {
      const { message } = error as Error;
      this.rollout.board?.node(node);
      this.options.onNodeEnd?.(task);
      if (this.hasStopped()) this.unfinished.push(`Node ${node} was not finished: ${message}`);
      else {
        const advice = error instanceof NodeFailure ? error.advice : this.adviceFor([node]);
        this.stop({ cause: `The rollout stopped at node ${node}: ${message}`, advice });
      }
    }
    setUnhealthy(false);
  }

  private whatIsLeftOf({ node, members }: NodeTask): Member[] {
    const present = new Set(this.fleet.podsOn(node).map(({ metadata }) => metadata?.uid));
    return members.map((member) => ({ ...member, outdated: member.outdated && present.has(member.pod.metadata?.uid) }));
  }

  private contextFor(task: NodeTask): NodeContext {
    const { client, settingsFor, progress, warn } = this.rollout;
    const { node } = task;
    const step = this.options.pick ? "" : `Step ${this.tasks.indexOf(task) + 1} of ${this.tasks.length}, `;
    const stopped = new AbortController();
    setMaxListeners(0, stopped.signal);
    let lastReport = "it was interrupted";
    this.halt.signal.addEventListener("abort", () => stopped.abort(new Error(lastReport)));
    return {
      client,
      settingsFor,
      fleet: this.fleet,
      lease: this.locks,
      signal: stopped.signal,
      blockedBy: () => this.blockedBy(),
      ask: (pod) => this.ask(pod),
      report: (message) => {
        if (this.unsettled.has(task)) this.rollout.board?.node(node, message);
        progress(`${step}node ${node}: ${(lastReport = message)}`);
      },
      warn,
    };
  }

  /** A whole fleet may be unready at once. */
  private ask(pod: V1Pod): Promise<Health> | undefined {
    if (this.asked >= mostAsked) return undefined;
    this.asked++;
    return askHealth(this.rollout.client, pod).finally(() => this.asked--);
  }

  private blockedBy(): string | undefined {
    if (this.hasStopped()) return "the rollout has stopped";
    const unhealthy = [...this.unhealthy].map(({ node }) => node);
    return unhealthy.length > 0 ? `${few(unhealthy)} turned unready after a restart` : this.fleet.fault;
  }

  /** It looks for the causes that lie outside the nodes. */
  private hasStopped(): boolean {
    const changed = this.daemonSets.find((daemonSet) => this.fleet.hasChanged(daemonSet))?.metadata?.name;
    if (this.rollout.signal?.aborted) {
      const left = this.tasks.filter((task) => task.disturbs && !this.begun.has(task)).map(({ node }) => node);
      const rest = left.length > 0 ? `Still to do: ${few(left)}. ` : "";
      this.stop({ cause: "The rollout was interrupted.", advice: `${rest}Run ${this.again} to go on.` });
    }
    if (this.locks.lost.aborted)
      this.stop({ cause: `The rollout stopped. ${(this.locks.lost.reason as Error).message}` });
    // A revert has made the waiting nodes current, and any other change must begin with one node.
    if (changed) {
      const advice = `If no other update finishes the work, run ${this.again} again.`;
      this.stop({ cause: `The rollout stopped: ${changed} was changed or reverted meanwhile.`, advice });
    }
    return this.halt.signal.aborted;
  }

  private stop(failure?: Window["failure"]): void {
    if (this.halt.signal.aborted) return;
    this.failure = failure;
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

  private adviceFor(nodes: string[]): string {
    const cordon = nodes.length > 0 ? ` To go on regardless, run \`kubectl cordon ${nodes.join(" ")}\` first.` : "";
    return `Fix the cause or revert the change, then run ${this.again} again.${cordon}`;
  }

  private get again(): string {
    return againOf(this.rollout);
  }

  private describeFailure({ cause, advice = "" }: NonNullable<Window["failure"]>): string {
    const more = this.unfinished.length - mostUnfinishedNamed;
    return [
      cause,
      ...this.unfinished.slice(0, mostUnfinishedNamed),
      ...(more > 0 ? [`${more} more nodes were not finished.`] : []),
      `No further node was touched. ${advice}`.trim(),
    ].join("\n");
  }
}
