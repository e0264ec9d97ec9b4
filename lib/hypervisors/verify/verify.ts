import { mapAtOnce } from "../../at-once";
import { type Board, onBoard } from "../../board";
import { UnreadableInput } from "../../input";
import { withLease } from "../../rollout/lease";
import type { Patience } from "../../wait";
import { cordonOn } from "../guard";
import type { Hypervisors } from "../hypervisors";
import type { Host } from "../identity";
import { chooseMachines, type Machine } from "../list";
import { serviceOf, untilOffered } from "../service";
import { deleteServers, deleteVolumes } from "./leftovers";
import { findMaterials, type Materials } from "./materials";
import { Trial } from "./trial";

export const steps = ["boot", "console", "network", "volume", "away", "back", "delete"] as const;
export const skippable = ["console", "network", "volume", "migration"] as const;

type Step = (typeof steps)[number];

export interface VerifyOptions extends Materials {
  nodes: string[];
  skip: (typeof skippable)[number][];
  nodesAtOnce: number;
  timeoutSeconds: number;
  dryRun?: boolean;
  /** Not the site's, on which a command that verifies as one of its steps has its own nodes and count. */
  board?: Board;
}

export interface Verdict {
  node: string;
  /** Every step that was not skipped has passed. */
  passed: boolean;
  steps: Record<Step, { result: "passed" | "failed" | "skipped" | "not-run"; why?: string }>;
}

export function failureIn({ passed, steps: results }: Verdict): string | undefined {
  const step = steps.find((one) => results[one].result === "failed");
  if (step) return `the step ${step} of its verification has failed: ${results[step].why ?? ""}`;
  return passed ? undefined : "its verification was cut short";
}

/** Ctrl-C ends the trials, but not the deleting. */
export async function verifyNodes(site: Hypervisors, options: VerifyOptions): Promise<Verdict[]> {
  const chosen = chooseMachines(site.machines, options.nodes);
  if (chosen.length === 0) throw new UnreadableInput("the stack has no hypervisor; `computectl doctor` says why");
  const network = options.skip.includes("network") ? undefined : options.network;
  const materials = await findMaterials(site.cloud, { ...options, network });
  const verifyOne = (machine: Machine): Promise<Verdict> => verifyNode(site, machine, options, materials);
  const shown = onBoard(options.board, { activity: "verifying", all: chosen.length }, verifyOne);
  return mapAtOnce(options.nodesAtOnce, chosen, shown);
}

async function verifyNode(
  site: Hypervisors,
  machine: Machine,
  options: VerifyOptions,
  materials: Materials,
): Promise<Verdict> {
  const { signal } = site;
  // A request that is cut off may still make a server, which the deleting would then miss.
  const cloud = site.cloud.within({ signal: undefined });
  const { node } = machine;
  const report = (message: string): void => site.report(`node ${node}: ${message}`);
  const patience: Patience = { seconds: options.timeoutSeconds, report };
  const skipped = new Set<Step>(options.skip.flatMap((name) => (name === "migration" ? ["away", "back"] : name)));
  const results = Object.fromEntries(
    steps.map((step) => [step, { result: skipped.has(step) ? "skipped" : "not-run" }]),
  ) as Verdict["steps"];

  async function run<T>(step: Step, work: () => Promise<T>): Promise<T | undefined> {
    const isInterrupted = (): boolean => signal.aborted && step !== "delete";
    if (skipped.has(step) || isInterrupted()) return undefined;
    options.board?.node(node, `verifying: ${step}`);
    try {
      const value = await work();
      results[step] = { result: "passed" };
      report(`${step} has passed`);
      return value;
    } catch (error) {
      if (isInterrupted()) return undefined;
      results[step] = { result: "failed", why: (error as Error).message };
      report(`${step} has failed: ${(error as Error).message}`);
      return undefined;
    }
  }

  async function runSteps(): Promise<void> {
    const trial = await run("boot", async () => {
      const host = await usableHost(site, machine, { ...patience, signal });
      // What a killed run has left may be using up the quota.
      await deleteServers(cloud, node, patience);
      signal.throwIfAborted();
      return Trial.boot(cloud, host, materials, { ...patience, signal });
    });
    if (trial) {
      await run("console", () => trial.readConsole());
      await run("network", () => trial.checkPort());
      await run("volume", () => trial.attachVolume());
      await run("away", () => trial.migrateAway());
      if (results.away.result === "passed") await run("back", () => trial.migrateBack());
    }
    await run("delete", async () => {
      await deleteServers(cloud, node, patience);
      if (!skipped.has("volume")) await deleteVolumes(cloud, node, patience);
    });
  }

  if (!options.dryRun && !signal.aborted) {
    const rule = "Two runs on one node would delete each other's server: try again when that has ended.";
    const scope = { name: `compute-verify-${node}`, rule };
    const claim = { client: site.client, scope, command: site.typed("verify", node), progress: report, signal };
    await withLease(claim, runSteps).catch((error: unknown) => run("boot", () => Promise.reject(error as Error)));
  }
  return { node, passed: steps.every((step) => ["passed", "skipped"].includes(results[step].result)), steps: results };
}

/** The scheduler would only say that it found no valid host. */
async function usableHost(site: Hypervisors, machine: Machine, patience: Patience): Promise<Host> {
  const host = await site.identities.hostOn(machine);
  const { up, disabled, reason } = await serviceOf(site.cloud.nova, host.name);
  if (!up) throw new Error("nova lists the host as down");
  if (disabled) throw new Error(`the host is disabled in nova: ${reason ?? "no reason is given"}`);
  const cordon = await cordonOn(site, machine.node);
  if (cordon) throw new Error(cordon);
  // A node that has just restarted takes servers again by itself.
  await untilOffered(site, host, patience);
  return host;
}
