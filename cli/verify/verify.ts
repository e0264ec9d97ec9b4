import { mapAtOnce } from "../../lib/at-once";
import { UnreadableInput } from "../../lib/input";
import { type Patience } from "../../lib/wait";
import type { Site } from "../../lib/hypervisors/site";
import { untilOffered } from "../drain/marks";
import { chooseNodes, type Host, hostOn, type Pods } from "../guests/hosts";
import { deleteServers, deleteVolumes } from "./leftovers";
import { findMaterials, type Materials } from "./materials";
import { Trial } from "./trial";

export const steps = ["boot", "console", "network", "volume", "away", "back", "delete"] as const;
export const skippable = ["console", "network", "volume", "migration"] as const;

type Step = (typeof steps)[number];

export interface Order extends Materials {
  nodes: string[];
  skip: (typeof skippable)[number][];
  nodesAtOnce: number;
  timeoutSeconds: number;
  dryRun?: boolean;
}

export interface Verdict {
  node: string;
  /** Every step that was not skipped has passed. */
  passed: boolean;
  steps: Record<Step, { result: "passed" | "failed" | "skipped" | "not-run"; why?: string }>;
}

export interface Operator {
  progress: (message: string) => void;
  /** Ends the trials, but not the deleting. */
  signal: AbortSignal;
}

export async function verifyNodes(site: Site, order: Order, operator: Operator): Promise<Verdict[]> {
  const chosen = await chooseNodes(site, order.nodes);
  if (chosen.length === 0) throw new UnreadableInput("the stack has no hypervisor; `computectl doctor` says why");
  const network = order.skip.includes("network") ? undefined : order.network;
  const materials = await findMaterials(site.cloud, { ...order, network });
  return mapAtOnce(order.nodesAtOnce, chosen, (pods) => verifyNode(site, pods, order, materials, operator));
}

async function verifyNode(
  site: Site,
  pods: Pods,
  order: Order,
  materials: Materials,
  operator: Operator,
): Promise<Verdict> {
  const { cloud } = site;
  const { node } = pods[0];
  const { signal } = operator;
  const report = (message: string): void => operator.progress(`node ${node}: ${message}`);
  const patience: Patience = { seconds: order.timeoutSeconds, report };
  const skipped = new Set<Step>(order.skip.flatMap((name) => (name === "migration" ? ["away", "back"] : name)));
  const results = Object.fromEntries(
    steps.map((step) => [step, { result: skipped.has(step) ? "skipped" : "not-run" }]),
  ) as Verdict["steps"];

  async function run<T>(step: Step, work: () => Promise<T>): Promise<T | undefined> {
    const isInterrupted = (): boolean => signal.aborted && step !== "delete";
    if (skipped.has(step) || isInterrupted()) return undefined;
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

  if (!order.dryRun && !signal.aborted) {
    const trial = await run("boot", async () => {
      const host = await usableHost(site, pods, { ...patience, signal });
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
  return { node, passed: steps.every((step) => ["passed", "skipped"].includes(results[step].result)), steps: results };
}

/** The scheduler would only say that it found no valid host. */
async function usableHost(site: Site, pods: Pods, patience: Patience): Promise<Host> {
  const host = await hostOn(site, pods);
  const { up, disabled, reason } = host.service;
  if (!up) throw new Error("nova lists the host as down");
  if (disabled) throw new Error(`the host is disabled in nova: ${reason ?? "no reason is given"}`);
  // A node that has just restarted takes servers again by itself.
  await untilOffered(site.cloud, host, patience);
  return host;
}
