import type { Command } from "commander";
import { describeResult, hasLeft } from "../../lib/hypervisors/result";
import { rollByHand, type Rolled, type Step } from "../../lib/hypervisors/roll/roll";
import { clusterCommand, type ClusterOptions } from "../cluster";
import type { Frame } from "../frame";
import { linesOf } from "../output";
import { openSite } from "../site";

interface Options extends ClusterOptions {
  pool?: string[];
  node?: string[];
  drain?: true;
  force?: true;
  takeOver?: true;
  dryRun?: true;
}

export function roll(frame: Frame): Command {
  return clusterCommand(frame, "roll", async (cluster, options: Options) => {
    const { client, deployed, typed } = cluster;
    const { pool, node, drain, force, takeOver, dryRun } = options;
    await cluster.warnOfUnapplied();
    const site = drain && (await openSite(frame, cluster));
    const signal = frame.windUpOnInterrupt();
    const command = typed("roll", ...flagsOf(options));
    const summary = await rollByHand(
      { client, ...deployed.rollout, command, takeOver, progress: frame.report, warn: frame.warn, signal },
      { pools: pool, nodes: node, site, force, dryRun },
    );
    const isDone =
      !summary.error && !summary.steps.some(({ skipped, empty }) => skipped !== undefined || empty === false);
    return { json: summary, text: asText(summary, dryRun === true), exitCode: isDone ? 0 : 1 };
  })
    .description("restart outdated pods node by node, as pulumi up does, including pools with rollout.manual")
    .option("--pool <name...>", "only the hypervisors of these pools")
    .option("--node <name...>", "only these nodes; with --drain, also when they are up to date")
    .option("--drain", "move each node's guests away first, with the credentials of OS_CLOUD or OS_*")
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

function asText({ steps, error }: Rolled, isDryRun: boolean): string[] {
  const remains = ({ node, empty, guests = [], strays = [] }: Step): string[] => {
    const lines = describeResult({ guests: guests.filter((one) => !hasLeft(one)), strays }, isDryRun);
    return empty === false
      ? [`${node} ${isDryRun ? "would NOT be" : "was NOT"} emptied.`, ...lines.map((one) => `  ${one}`)]
      : [];
  };
  const lines = [...steps.map(line), ...steps.flatMap(remains), ...(error ? linesOf(error) : [])];
  return lines.length > 0 ? lines : ["Nothing is outdated."];
}

function line({ step, node, drain, restart, done, skipped }: Step): string {
  const work = [...(drain ? ["drain"] : []), ...restart.map((app) => `restart ${app}`)].join(", ");
  const outcome = skipped ? ` (skipped: it ${skipped})` : done ? " (done)" : "";
  return `Step ${step}, node ${node}: ${work || "wait until it is ready"}${outcome}`;
}
