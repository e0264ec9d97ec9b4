// The rollout's place in an update. A program cannot tell `up` from `refresh --run-program` or from `up --target` on
// something else. Only an update that includes a resource runs its hooks, so a hook on a Stash starts the rollout.
import * as pulumi from "@pulumi/pulumi";
import { type Client, connect } from "../../lib/kube/client";
import type { LiveCluster } from "../../lib/kube/schema";
import { lackOf, missingRights, previewRollout, roll, type RolloutPreview } from "../../lib/rollout/rollout";
import { authoritiesOf } from "../../lib/settings/authorities";
import { purposes } from "../../lib/settings/signers";
import { DaemonPart } from "../../lib/workload/component";
import { valueIfKnown } from "../../lib/workload/engine";
import { awaitNodes, type Voice } from "./ca-rotation";
import { failure, type Failures } from "./failures";
import { notChecked, unseenRotations } from "./finding";
import type { Plan } from "./plan";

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

/** Restarts outdated pods once `parts` are applied, if a DaemonSet has changed or pods were due already. */
export async function rollAfter(
  failures: Failures,
  name: string,
  plan: Plan,
  parts: pulumi.Resource[],
  ahead: Promise<Ahead>,
): Promise<void> {
  const { parent } = failures;
  const seen = await ahead;
  const { cluster, preview, fault } = seen;
  const isPreview = pulumi.runtime.isDryRun();
  // An update that could not look goes on to the rollout, which is patient, and fails if it cannot look either.
  const isBlind = fault !== undefined || Boolean(preview?.uncheckedSources.length);
  const due = preview?.due ?? (isBlind && !isPreview ? "not known" : undefined);

  const trigger = { isArmed: false };
  const hooks = await failures.before(name, () => void (trigger.isArmed = true));
  // The time makes the input differ when a rollout stops twice at the same pod.
  const pods = due && { due, at: isPreview ? pulumi.unknown : new Date().toISOString() };
  const stash = new pulumi.Stash(
    name,
    { input: { generations: generationsOf(parts), pods } },
    {
      parent,
      dependsOn: parts,
      hooks,
      // That nothing is due any more is no change.
      ignoreChanges: due ? [] : ["input.pods"],
    },
  );
  await valueIfKnown(stash.urn);
  if (!trigger.isArmed || !cluster) await foretell(parent, seen);
  else if (!(await succeeds(failures, (signal) => run(parent, plan, cluster, signal))))
    await failures.fail(`${name}-stopped`, failure("the rollout did not finish"));
  await awaitAuthorities(failures, `${name}-authorities`, plan, cluster, stash);
}

/** This Stash takes the CAs only once the nodes have, so that each `up` waits for them until then. */
async function awaitAuthorities(
  failures: Failures,
  name: string,
  { settings, hypervisors }: Plan,
  cluster: LiveCluster | undefined,
  rollout: pulumi.Stash,
): Promise<void> {
  if (!hypervisors) return;
  const { parent } = failures;
  const [{ issuers }] = hypervisors;
  const authorities = purposes.flatMap((purpose) => authoritiesOf(issuers, purpose));
  const wait = async (address: LiveCluster, signal: AbortSignal): Promise<void> => {
    const voice = voiceOf(parent);
    const client = await connect(address, settings.namespace, { report: voice.progress });
    await awaitNodes(client, issuers, settings.rollout.timeoutSeconds, voice, signal);
  };
  let refusal: Error | undefined;
  const hooks = await failures.before(name, async ({ oldInputs }) => {
    // The first CAs replace none, and the rollout has seen the pods start with them.
    if (!cluster || (!oldInputs?.input && authorities.every(({ generation }) => generation === 1))) return;
    if (!(await succeeds(failures, (signal) => wait(cluster, signal))))
      throw (refusal = failure("not all nodes have the stack's CAs"));
  });
  const input = authorities.map((authority) => authority.name).join(" ");
  await valueIfKnown(new pulumi.Stash(name, { input }, { parent, hooks, dependsOn: rollout }).urn);
  if (refusal) await failures.halt(refusal);
}

/** Logs why it did not. A hook's own error would come late, and behind the hook's name. */
async function succeeds(failures: Failures, work: (signal: AbortSignal) => Promise<void>): Promise<boolean> {
  try {
    await failures.sheltered(work);
    return true;
  } catch (error) {
    await pulumi.log.error(error instanceof Error ? error.message : String(error), failures.parent);
    return false;
  }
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

function voiceOf(parent: pulumi.Resource): Voice {
  let shown = "";
  return {
    progress: (message) => {
      if (message !== shown) void pulumi.log.info((shown = message), parent, undefined, true);
    },
    warn: (message) => void pulumi.log.warn(message, parent),
  };
}

async function run(
  parent: pulumi.Resource,
  { settings, rollout }: Plan,
  cluster: LiveCluster,
  signal: AbortSignal,
): Promise<void> {
  const voice = voiceOf(parent);
  const client = await connect(cluster, settings.namespace, { report: voice.progress });
  await roll({ ...rollout, client, command: "pulumi up", signal, ...voice });
}
