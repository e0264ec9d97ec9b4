// The dry run of `roll --drain`. Hosts start as they would, and end in the order in which they have started.
import { servesGuests } from "../../daemon";
import type { LiveFleet } from "../../rollout/live-fleet";
import { checkSkip, type NodeResult } from "../../rollout/node-context";
import type { Budget, NodeTask, Stage } from "../../rollout/schedule";
import type { Host } from "../identity";
import { machineNamed } from "../list";
import { hasLibvirt } from "../pods";
import { cannotBeEmptied } from "./admission";
import { Emptier } from "./emptier";
import { jobStateOf } from "./job-state";
import { isLeftByJob, objectionTo } from "./objections";
import { hostOf } from "./outage";
import type { Run } from "./run";

interface Rehearsal {
  fleet: LiveFleet;
  /** With the tasks that drain, and no others. */
  stages: Stage[];
  budget: Budget;
  /** Hears of each host when it starts or is skipped. */
  onTurn: (task: NodeTask, result: NodeResult) => void;
}

export async function rehearse(run: Run, { fleet, stages, budget, onTurn }: Rehearsal): Promise<void> {
  const { admission, chooser, backlog } = run;
  const atWork: { task: NodeTask; host: Host }[] = [];
  for (const stage of stages) {
    const waiting = new Set(stage);
    while (waiting.size + atWork.length > 0) {
      const fits = (task: NodeTask): boolean => atWork.length === 0 || budget.allows(task);
      const task = budget.isUsedUp ? undefined : admission.pick([...waiting]).find(fits);
      if (task) {
        const { host, ...result } = await turnOf(run, fleet, task);
        if (result.isTooEarly) continue;
        waiting.delete(task);
        onTurn(task, result);
        if (result.skipReason) admission.atWork.delete(task.node);
        if (host && result.skipReason) chooser.putBack(host);
        if (!host || result.skipReason) continue;
        budget.take(task);
        atWork.push({ task, host });
        continue;
      }
      const oldest = atWork.shift();
      if (!oldest) break;
      const { node, members } = oldest.task;
      const isUpdated = members.some(({ outdated }) => outdated);
      chooser.takeBackAsPlanned(oldest.host, { isUpdated, isEnabled: backlog.marked.has(node) });
      admission.end(node, true);
      budget.giveBack(oldest.task, true);
    }
  }
}

async function turnOf(run: Run, fleet: LiveFleet, { node, members }: NodeTask): Promise<NodeResult & { host?: Host }> {
  const { site, backlog, options } = run;
  const machine = machineNamed(site.machines, node);
  const first = members.find(servesGuests);
  const isLeft = isLeftByJob(run, fleet, node);
  const skip = first && !isLeft ? await checkSkip(fleet, first) : {};
  const skipReason = (await objectionTo(run, fleet, node)) ?? skip.skipReason;
  if (skipReason) return { skipReason };
  // Its command has been begun, so it was empty. It may be rebooting just now.
  if (isLeft && options.job && jobStateOf(fleet.node(node))?.step !== "failed") return {};

  let host: Host;
  try {
    // A dry run restarts no pod, and for the list of one node's pods the API server may read them all.
    host = await (hasLibvirt(machine) ? site.identities.hostOn(machine) : hostOf(run, machine));
  } catch (error) {
    site.signal.throwIfAborted();
    return { skipReason: cannotBeEmptied((error as Error).message) };
  }
  const isHalfDone = backlog.isHalfDone(node, fleet.node(node));
  return { ...(await new Emptier(run, host).askToStart({ isHalfDone, dryRun: true })), host };
}
