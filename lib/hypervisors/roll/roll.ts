// The rollout of `pulumi up`, on the nodes that an operator chooses, with a drain before each and a count after.
import { UnreadableInput } from "../../input";
import type { NodeResult } from "../../rollout/node-context";
import type { Rollout } from "../../rollout/plan";
import { type RolloutOptions, runRollout } from "../../rollout/rollout";
import type { NodeTask } from "../../rollout/schedule";
import type { Hypervisors } from "../hypervisors";
import { addProjectNames } from "../projects";
import type { Entry } from "../result";
import { type Choice, chosenNodes } from "./choice";
import { type Draining, draining } from "./draining";
import { restartInPlace } from "./guests";
import type { DrainingOptions, Findings } from "./run";

export interface RollOptions extends Choice {
  /** With it, each node is drained first. */
  drain?: DrainingOptions & { site: Hypervisors };
  /** Restarts current pods too. */
  force?: boolean;
  /** No node starts after it. */
  until?: Date;
  dryRun?: boolean;
}

export interface Step extends Findings {
  /** Its place in the order. */
  step: number;
  node: string;
  drain: boolean;
  restart: string[];
  done: boolean;
  /** Why the node was skipped. */
  skipped?: string;
}

/** Counts of nodes. In a dry run, `done` are those that would be. */
export interface Summary {
  done: number;
  /** By an earlier run of the job. */
  doneBefore: number;
  skipped: number;
  /** The run stopped, or its closing time came, before they were done. */
  left: number;
  migrations: number;
}

export interface Rolled {
  steps: Step[];
  summary: Summary;
  error?: string;
}

export async function rollByHand(rollout: Rollout, options: RollOptions): Promise<Rolled> {
  const { drain, until, dryRun } = options;
  const steps = new Steps();
  let drained: Draining | undefined;
  let error: string | undefined;
  try {
    const listener = { note: steps.note, onTurn: steps.end };
    drained = drain && (await draining(rollout, drain.site, { ...options, ...drain }, listener));
    const own = drained ?? (await restarting(rollout, options));
    await runRollout(rollout, {
      ...own,
      dryRun,
      isTooLate: ({ node }) => until !== undefined && Date.now() >= Number(until) && !own.isHalfDone?.(node),
      async onStages(stages, run) {
        for (const task of stages.flat()) steps.add(task, drained?.drains(task) ?? false);
        await own.onStages?.(stages, run);
      },
      onNodeEnd(task, result) {
        own.onNodeEnd?.(task, result);
        steps.end(task, result);
        if (drained?.drains(task) && result && !result.skipReason)
          rollout.progress(`node ${task.node}: done (${steps.tally()})`);
      },
    });
    const { due = [], absent = [] } = drained?.hosts() ?? {};
    for (const node of due) steps.addPodless(node, dryRun === true && absent.includes(node));
    if (!dryRun) await drained?.confirm(steps.guests(), steps.unfinished());
  } catch (cause) {
    if (cause instanceof UnreadableInput) throw cause;
    error = (cause as Error).message;
  }
  const all = steps.inOrder(dryRun === true);
  const guests = steps.guests();
  if (drain) await addProjectNames(drain.site, guests);

  const skipped = all.filter((step) => step.skipped).length;
  const done = all.filter((step) => (dryRun ? !step.skipped && !error : step.done)).length;
  const summary = {
    done,
    doneBefore: drain?.job ? (drained?.hosts().others.filter((node) => !steps.has(node)).length ?? 0) : 0,
    skipped,
    left: all.length - done - skipped,
    migrations: guests.filter(({ outcome }) => outcome === "moved").length,
  };
  return { steps: all, summary, error };
}

async function restarting(rollout: Rollout, options: RollOptions): Promise<RolloutOptions> {
  const isChosen = await chosenNodes(rollout, options);
  return {
    choose: (members) =>
      members.filter(isChosen).map((one) => ({ ...one, outdated: one.outdated || options.force === true })),
    runNode: restartInPlace,
  };
}

/** Drained hosts start as there is room for them, so their order is known only afterwards. */
class Steps {
  private readonly all = new Map<NodeTask | string, Step>();
  /** By node, in the order of their turns. */
  private readonly drained = new Map<string, Step>();
  private readonly turns = new Set<Step>();

  add(task: NodeTask, drain: boolean): void {
    const { node, members } = task;
    const restart = members.filter(({ outdated }) => outdated).map(({ app }) => app);
    const step = { step: 0, node, drain, restart, done: false };
    this.all.set(task, step);
    if (drain) this.drained.set(node, step);
  }

  /** The rollout goes by pods, and would pass such a node over without a word. */
  addPodless(node: string, isAwaited: boolean): void {
    const skipped = isAwaited ? undefined : "has no pod of this stack";
    if (!this.drained.has(node)) this.all.set(node, { step: 0, node, drain: true, restart: [], done: false, skipped });
  }

  guests(): Entry[] {
    return [...this.all.values()].flatMap((step) => step.guests ?? []);
  }

  unfinished(): string[] {
    return [...this.all.values()].flatMap(({ node, done, empty }) => (done && empty !== false ? [] : node));
  }

  has(node: string): boolean {
    return [...this.all.values()].some((step) => step.node === node);
  }

  readonly note = (node: string, findings: Findings): void => {
    const step = this.drained.get(node);
    if (step) this.turns.add(Object.assign(step, findings));
  };

  readonly end = (task: NodeTask, result?: NodeResult): void => {
    const step = this.all.get(task);
    if (!step) return;
    Object.assign(step, { done: result !== undefined && !result.skipReason, skipped: result?.skipReason });
    if (step.drain) this.turns.add(step);
  };

  tally(): string {
    return `${[...this.drained.values()].filter(({ done }) => done).length} of ${this.drained.size}`;
  }

  inOrder(isDryRun: boolean): Step[] {
    const planned = [...this.all.values()];
    const drained = [...new Set([...this.turns, ...planned.filter(({ drain }) => drain)])].values();
    return planned.map((place, index) => {
      const step = place.drain ? (drained.next().value ?? place) : place;
      return { ...step, step: index + 1, done: step.done && !isDryRun };
    });
  }
}
