import type { Command } from "commander";
import { usualGuestsAtOnce } from "../../lib/hypervisors/drain";
import { type Job, usualJobSeconds } from "../../lib/hypervisors/roll/job";
import { rollByHand, type RollOptions } from "../../lib/hypervisors/roll/roll";
import { prepareLogs, shellCommand } from "../../lib/hypervisors/roll/shell";
import { withLimit } from "../../lib/rollout/schema";
import { type Cluster, clusterCommand } from "../cluster";
import type { Frame } from "../frame";
import { usualTestSeconds } from "../guest-flags";
import { openSite } from "../site";
import { type Options, usualLogDir, withRollFlags, wordsOf } from "./flags";
import { asText } from "./text";

export function roll(frame: Frame): Command {
  const command = clusterCommand(frame, "roll", async (cluster, options: Options) => {
    const { client, deployed, typed } = cluster;
    const { pool, node, zone, selector, force, until, exec, takeOver, dryRun } = options;
    const { report: progress, warn, board } = frame;
    await cluster.warnOfUnapplied();
    const drain = options.drain && (await drainOf(frame, cluster, options));
    const signal = frame.windUpOnInterrupt();
    if (until) progress(`No node starts after ${until.toString()}.`);
    const rollout = {
      ...deployed.rollout,
      settingsFor: withLimit(deployed.rolloutOf, options.nodesAtOnce),
      command: typed("roll", ...wordsOf(command)),
      isAbridged: exec !== undefined,
    };
    const rolled = await rollByHand(
      { ...rollout, client, takeOver, progress, warn, board, signal },
      { pools: pool, nodes: node, zones: zone, selector, drain, force, until, dryRun },
    );
    const { steps, summary, error } = rolled;
    // Under a job's command, a guest stays only with the operator's leave.
    const isEmptied = exec !== undefined || steps.every(({ empty }) => empty !== false);
    const isDone = error === undefined && summary.done === steps.length && isEmptied;
    return { json: rolled, text: asText(rolled, options), exitCode: isDone ? 0 : 1 };
  });
  return withRollFlags(command).description(
    "restart outdated pods node by node, or with --drain and --exec empty, patch and reboot a whole fleet",
  );
}

async function drainOf(frame: Frame, cluster: Cluster, options: Options): Promise<RollOptions["drain"]> {
  const {
    behind,
    guestsAtOnce = usualGuestsAtOnce,
    allowReboot,
    allowUnplug,
    allowStuckGuests,
    allowNoSpare,
  } = options;
  const { image, flavor, volumeType, skip = [], takeOver } = options;
  const network = skip.includes("network") ? undefined : options.network;
  const test = { network, volumeType, skip, nodesAtOnce: 1, timeoutSeconds: usualTestSeconds };
  return {
    site: await openSite(frame, cluster),
    job: await jobOf(frame, options),
    verify: image && flavor ? { image, flavor, ...test } : undefined,
    ...{ behind, guestsAtOnce, allowReboot, allowUnplug, allowStuckGuests, allowNoSpare, takeOver },
  };
}

async function jobOf({ io: { runCommand } }: Frame, options: Options): Promise<Job | undefined> {
  const { exec, kernel, job: name = kernel, logDir = usualLogDir, execTimeoutSeconds = usualJobSeconds } = options;
  if (exec === undefined || name === undefined) return undefined;
  if (!runCommand && !options.dryRun) await prepareLogs(logDir);
  const command = runCommand ? { run: runCommand } : shellCommand(exec, logDir);
  return { name, kernel, command, timeoutSeconds: execTimeoutSeconds };
}
