import type { Command } from "commander";
import { clusterCommand, type ClusterOptions } from "../cluster";
import type { Frame } from "../frame";
import { linesOf } from "../output";
import { openCloud } from "../site";
import { rollByHand, type Step, type Summary } from "./by-hand";

interface Options extends ClusterOptions {
  pool?: string[];
  node?: string[];
  drain?: true;
  force?: true;
  takeOver?: true;
  dryRun?: true;
}

export function roll(frame: Frame): Command {
  return clusterCommand(frame, "roll", async ({ client, deployed, typed }, options: Options) => {
    const { pool, node, drain, force, takeOver, dryRun } = options;
    const cloud = drain && (await openCloud(frame));
    const command = typed("roll", ...flagsOf(options));
    const summary = await rollByHand(
      { client, ...deployed.rollout, command, takeOver, progress: frame.report, warn: frame.warn },
      { pools: pool, nodes: node, cloud, force, dryRun },
    );
    const isDone = !summary.error && !summary.steps.some(({ skipped }) => skipped);
    return { json: summary, text: asText(summary), exitCode: isDone ? 0 : 1 };
  })
    .description("restart outdated pods node by node, as pulumi up does, including pools with rollout.manual")
    .option("--pool <name...>", "only the hypervisors of these pools")
    .option("--node <name...>", "only these nodes; with --drain, also when they are up to date")
    .option("--drain", "live-migrate each node's guests away first, with the credentials of OS_CLOUD or OS_*")
    .option("--force", "restart the pods that are up to date too, as nova needs after an OpenStack upgrade")
    .option("--take-over", "in an emergency, stop another operator's rollout or drain by taking its Lease")
    .option("--dry-run", "print the steps, and change nothing")
    .option("--json", "print the steps and their outcome as JSON");
}

/** Advice to run it again must lead to the same nodes, and to the drain that enables them. */
function flagsOf(options: Options): string[] {
  const { pool, node, drain, force } = options;
  return [
    ...(drain ? ["--drain"] : []),
    ...(force ? ["--force"] : []),
    ...(pool ? ["--pool", ...pool] : []),
    ...(node ? ["--node", ...node] : []),
  ];
}

function asText({ steps, error }: Summary): string[] {
  const lines = [...steps.map(line), ...(error ? linesOf(error) : [])];
  return lines.length > 0 ? lines : ["Nothing is outdated."];
}

function line({ step, node, drain, restart, done, skipped }: Step): string {
  const work = [...(drain ? ["drain"] : []), ...restart.map((app) => `restart ${app}`)].join(", ");
  const outcome = skipped ? ` (skipped: it ${skipped})` : done ? " (done)" : "";
  return `Step ${step}, node ${node}: ${work || "wait until it is ready"}${outcome}`;
}
