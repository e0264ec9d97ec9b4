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
import { allOf, type Lease, ofRollout, rolloutLease, type Scope, withLease } from "./lease";
import { LiveFleet } from "./live-fleet";
import { type Locks, locksLease, noLocks, withLocks } from "./locks";
import { type NodeResult, skipOf } from "./node-context";
import { againOf, type Rollout, type RolloutPlan } from "./plan";
import { pullAndRestart } from "./restart";
import { isDue, schedule, type ScheduleOptions, type Stage } from "./schedule";
import { type SkippedNode, Window, type WindowOptions } from "./window";

/** What one command wants of the rollout. */
export interface RolloutOptions extends Partial<Omit<WindowOptions, "stages">>, Partial<ScheduleOptions> {
  /** Comes first, once the identity is known to have the rights. */
  prepare?: () => Promise<void>;
  /** The pods that are its business, of all in the fleet. */
  choose: (members: Member[], fleet: LiveFleet) => Member[];
  /** Is told the stages before the first begins, and all pods of the fleet. */
  onStages?: (stages: Stage[], run: { members: Member[]; fleet: LiveFleet; locks: Locks }) => void | Promise<void>;
  /** A Lease for the whole run, and rights, besides the usual ones. */
  needs?: { scope: Scope; rights: Right[] };
  absentees?: Absentees;
  dryRun?: boolean;
}

/** Nodes that are a command's business, but have no pod just now. They would get no task. */
export interface Absentees {
  among: (fleet: LiveFleet) => string[];
  untilBack: (fleet: LiveFleet) => Promise<void>;
}

/** The rollout of `pulumi up`. */
export async function roll(rollout: Rollout): Promise<void> {
  const isManual = ({ pool }: Member): boolean => rollout.settingsFor(pool).manual;
  return runRollout(rollout, {
    prepare: () => deleteFinishedGuardPods(rollout.client),
    choose: (members) => members.filter((member) => !isManual(member)),
    onStages(_stages, { members }) {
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
  const { choose, disturbs = ({ outdated }: Member) => outdated, onStages, dryRun, needs, absentees } = options;
  const rollout = { ...given, warn: onceEach(given.warn) };
  const run = async (fleet: LiveFleet, members: Member[], locks: Locks): Promise<void> => {
    const stages = await schedule(rollout, fleet, choose(members, fleet), { ...options, disturbs });
    await onStages?.(stages, { members, fleet, locks });
    if (dryRun) return;
    const skipped = await new Window(rollout, fleet, locks, { runNode: pullAndRestart, ...options, stages }).run(
      members,
    );
    const unfinished = groups(
      skipped.filter(({ fix }) => fix),
      ({ skipReason }) => skipReason,
    ).map(describeSkipped);
    if (unfinished.length > 0)
      throw new Error(
        ["The rollout is not finished.", ...unfinished, `Then run ${againOf(rollout)} again.`].join("\n"),
      );
  };

  requireRights(await beforeStart(rollout, () => missingRights(rollout.client, needs?.rights)));
  await options.prepare?.();
  const due = await withLiveFleet(rollout, async (fleet, members) => {
    const disturbed = dryRun ? [] : choose(members, fleet).filter(disturbs);
    if (disturbed.length > 0 || (!dryRun && absentees?.among(fleet).length)) return disturbed;
    await run(fleet, members, noLocks);
    return undefined;
  });
  if (!due) return;

  // A change must meet one node first, so only one run restarts pods. One that only drains leaves that to the others.
  const restarts = due.some(({ outdated }) => outdated);
  const asSeen = (member: Member): Member => (restarts ? member : { ...member, outdated: false });
  const scopes = [...(needs ? [needs.scope] : []), ...(restarts ? [ofRollout] : [])];
  // It looks again, because only a look under the Lease is sure to show all that the last holder did.
  await holding(rollout, scopes, (locks) =>
    withLiveFleet(rollout, (fleet, members) => run(fleet, members.map(asSeen), locks), absentees),
  );
}

/** The locks first, so that those of a killed run lapse while its Leases do. */
function holding(rollout: Rollout, scopes: Scope[], work: (locks: Locks) => Promise<void>): Promise<void> {
  return withLocks(rollout, (locks) => {
    const take = ([scope, ...rest]: Scope[], held: Lease[]): Promise<void> =>
      scope
        ? withLease({ ...rollout, scope }, (lease) => take(rest, [...held, lease]))
        : work({ ...locks, ...allOf(held) });
    return take(scopes, [locks]);
  });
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
  absentees?: Absentees,
): Promise<T> {
  const watches = new AbortController();
  try {
    const fleet = new LiveFleet(rollout.client, await readSettledFleet(rollout), watches.signal);
    const pause = (): Promise<void> => fleet.changeOn("", 1000);
    const look = (): Promise<Member[]> => beforeStart(rollout, async () => fleet.fault ?? fleet.members(), pause);
    for (;;) {
      const members = await look();
      if (!absentees?.among(fleet).length) return await work(fleet, members);
      await absentees.untilBack(fleet);
    }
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
  ...[rolloutLease, locksLease].flatMap((name) => to(["get", "update"], { ...leases, name })),
];

/** Each as `kubectl auth can-i` takes it. */
export async function missingRights(client: Client, further: Right[] = []): Promise<string[]> {
  const rights = [...needed, ...further];
  const allowed = await Promise.all(rights.map((right) => client.may(right)));
  const missing = rights
    .filter((_, index) => !allowed[index])
    .map(({ verb, resource, subresource }) => `${verb} ${resource}${subresource ? `/${subresource}` : ""}`);
  return [...new Set(missing)];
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
