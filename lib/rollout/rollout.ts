// The ways in: the rollout of `pulumi up`, any other command's, and a preview.
import { type Group, groups } from "../groups";
import type { Client, Right } from "../kube/client";
import { skipReasonOf } from "../kube/pods";
import { few } from "../settings/text";
import { anyFailure, type Patience, until } from "../wait";
import {
  type ConfigSource,
  describeRotation,
  type Fleet,
  lackingPods,
  type Member,
  readFleet,
  unsettled,
} from "./fleet";
import { deleteFinishedGuardPods } from "./helper-pods";
import { type Lease, noLease, rolloutLease, withLease } from "./lease";
import { LiveFleet } from "./live-fleet";
import { type NodeResult, skipOf } from "./node-context";
import type { Rollout, RolloutPlan } from "./plan";
import { restartPods } from "./restart";
import { isDue, schedule, type Stage } from "./schedule";
import { type SkippedNode, Window, type WindowOptions } from "./window";

/** What one command wants of the rollout. */
export interface RolloutOptions extends Partial<Pick<WindowOptions, "runNode" | "onNodeEnd">> {
  /** Comes first, once the identity is known to have the rights. */
  prepare?: () => Promise<void>;
  /** The pods that are its business, of all in the fleet. */
  choose: (members: Member[]) => Member[];
  /** Whether it restarts or drains a pod. By default, if that is outdated. */
  disturbs?: (member: Member) => boolean;
  /** Is told the stages before the first begins, and all pods of the fleet. */
  onStages?: (stages: Stage[], members: Member[]) => void;
  dryRun?: boolean;
}

/** The rollout of `pulumi up`. */
export async function roll(rollout: Rollout): Promise<void> {
  const isManual = ({ pool }: Member): boolean => rollout.settingsFor(pool).manual;
  return runRollout(rollout, {
    prepare: () => deleteFinishedGuardPods(rollout.client),
    choose: (members) => members.filter((member) => !isManual(member)),
    onStages(_stages, members) {
      for (const warning of manualPoolWarning(members.filter(isManual))) rollout.warn(warning);
    },
  });
}

/** The warning about pods of pools that are rolled by hand. */
function manualPoolWarning(members: Member[]): string[] {
  const left = members.filter(({ outdated }) => outdated).length;
  return left > 0 ? [`${left} outdated pods are left running for \`computectl roll\`: rollout.manual is set.`] : [];
}

/**
 * Restarts outdated pods within the budget, and ends when every node that it took up has settled and is still healthy.
 * It keeps no state: the next run reads what is left to do from the cluster.
 */
export function runRollout(rollout: Rollout, options: RolloutOptions): Promise<void> {
  return checkAndRun(rollout, options).catch((error: unknown) => {
    const isInterrupt = rollout.signal?.aborted && error === rollout.signal.reason;
    throw isInterrupt ? new Error("The rollout was interrupted before it touched a pod.") : error;
  });
}

async function checkAndRun(given: Rollout, options: RolloutOptions): Promise<void> {
  const {
    choose,
    disturbs = ({ outdated }: Member) => outdated,
    onStages,
    dryRun,
    runNode = restartPods,
    onNodeEnd,
  } = options;
  const rollout = { ...given, warn: onceEach(given.warn) };
  const run = async (fleet: LiveFleet, members: Member[], lease: Lease): Promise<void> => {
    const stages = await schedule(rollout, fleet, choose(members), disturbs);
    onStages?.(stages, members);
    if (dryRun) return;
    const skipped = await new Window(rollout, fleet, lease, { stages, runNode, onNodeEnd }).run(members);
    const unfinished = groups(
      skipped.filter(({ fix }) => fix),
      ({ skipReason }) => skipReason,
    ).map(describeSkipped);
    if (unfinished.length > 0)
      throw new Error(
        ["The rollout is not finished.", ...unfinished, `Then run \`${rollout.command}\` again.`].join("\n"),
      );
  };

  requireRights(await beforeStart(rollout, () => missingRights(rollout.client)));
  await options.prepare?.();
  const needsLease = await withLiveFleet(rollout, async (fleet, members) => {
    if (!dryRun && choose(members).some(disturbs)) return true;
    await run(fleet, members, noLease);
    return false;
  });
  // It looks again, because only a look under the Lease is sure to show all that the last holder did.
  if (needsLease)
    await withLease(rollout, (lease) => withLiveFleet(rollout, (fleet, members) => run(fleet, members, lease)));
}

function describeSkipped(alike: Group<SkippedNode>): string {
  const [{ skipReason, fix = "" }] = alike;
  return `${alike.length > 1 ? "Each of" : "Node"} ${few(alike.map(({ node }) => node))} ${skipReason}. ${fix}`;
}

function onceEach(warn: Rollout["warn"]): Rollout["warn"] {
  const said = new Set<string>();
  return (message) => {
    if (!said.has(message)) warn(message);
    said.add(message);
  };
}

/** Watches the fleet while `work` runs. */
async function withLiveFleet<T>(
  rollout: Rollout,
  work: (fleet: LiveFleet, members: Member[]) => Promise<T>,
): Promise<T> {
  const watches = new AbortController();
  try {
    const fleet = new LiveFleet(rollout.client, await readSettledFleet(rollout), watches.signal);
    const pause = (): Promise<void> => fleet.changeOn("", 1000);
    return await work(fleet, await beforeStart(rollout, async () => fleet.fault ?? fleet.members(), pause));
  } finally {
    watches.abort();
  }
}

/** The fleet, once Kubernetes has caught up with its DaemonSets. */
async function readSettledFleet(rollout: Rollout): Promise<Fleet> {
  const { client, daemons, daemonSets, warn } = rollout;
  const fleet = await beforeStart(rollout, async () => {
    const found = await readFleet(client, daemons, daemonSets);
    if (!found) return unsettled;
    const name = found.daemonSets.find(lackingPods)?.metadata?.name;
    return name ? `Kubernetes has not made all pods of ${name}; see \`kubectl describe daemonset ${name}\`` : found;
  });

  for (const { metadata, status } of fleet.daemonSets) {
    if (!status?.desiredNumberScheduled)
      warn(`No node matches the selector and tolerations of ${metadata?.name ?? ""}.`);
  }
  requireRights(rightsToRead(fleet.uncheckedSources));
  return fleet;
}

function requireRights(missing: string[]): void {
  if (missing.length > 0) throw new Error(`${lackOf(missing)} No pod was touched.`);
}

function beforeStart<T extends object>(
  { settingsFor, progress, signal }: Rollout,
  attempt: () => Promise<T | string>,
  pause?: Patience["pause"],
): Promise<T> {
  const seconds = settingsFor().timeoutSeconds;
  return until({ seconds, report: progress, signal, outlasts: anyFailure, pause, quiet: true }, attempt).catch(
    (error: unknown) => {
      signal?.throwIfAborted();
      throw new Error(`The rollout could not start: ${(error as Error).message}`);
    },
  );
}

function to(verbs: string[], object: Omit<Right, "verb">): Right[] {
  return verbs.map((verb) => ({ verb, ...object }));
}

const leases = { group: "coordination.k8s.io", resource: "leases" };

/** They are asked about first, so that no rollout ends halfway for want of one. */
const needed = [
  ...to(["get", "list", "watch"], { resource: "nodes", isClusterWide: true }),
  ...to(["list", "watch", "create", "delete"], { resource: "pods" }),
  ...to(["get", "create"], { resource: "pods", subresource: "exec" }),
  ...to(["list", "watch"], { resource: "events" }),
  ...to(["list", "watch"], { group: "apps", resource: "daemonsets" }),
  ...to(["list"], { group: "apps", resource: "controllerrevisions" }),
  ...to(["create"], leases),
  ...to(["get", "update"], { ...leases, name: rolloutLease }),
];

/** Each as `kubectl auth can-i` takes it. */
export async function missingRights(client: Client): Promise<string[]> {
  const allowed = await Promise.all(needed.map((right) => client.may(right)));
  return needed
    .filter((_, index) => !allowed[index])
    .map(({ verb, resource, subresource }) => `${verb} ${resource}${subresource ? `/${subresource}` : ""}`);
}

function rightsToRead(sources: ConfigSource[]): string[] {
  return sources.map(({ kind, name }) => `get ${kind.toLowerCase()}s/${name}`);
}

export function lackOf(rights: string[]): string {
  const fix = "Grant that in the stack's namespace, and for nodes in the cluster; docs/rollouts.md lists all rights.";
  return `This identity may not ${rights.join(", ")}, which the rollout needs. ${fix}`;
}

export interface RolloutPreview {
  /** The pods that it would restart or wait for, in words, if there are any. */
  due?: string;
  /** Warnings about those that it would leave as they are. */
  left: string[];
  /** Those in which a change would go unseen. */
  uncheckedSources: ConfigSource[];
}

/** What a rollout would find to do, from one look at the cluster. */
export async function previewRollout(client: Client, plan: RolloutPlan): Promise<RolloutPreview> {
  const { daemons, daemonSets, settingsFor } = plan;
  const fleet = await readFleet(client, daemons, daemonSets);
  if (!fleet) throw new Error("Kubernetes has not yet processed the last change to the DaemonSets");
  const members = await fleet.members();
  const isManual = ({ pool }: Member): boolean => settingsFor(pool).manual;
  const pending = members.filter((member) => isDue(member) && !isManual(member));

  // A node that is down for weeks must not be a change in every preview.
  const all = pending.length > 0 ? await client.nodes() : [];
  const nodes = new Map(all.map((node) => [node.metadata?.name, node]));
  const judged = pending.map((member): NodeResult & { member: Member } => {
    const found = nodes.get(member.node);
    if (!member.outdated) return { member, skipReason: skipReasonOf(found) };
    return { member, ...skipOf(member, fleet, { found, nodes: () => all, peers: members }) };
  });
  const skipped = groups(
    judged.filter(({ skipReason }) => skipReason),
    ({ skipReason = "" }) => skipReason,
  );
  // A skip that needs a fix fails every update until it has one.
  const toDo = judged.filter(({ skipReason, fix }) => !skipReason || fix).map(({ member }) => member);

  const due = [
    ...groups(toDo, reasonOf).map((own) => `${count(own)} (${reasonOf(own[0])})`),
    ...fleet.daemonSets.filter(lackingPods).map(({ metadata }) => `the missing pods of ${metadata?.name ?? ""}`),
  ];
  return {
    due: due.join("; ") || undefined,
    left: [
      ...manualPoolWarning(members.filter(isManual)),
      ...skipped.map((alike) => {
        const [{ skipReason = "", fix }] = alike;
        const skip = `The rollout skips ${count(alike.map(({ member }) => member))}: the node ${skipReason}.`;
        return fix ? `${skip} The update will fail for that. ${fix}` : skip;
      }),
    ],
    uncheckedSources: fleet.uncheckedSources,
  };
}

function reasonOf({ app, outdated, rotated }: Member): string {
  if (rotated.length > 0) return `${app}, as ${rotated.map(describeRotation).join(" and ")}`;
  return `${app}, ${outdated ? "outdated" : "not ready"}`;
}

function count(members: Member[]): string {
  return `${members.length} ${members.length === 1 ? "pod" : "pods"} on ${few(members.map(({ node }) => node))}`;
}
