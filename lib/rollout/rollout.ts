import { isGateway } from "../daemon";
import { type Group, groups } from "../groups";
import { excuseOf } from "../kube/pods";
import { few } from "../settings/text";
import { anyFailure, type Patience, until } from "../wait";
import { isDue, type Stage, stagesOf } from "./batches";
import { type Fleet, lackingPods, type Member, readFleet, unsettled } from "./fleet";
import { type Lease, noLease, withLease } from "./lease";
import { LiveFleet } from "./live-fleet";
import { type Rollout, zoneOf } from "./plan";
import { lackOf, missingRights, rightsToRead } from "./rights";
import { missingSentries } from "./sentries";
import { holdsAddress } from "./signals";
import { visit } from "./visit";
import { type Skip, Window, type Work } from "./window";

/** What one command wants of the rollout. */
export interface Order extends Partial<Pick<Work, "attend" | "note">> {
  /** Comes first, once the identity is known to have the rights. */
  prepare?: () => Promise<void>;
  /** The pods that are its business, of all in the fleet. */
  choose: (members: Member[]) => Member[];
  /** Whether it restarts or drains a pod. By default, if that is outdated. */
  disturbs?: (member: Member) => boolean;
  /** Is told the stages before the first begins, and all pods of the fleet. */
  foresee?: (stages: Stage[], members: Member[]) => void;
  dryRun?: boolean;
}

/** The rollout of `pulumi up`. */
export async function roll(rollout: Rollout): Promise<void> {
  const isManual = ({ pool }: Member): boolean => rollout.settingsFor(pool).manual;
  return carryOut(rollout, {
    prepare: rollout.drainGuard ? () => postSentries(rollout) : undefined,
    choose: (members) => members.filter((member) => !isManual(member)),
    foresee(_stages, members) {
      for (const warning of leftForHand(members.filter(isManual))) rollout.warn(warning);
    },
  });
}

async function postSentries({ client, daemons, daemonSets }: Rollout): Promise<void> {
  const own = (await client.daemonSets()).filter(({ metadata }) => daemonSets.includes(metadata?.name ?? ""));
  for (const pod of await missingSentries(client, own, daemons)) await client.createPod(pod);
}

/** The warning about pods of pools that are rolled by hand. */
export function leftForHand(members: Member[]): string[] {
  const left = members.filter(({ outdated }) => outdated).length;
  return left > 0 ? [`${left} outdated pods are left running for \`computectl roll\`: rollout.manual is set.`] : [];
}

/**
 * Restarts outdated pods within the budget, and ends when every node that it visited has settled and is still healthy.
 * It keeps no state: the next run reads what is left to do from the cluster.
 */
export function carryOut(rollout: Rollout, order: Order): Promise<void> {
  return checkAndRun(rollout, order).catch((error: unknown) => {
    const isInterrupt = rollout.signal?.aborted && error === rollout.signal.reason;
    throw isInterrupt ? new Error("The rollout was interrupted before it touched a pod.") : error;
  });
}

async function checkAndRun(given: Rollout, order: Order): Promise<void> {
  const { choose, disturbs = ({ outdated }: Member) => outdated, foresee, dryRun, attend = visit, note } = order;
  const rollout = { ...given, warn: onceEach(given.warn) };
  const run = async (fleet: LiveFleet, members: Member[], lease: Lease): Promise<void> => {
    const stages = await schedule(rollout, fleet, choose(members), disturbs);
    foresee?.(stages, members);
    if (dryRun) return;
    const skipped = await new Window(rollout, fleet, lease, { stages, attend, note }).run(members);
    const unfinished = groups(
      skipped.filter(({ fix }) => fix),
      ({ excuse }) => excuse,
    ).map(describe);
    if (unfinished.length > 0)
      throw new Error(
        ["The rollout is not finished.", ...unfinished, `Then run \`${rollout.command}\` again.`].join("\n"),
      );
  };

  demand(await beforeStart(rollout, () => missingRights(rollout.client)));
  await order.prepare?.();
  const needsLease = await following(rollout, async (fleet, members) => {
    if (!dryRun && choose(members).some(disturbs)) return true;
    await run(fleet, members, noLease);
    return false;
  });
  // It looks again, because only a look under the Lease is sure to show all that the last holder did.
  if (needsLease)
    await withLease(rollout, (lease) => following(rollout, (fleet, members) => run(fleet, members, lease)));
}

function describe(alike: Group<Skip>): string {
  const [{ excuse, fix = "" }] = alike;
  return `${alike.length > 1 ? "Each of" : "Node"} ${few(alike.map(({ node }) => node))} ${excuse}. ${fix}`;
}

function onceEach(warn: Rollout["warn"]): Rollout["warn"] {
  const said = new Set<string>();
  return (message) => {
    if (!said.has(message)) warn(message);
    said.add(message);
  };
}

/** Watches the fleet while `work` runs. */
async function following<T>(rollout: Rollout, work: (fleet: LiveFleet, members: Member[]) => Promise<T>): Promise<T> {
  const watches = new AbortController();
  try {
    const fleet = new LiveFleet(rollout.client, await survey(rollout), watches.signal);
    const pause = (): Promise<void> => fleet.changeOn("", 1000);
    return await work(fleet, await beforeStart(rollout, async () => fleet.fault ?? fleet.members(), pause));
  } finally {
    watches.abort();
  }
}

/** The fleet, once Kubernetes has caught up with its DaemonSets. */
async function survey(rollout: Rollout): Promise<Fleet> {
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
  demand(rightsToRead(fleet.uncheckedSources));
  return fleet;
}

function demand(missing: string[]): void {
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

async function schedule(
  rollout: Rollout,
  fleet: LiveFleet,
  chosen: Member[],
  disturbs: (member: Member) => boolean,
): Promise<Stage[]> {
  // A pod that an earlier run left must settle before a second node gets the same.
  const isUnproven = ({ daemon, pod, pool }: Member): boolean => {
    const readySince = pod.status?.conditions?.find(({ type }) => type === "Ready")?.lastTransitionTime;
    return daemon.critical && Date.now() - Number(readySince) < rollout.settingsFor(pool).settleSeconds * 1000;
  };
  const goesOn = chosen.some(disturbs);
  const pending = chosen.filter((member) => isDue(member) || disturbs(member) || (goesOn && isUnproven(member)));
  const holders = await holdersAmong(rollout, fleet, pending);
  return stagesOf(pending, { disturbs, holders, zoneOf: (node) => zoneOf(rollout, fleet.node(node)) });
}

/** The nodes whose pod is to restart and holds an address. One that cannot be asked may. */
async function holdersAmong({ client, warn }: Rollout, fleet: LiveFleet, pending: Member[]): Promise<Set<string>> {
  const holders = new Set<string>();
  for (const member of pending.filter((one) => isGateway(one) && one.outdated)) {
    try {
      if (!excuseOf(fleet.node(member.node)) && (await holdsAddress(client, member))) holders.add(member.node);
    } catch (error) {
      warn(`Node ${member.node} is assumed to hold a virtual address: ${(error as Error).message}`);
      holders.add(member.node);
    }
  }
  return holders;
}
