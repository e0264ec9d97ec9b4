// Gives each node that calls for something one turn at a time, and another after a pause while that is not done.
import { setMaxListeners } from "node:events";
import type { V1Node } from "@kubernetes/client-node";
import { nameOf } from "../../kube/mirror";
import { isFenced } from "../fencing/taint";
import { drain, resume } from "./cordons";
import { type Duty, dutyOf, type Leader, type Outcome, type Turn } from "./duties";
import type { Reason } from "./journal";
import type { Blocker } from "./metrics";
import { evacuate, fence, readmit } from "./recovery";
import type { HourlyLimit } from "./restraint";

interface Handler {
  work: (turn: Turn, limit: HourlyLimit) => Promise<Outcome>;
  /** If it throws. */
  reason: Reason;
  blocker: Blocker;
}

const handlers: Record<Duty, Handler> = {
  drain: { work: drain, reason: "DrainFailed", blocker: "drain" },
  resume: { work: resume, reason: "ResumeFailed", blocker: "resume" },
  fence: { work: fence, reason: "NotFenced", blocker: "not-fenced" },
  evacuate: { work: evacuate, reason: "EvacuationFailed", blocker: "evacuation" },
  readmit: { work: readmit, reason: "ReadmissionFailed", blocker: "readmission" },
};

/** Of each duty, since each turn holds lists of the whole fleet. */
const turnsAtOnce = 8;
/** The pause before the next turn is a share of the time so far, within these limits. */
const pauses = { share: 0.1, soonSeconds: 5, laterSeconds: 60, mostSeconds: 900 };

interface Task {
  duty: Duty;
  since: number;
  dueAt: number;
  blocker?: Blocker;
  turn?: { stop: AbortController; ended: Promise<void> };
}

export class Dispatcher {
  private readonly tasks = new Map<string, Task>();

  constructor(
    private readonly context: Leader,
    private readonly limit: HourlyLimit,
  ) {}

  blocked(): { node: string; reason: Blocker }[] {
    return [...this.tasks].flatMap(([node, { blocker }]) => (blocker ? { node, reason: blocker } : []));
  }

  dispatch(nodes: V1Node[]): void {
    const duties = new Map(nodes.map((node) => [nameOf(node), dutyOf(node, this.context.view)]));
    const atWork = new Map<Duty, number>();
    for (const [name, { duty, turn }] of this.tasks) {
      const wanted = duties.get(name);
      if (turn) atWork.set(duty, (atWork.get(duty) ?? 0) + 1);
      else if (wanted !== duty) this.tasks.delete(name);
      // An evacuation sees for itself that its host is back, and must follow the servers that are on their way.
      if (wanted && wanted !== duty && (duty === "drain" || duty === "resume")) turn?.stop.abort();
    }

    for (const node of nodes) {
      const duty = duties.get(nameOf(node));
      if (!duty) continue;
      const task = this.tasks.get(nameOf(node)) ?? { duty, since: Date.now(), dueAt: 0 };
      this.tasks.set(nameOf(node), task);
      const busy = atWork.get(duty) ?? 0;
      if (task.turn || Date.now() < task.dueAt || busy >= turnsAtOnce) continue;
      atWork.set(duty, busy + 1);
      const stop = new AbortController();
      task.turn = { stop, ended: this.take(node, task, stop.signal).finally(() => (task.turn = undefined)) };
    }
  }

  async ended(): Promise<void> {
    await Promise.all([...this.tasks.values()].flatMap(({ turn }) => turn?.ended ?? []));
  }

  private async take(node: V1Node, task: Task, stop: AbortSignal): Promise<void> {
    const { view, journal } = this.context;
    const { work, reason, blocker } = handlers[task.duty];
    const signal = AbortSignal.any([this.context.signal, stop]);
    setMaxListeners(0, signal);
    const outcome = await work({ ...this.context, node, since: task.since, signal }, this.limit).catch(
      (error: unknown): Outcome => {
        if (signal.aborted) return { retry: "soon" };
        journal.tell(node, reason, (error as Error).message);
        return { retry: task.duty === "drain" ? "later" : "soon", blocker };
      },
    );

    // Its own taint makes a host that was fenced one to evacuate, which this turn has tried already.
    if (task.duty === "fence" && isFenced(view.node(nameOf(node)) ?? node)) task.duty = "evacuate";
    const least = outcome.retry === "soon" ? pauses.soonSeconds : pauses.laterSeconds;
    const seconds = Math.min(Math.max(least, (pauses.share * (Date.now() - task.since)) / 1000), pauses.mostSeconds);
    task.dueAt = outcome.retry ? Date.now() + seconds * 1000 : Infinity;
    task.blocker = outcome.blocker;
  }
}
