// The rollout's place in an update. A program cannot tell `up` from `refresh --run-program` or from `up --target` on
// something else. Only an update that includes a resource runs its hooks, so a hook on a Stash starts the rollout.
import * as pulumi from "@pulumi/pulumi";
import { type Client, connect } from "../../lib/kube/client";
import type { LiveCluster } from "../../lib/kube/schema";
import { lackOf, missingRights, previewRollout, roll, type RolloutPreview } from "../../lib/rollout/rollout";
import { authoritiesOf } from "../../lib/settings/authorities";
import { purposes } from "../../lib/settings/signers";
import { DaemonPart } from "../../lib/workload/component";
import { isMocked } from "../../lib/workload/engine";
import { awaitNodes } from "./ca-rotation";
import { notChecked, unseenRotations } from "./finding";
import type { Plan } from "./plan";

/** The exit code by which a Node program tells the engine that it has logged its failure itself. */
const failureLogged = 32;

/** What the cluster held before the update changed anything, or why that is not known. */
export interface Ahead {
  cluster?: LiveCluster;
  preview?: RolloutPreview;
  fault?: string;
  /** Those that a preview's identity would lack in a rollout. */
  rights?: string[];
}

export async function lookAhead(plan: Plan, address?: Promise<LiveCluster | undefined>): Promise<Ahead> {
  const cluster = await address;
  if (!cluster) return {};
  try {
    const client = await connect(cluster, plan.settings.namespace);
    const [preview, rights] = await Promise.all([previewRollout(client, plan.rollout), rightsToWarnOf(client)]);
    return { cluster, preview, rights };
  } catch (error) {
    return { cluster, fault: (error as Error).message };
  }
}

/** An identity that may not write is for previews alone, and the preflight has said so. */
async function rightsToWarnOf(client: Client): Promise<string[]> {
  const write = { verb: "patch", group: "apps", resource: "daemonsets" };
  return pulumi.runtime.isDryRun() && (await client.may(write)) ? missingRights(client) : [];
}

/** Restarts outdated pods once `parts` are applied, if a DaemonSet or a CA has changed or pods were due already. */
export async function rollAfter(
  parent: pulumi.ComponentResource,
  name: string,
  plan: Plan,
  parts: pulumi.Resource[],
  ahead: Promise<Ahead>,
): Promise<pulumi.Output<void>> {
  const seen = await ahead;
  const { cluster, preview, fault } = seen;
  const isPreview = pulumi.runtime.isDryRun();
  // An update that could not look goes on to the rollout, which is patient, and fails if it cannot look either.
  const isBlind = fault !== undefined || Boolean(preview?.uncheckedSources.length);
  const due = preview?.due ?? (isBlind && !isPreview ? "not known" : undefined);

  const signers = plan.hypervisors?.[0].issuers;
  const authorities = signers && purposes.flatMap((one) => authoritiesOf(signers, one).map((ca) => ca.name)).join(" ");
  let armed: { hasNewAuthorities: boolean } | undefined;
  const arm: pulumi.ResourceHookFunction = ({ oldInputs }) => {
    const before = (oldInputs?.input as { authorities?: string } | undefined)?.authorities;
    armed = { hasNewAuthorities: before !== undefined && before !== authorities };
  };
  const hooks = isMocked() ? [] : [new pulumi.ResourceHook(name, arm)];
  // The time makes the input differ when a rollout stops twice at the same pod.
  const pods = due && { due, at: isPreview ? pulumi.unknown : new Date().toISOString() };
  const stash = new pulumi.Stash(
    name,
    { input: { generations: generationsOf(parts), authorities, pods } },
    {
      parent,
      dependsOn: parts,
      hooks: { beforeCreate: hooks, beforeUpdate: hooks },
      // That nothing is due any more is no change.
      ignoreChanges: due ? [] : ["input.pods"],
    },
  );
  return stash.urn.apply(() =>
    armed && cluster ? run(parent, plan, cluster, armed.hasNewAuthorities) : foretell(parent, seen),
  );
}

/** Kubernetes counts each change to a DaemonSet's spec, whether a setting, a transform or a refresh led to it. */
function generationsOf(parts: pulumi.Resource[]): Record<string, pulumi.Output<string>> {
  const generations = parts
    .filter((part) => part instanceof DaemonPart)
    .flatMap(({ daemonSets }) => Object.entries(daemonSets))
    .map(([name, { id, metadata }]) => {
      // The id keeps this unknown in the preview of a new DaemonSet, whose dry run has a uid of its own.
      const applied = pulumi.all([id, metadata as pulumi.Output<{ uid?: string; generation?: number } | undefined>]);
      return [
        name,
        pulumi.unsecret(applied.apply(([, live]) => `${live?.generation ?? "next"} of ${live?.uid ?? name}`)),
      ] as const;
    });
  return Object.fromEntries(generations);
}

/** What the rollout would have said, in a run that has none. */
async function foretell(parent: pulumi.Resource, { preview, fault, rights = [] }: Ahead): Promise<void> {
  const { due, left = [], uncheckedSources = [] } = preview ?? {};
  if (due) await pulumi.log.info(`Due for the rollout of \`pulumi up\`: ${due}.`, parent);
  const gaps = [
    ...(fault ? [notChecked("whether pods are due for a restart", fault)] : []),
    ...unseenRotations(uncheckedSources),
  ];
  const lacks = rights.length > 0 ? [lackOf(rights)] : [];
  for (const message of [...left, ...lacks, ...gaps.map((gap) => gap.message)]) await pulumi.log.warn(message, parent);
}

async function run(
  parent: pulumi.Resource,
  { settings, hypervisors, rollout }: Plan,
  cluster: LiveCluster,
  hasNewAuthorities: boolean,
): Promise<void> {
  let shown = "";
  const progress = (message: string): void => {
    if (message !== shown) void pulumi.log.info((shown = message), parent, undefined, true);
  };
  const warn = (message: string): void => void pulumi.log.warn(message, parent);
  try {
    const client = await connect(cluster, settings.namespace, { report: progress });
    await roll({ ...rollout, client, command: "pulumi up", progress, warn });
    if (hasNewAuthorities && hypervisors) {
      await awaitNodes(client, hypervisors[0].issuers, settings.rollout.timeoutSeconds, { progress, warn });
    }
  } catch (error) {
    // A thrown error would be reported late and with a stack, and a logged one alone would not fail the update.
    await pulumi.log.error(error instanceof Error ? error.message : String(error), parent);
    process.exitCode = failureLogged;
  }
}
