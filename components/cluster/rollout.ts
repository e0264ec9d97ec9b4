import { setTimeout as sleep } from "node:timers/promises";
import type { App } from "../shared/manifest";
import type { Client } from "./client";
import { type Fleet, type Member, readFleet } from "./fleet";
import { isReady, troubleOf } from "./pods";
import type { RolloutSettings } from "./schema";

export interface Rollout {
  client: Client;
  settingsFor: (pool?: string) => RolloutSettings;
  progress: (message: string) => void;
  warn: (message: string) => void;
}

/** nova needs libvirt. */
const order: App[] = ["libvirt", "nova-compute", "keepalived", "libvirt-exporter"];

/** Nothing depends on the exporter, so it is restarted but never waited for. */
const isAwaited = ({ app }: Member): boolean => app !== "libvirt-exporter";

/**
 * Restarts outdated pods, one node at a time across all pools, and ends when every pod is ready.
 * It keeps no state: the next run reads what is left to do from the cluster.
 */
export async function roll(rollout: Rollout): Promise<void> {
  const { client, settingsFor, warn } = rollout;
  const { fleet, members } = await within(settingsFor().timeoutSeconds, () => survey(client));
  for (const { metadata, status } of fleet.daemonSets) {
    if (!status?.desiredNumberScheduled)
      warn(`No node matches the selector and tolerations of ${metadata?.name ?? ""}.`);
  }

  const absent = await unavailableNodes(client);
  const pending = members.filter((member) => member.outdated || (isAwaited(member) && !isReady(member.pod)));
  const manual = pending.filter(({ pool }) => settingsFor(pool).manual);
  const left = manual.filter(({ outdated }) => outdated).length;
  if (left > 0) warn(`${left} outdated pods are left running, because rollout.manual is set for them.`);

  const visits = byNode(pending.filter((member) => !manual.includes(member)));
  for (const [index, [node, daemons]] of visits.entries()) {
    const excuse = absent.get(node);
    if (excuse) warn(`Skipped node ${node}, which ${excuse}. The next \`pulumi up\` looks at it again.`);
    else
      for (const member of daemons)
        await settle(rollout, fleet, member, `Node ${index + 1} of ${visits.length}, ${node}`);
  }
}

async function survey(client: Client): Promise<{ fleet: Fleet; members: Member[] } | string> {
  const fleet = await readFleet(client);
  if (!fleet) return "Kubernetes has not taken up the DaemonSets; is its controller manager running?";
  const members = await fleet.members();
  const lacking = fleet.daemonSets.find(
    ({ status }) => (status?.currentNumberScheduled ?? 0) < (status?.desiredNumberScheduled ?? 0),
  );
  const name = lacking?.metadata?.name;
  return name
    ? `Kubernetes has not made all pods of ${name}; see \`kubectl describe daemonset ${name}\``
    : { fleet, members };
}

async function unavailableNodes(client: Client): Promise<Map<string | undefined, string>> {
  const nodes = (await client.nodes()).filter((node) => !isReady(node) || node.spec?.unschedulable);
  return new Map(nodes.map((node) => [node.metadata?.name, isReady(node) ? "is cordoned" : "is not ready"]));
}

/**
 * Nodes that are already in trouble come first. If an earlier run broke one, this run mends it or stops there,
 * and never goes on to break a second.
 */
function byNode(members: Member[]): [string, Member[]][] {
  const nodes = new Map<string, Member[]>();
  for (const member of members.toSorted((a, b) => order.indexOf(a.app) - order.indexOf(b.app))) {
    nodes.set(member.node, [...(nodes.get(member.node) ?? []), member]);
  }
  const health = (daemons: Member[]): number => {
    const unready = daemons.filter((member) => isAwaited(member) && !isReady(member.pod));
    return unready.some(({ outdated }) => !outdated) ? 0 : unready.length > 0 ? 1 : 2;
  };
  return [...nodes].sort(
    ([a, ofA], [b, ofB]) => health(ofA) - health(ofB) || a.localeCompare(b, "en", { numeric: true }),
  );
}

/** Replaces a pod if it is outdated, and waits until that daemon is ready on its node. */
async function settle(
  { client, settingsFor, progress }: Rollout,
  fleet: Fleet,
  member: Member,
  step: string,
): Promise<void> {
  const { app, node, pool } = member;
  progress(`${step}: ${member.outdated ? "restarting" : "waiting for"} ${app}`);
  if (member.outdated) await client.deletePod(member.pod);
  if (!isAwaited(member)) return;

  const { timeoutSeconds } = settingsFor(pool);
  await within(timeoutSeconds, async () => {
    const pods = (await fleet.members(node)).filter((other) => other.app === app);
    if (pods.some(({ pod, outdated }) => !outdated && isReady(pod))) return {};
    const pod = (pods.find(({ pod }) => !pod.metadata?.deletionTimestamp) ?? pods[0])?.pod;
    const reason = pod
      ? `${pod.metadata?.name ?? app} is not ready: ${troubleOf(pod) ?? (await client.latestWarning(pod)) ?? "it is starting"}`
      : `no ${app} pod has been scheduled there`;
    progress(`${step}: ${reason}`);
    return (
      `The rollout stopped at node ${node} after ${timeoutSeconds} s: ${reason}\n` +
      "No further node was touched. Mend the cause or revert the change, then run `pulumi up` again. " +
      `To go on without this node, run \`kubectl cordon ${node}\` first.`
    );
  });
}

/** Repeats `attempt` while it gives a complaint or fails, and throws the last of those at the deadline. */
async function within<T extends object>(seconds: number, attempt: () => Promise<T | string>): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    // An API server may be away for a moment in a rollout that takes hours.
    const outcome = await attempt().catch((error: unknown) => `The rollout cannot read the cluster: ${String(error)}`);
    if (typeof outcome !== "string") return outcome;
    if (Date.now() >= deadline) throw new Error(outcome);
    await sleep(500);
  }
}
