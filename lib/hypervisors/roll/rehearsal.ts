// The dry run of `roll --drain`. Hosts start as they would, and end in the order in which they have started.
import { mapAtOnce } from "../../at-once";
import { servesGuests } from "../../daemon";
import type { LiveFleet } from "../../rollout/live-fleet";
import { checkSkip, type NodeResult } from "../../rollout/node-context";
import type { Budget, NodeTask, Stage } from "../../rollout/schedule";
import type { Host } from "../identity";
import { machineNamed } from "../list";
import { hasLibvirt } from "../pods";
import { type GroupReader, groupReader } from "../server-groups";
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

const hostsReadAtOnce = 16;

export async function rehearse(run: Run, { fleet, stages, budget, onTurn }: Rehearsal): Promise<void> {
  const { site, admission, chooser, backlog } = run;
  const tasks = stages.flat();
  const { nova } = site.cloud;
  const groupOf = groupReader(nova, tasks.length > 1 ? await nova.serverGroups().catch(() => undefined) : undefined);
  let count = 0;
  const readings = new Map(
    await mapAtOnce(hostsReadAtOnce, tasks, async (task) => {
      const reading = await readingOf(run, fleet, task, groupOf);
      if (++count % 100 === 0) site.report(`${count} of ${tasks.length} hosts are looked at`);
      return [task, reading] as const;
    }),
  );

  const atWork: { task: NodeTask; host: Host }[] = [];
  for (const stage of stages) {
    const waiting = new Set(stage);
    while (waiting.size + atWork.length > 0) {
      const fits = (task: NodeTask): boolean => atWork.length === 0 || budget.allows(task);
      const task = budget.isUsedUp ? undefined : admission.pick([...waiting]).find(fits);
      if (task) {
        const { host, emptier, skipReason } = readings.get(task) ?? {};
        const isHalfDone = backlog.isHalfDone(task.node, fleet.node(task.node));
        const result = emptier ? await emptier.askToStart({ isHalfDone, dryRun: true }) : { skipReason };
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

async function readingOf(
  run: Run,
  fleet: LiveFleet,
  { node, members }: NodeTask,
  groupOf: GroupReader,
): Promise<{ host?: Host; emptier?: Emptier; skipReason?: string }> {
  const { site, options } = run;
  const machine = machineNamed(site.machines, node);
  const first = members.find(servesGuests);
  const isLeft = isLeftByJob(run, fleet, node);
  const skip = first && !isLeft ? await checkSkip(fleet, first) : {};
  const skipReason = (await objectionTo(run, fleet, node)) ?? skip.skipReason;
  if (skipReason) return { skipReason };
  // Its command has been begun, so it was empty. It may be rebooting just now.
  if (isLeft && options.job && jobStateOf(fleet.node(node))?.step !== "failed") return {};

  try {
    // A dry run restarts no pod, and for the list of one node's pods the API server may read them all.
    const host = await (hasLibvirt(machine) ? site.identities.hostOn(machine) : hostOf(run, machine));
    const emptier = new Emptier(run, host);
    await emptier.read(groupOf);
    return { host, emptier };
  } catch (error) {
    site.signal.throwIfAborted();
    return { skipReason: cannotBeEmptied((error as Error).message) };
  }
}
