import type { Daemon } from "../daemon";
import type { Client } from "../kube/client";
import { excuseOf } from "../kube/pods";
import { isDue, mayHoldAddress, plan, type Visit } from "./batches";
import { type Fleet, lackingPods, type Member, readFleet, unsettled } from "./fleet";
import type { SettingsFor } from "./schema";
import { holdsAddress } from "./signals";
import { visit } from "./visit";
import { within } from "./within";

/** What a stack gives its rollout. */
export interface RolloutPlan {
  daemons: Daemon[];
  /** The names of the stack's own. One that it no longer declares is still there: Pulumi deletes after the rollout. */
  daemonSets: string[];
  settingsFor: SettingsFor;
}

export interface Rollout extends RolloutPlan {
  client: Client;
  /** What the operator types to go on. */
  command: string;
  progress: (message: string) => void;
  warn: (message: string) => void;
}

/**
 * Restarts outdated pods, a batch of nodes at a time across all pools, and ends when every pod is ready.
 * It keeps no state: the next run reads what is left to do from the cluster.
 */
export async function roll(rollout: Rollout): Promise<void> {
  const { fleet, members } = await survey(rollout);
  const isManual = ({ pool }: Member): boolean => rollout.settingsFor(pool).manual;
  for (const warning of leftForHand(members.filter(isManual))) rollout.warn(warning);

  const pending = members.filter((member) => isDue(member) && !isManual(member));
  await carryOut(rollout, fleet, await schedule(rollout, pending));
}

/** The warning about pods of pools that are rolled by hand. */
export function leftForHand(members: Member[]): string[] {
  const left = members.filter(({ outdated }) => outdated).length;
  return left > 0 ? [`${left} outdated pods are left running for \`computectl roll\`: rollout.manual is set.`] : [];
}

/** The fleet, once Kubernetes has caught up with its DaemonSets. */
export async function survey(rollout: Rollout): Promise<{ fleet: Fleet; members: Member[] }> {
  const { client, daemons, daemonSets, settingsFor, progress, warn } = rollout;
  const found = await within(settingsFor().timeoutSeconds, progress, async () => {
    const fleet = await readFleet(client, daemons, daemonSets);
    if (!fleet) return unsettled;
    const name = fleet.daemonSets.find(lackingPods)?.metadata?.name;
    if (name) return `Kubernetes has not made all pods of ${name}; see \`kubectl describe daemonset ${name}\``;
    return { fleet, members: await fleet.members() };
  }).catch((error: unknown) => {
    throw new Error(`The rollout could not start: ${(error as Error).message}`);
  });

  for (const { metadata, status } of found.fleet.daemonSets) {
    if (!status?.desiredNumberScheduled)
      warn(`No node matches the selector and tolerations of ${metadata?.name ?? ""}.`);
  }
  for (const name of found.fleet.uncheckedSecrets)
    warn(`A rotation of Secret ${name} would go unseen: it may not be read.`);
  return found;
}

export async function schedule(rollout: Rollout, pending: Member[]): Promise<Visit[][]> {
  return plan(pending, await holdersAmong(rollout, pending), rollout.settingsFor);
}

/** `attend` does the work on one node. */
export async function carryOut(rollout: Rollout, fleet: Fleet, batches: Visit[][], attend = visit): Promise<void> {
  for (const [index, batch] of batches.entries()) {
    const progress = (message: string): void => rollout.progress(`Step ${index + 1} of ${batches.length}, ${message}`);
    await rollBatch({ ...rollout, progress }, fleet, batch, attend);
  }
}

/** The nodes whose pod is to restart and holds an address. One that cannot be asked may. */
async function holdersAmong({ client, warn }: Rollout, pending: Member[]): Promise<Set<string>> {
  const holders = new Set<string>();
  for (const member of pending.filter((one) => mayHoldAddress(one) && one.outdated)) {
    try {
      if (!excuseOf(await client.node(member.node)) && (await holdsAddress(client, member))) holders.add(member.node);
    } catch (error) {
      warn(`Node ${member.node} is taken to hold a virtual address: ${(error as Error).message}`);
      holders.add(member.node);
    }
  }
  return holders;
}

/** Every node of a batch is seen to its end, so that a failure leaves no other half done. */
async function rollBatch(
  { client, settingsFor, command, progress, warn }: Rollout,
  fleet: Fleet,
  batch: Visit[],
  attend: typeof visit,
): Promise<void> {
  const failures = new Map<string, string>();
  await Promise.all(
    batch.map(async ({ node, members }) => {
      const report = (message: string): void => progress(`node ${node}: ${message}`);
      try {
        const { excuse } = await attend({ client, fleet, settingsFor, report }, members);
        if (excuse) warn(`Skipped node ${node}, which ${excuse}. The next \`${command}\` looks at it again.`);
      } catch (error) {
        failures.set(node, `The rollout stopped at node ${node}: ${(error as Error).message}`);
      }
    }),
  );
  if (failures.size === 0) return;
  const advice =
    `No further node was touched. Mend the cause or revert the change, then run \`${command}\` again. ` +
    `To go on regardless, run \`kubectl cordon ${[...failures.keys()].join(" ")}\` first.`;
  throw new Error([...failures.values(), advice].join("\n"));
}
