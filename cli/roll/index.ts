import type { Command } from "commander";
import { planOf } from "../../components/compute-stack/offline";
import { cloudOf } from "../../lib/openstack/cloud";
import { credentialsIn } from "../../lib/openstack/credentials";
import { sessionOf } from "../../lib/openstack/session";
import { commandLine } from "../../lib/shell";
import { readCluster } from "../cluster";
import { printJson } from "../output";
import { stackCommand, stackFlag, type StackOptions } from "../stack-file";
import { rollByHand, type Step, type Summary } from "./by-hand";

interface Options extends StackOptions {
  pool?: string[];
  node?: string[];
  drain?: true;
  force?: true;
  takeOver?: true;
  dryRun?: true;
}

export const roll: Command = stackCommand("roll", async (settings, options: Options) => {
  const { pool, node, drain, force, takeOver, dryRun, json } = options;
  const cloud = drain && cloudOf(sessionOf(await credentialsIn(process.env)));
  // The rollout waits for an unreachable API server, so check first that the cluster can be reached at all.
  const client = await readCluster(settings, (connected) => connected.daemonSets().then(() => connected));

  const summary = await rollByHand(
    {
      client,
      ...planOf(settings).rollout,
      command: commandLine(["computectl", "roll", ...flagsOf(options)]),
      takeOver,
      progress: console.error,
      warn: console.error,
    },
    { pools: pool, nodes: node, cloud, force, dryRun },
  );
  if (json) printJson(summary);
  else console.log(asText(summary));
  process.exitCode = summary.error || summary.steps.some(({ skipped }) => skipped) ? 1 : 0;
})
  .description("restart outdated pods node by node, as pulumi up does, including pools with rollout.manual")
  .option("--pool <name...>", "only the hypervisors of these pools")
  .option("--node <name...>", "only these nodes; with --drain, also when they are up to date")
  .option("--drain", "live-migrate each node's guests away first, with the credentials of OS_CLOUD or OS_*")
  .option("--force", "restart the pods that are up to date too, as nova needs after an OpenStack upgrade")
  .option("--take-over", "in an emergency, stop another operator's rollout or drain by taking its Lease")
  .option("--dry-run", "print the steps, and change nothing")
  .option("--json", "print the steps and their outcome as JSON");

/** Advice to run it again must lead to the same nodes, and to the drain that enables them. */
function flagsOf(options: Options): string[] {
  const { pool, node, drain, force } = options;
  return [
    ...stackFlag(options),
    ...(drain ? ["--drain"] : []),
    ...(force ? ["--force"] : []),
    ...(pool ? ["--pool", ...pool] : []),
    ...(node ? ["--node", ...node] : []),
  ];
}

function asText({ steps, error }: Summary): string {
  return [...steps.map(line), ...(error ? [error] : [])].join("\n") || "Nothing is outdated.";
}

function line({ step, node, drain, restart, done, skipped }: Step): string {
  const work = [...(drain ? ["drain"] : []), ...restart.map((app) => `restart ${app}`)].join(", ");
  const outcome = skipped ? ` (skipped: it ${skipped})` : done ? " (done)" : "";
  return `Step ${step}, node ${node}: ${work || "wait until it is ready"}${outcome}`;
}
