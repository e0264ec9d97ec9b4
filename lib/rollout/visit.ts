// The rollout's work on one node.
import type { V1Node } from "@kubernetes/client-node";
import { isGateway, servesGuests } from "../daemon";
import { hasLabels, runsOn, selects } from "../kube/placement";
import { excuseOf, isReady } from "../kube/pods";
import { labels } from "../labels";
import { isHealthy } from "./batches";
import { daemonSetOf, type Fleet, type Member } from "./fleet";
import { actSeconds } from "./lease";
import type { LiveFleet } from "./live-fleet";
import { Quiescer } from "./quiesce";
import { kinOf, untilHealthy } from "./recovery";
import { type Outcome, type Visitor, waitFor } from "./visitor";

/** How long a pod that restarts before its turn is waited for. It may need the others' restart to become ready. */
const earlySeconds = 120;

/** Replaces the node's outdated pods one after the other, and waits until each of its daemons is ready. */
export async function visit(visitor: Visitor, members: Member[]): Promise<Outcome> {
  let lastRestarted: Member | undefined;
  let deletion: Outcome = {};
  const early = members.filter(servesGuests).every(isHealthy) ? members.find(cannotDelayRequests) : undefined;
  for (const member of early ? [early, ...members.filter((other) => other !== early)] : members) {
    deletion = member.outdated ? await deleteWhenIdle(visitor, member) : {};
    // Half a restart must prove healthy too, before the next node gets the same.
    if (deletion.isBusy && lastRestarted) break;
    if (deletion.excuse) return deletion;
    if (!member.daemon.critical) continue;
    if (member.outdated) lastRestarted = member;
    const latest = visitor.fleet.latest(member);
    const recovery = await (member === early
      ? untilHealthy(visitor, latest, { seconds: earlySeconds }).catch((): Outcome => ({}))
      : untilHealthy(visitor, latest));
    if (recovery.excuse) return recovery;
  }
  // Those that were current must still be at work, with whatever they need having restarted under them.
  for (const kin of kinOf(visitor.fleet, members)) {
    const probeAfresh = kin.daemon.restartOrder > (lastRestarted?.daemon.restartOrder ?? Infinity);
    const outcome = await untilHealthy(visitor, kin, { probeAfresh });
    if (outcome.excuse) return outcome;
  }
  return deletion;
}

/** A nova of 0.2.0 or earlier would fail the requests that come while libvirt restarts, so it is replaced first. */
function cannotDelayRequests({ app, daemon, outdated, pod }: Member): boolean {
  const goesQuiet = pod.spec?.containers.some(({ name, lifecycle }) => name === app && lifecycle?.preStop);
  return outdated && daemon.work !== undefined && !goesQuiet;
}

/** Why a pod is better left running, outdated as it is. */
export async function reasonToSpare(fleet: LiveFleet, member: Member): Promise<Outcome> {
  const peers = await fleet.members(isGateway(member) ? undefined : member.node);
  return whySpared(member, fleet, { found: fleet.node(member.node), nodes: () => fleet.nodes(), peers });
}

interface Surroundings {
  /** The pod's node. */
  found: V1Node | undefined;
  nodes: () => V1Node[];
  /** The pods among which its standby would be. */
  peers: Member[];
}

/** The same from what is already known. A large fleet always has a dead or cordoned node, so that needs no fix. */
export function whySpared(member: Member, fleet: Fleet, { found, nodes, peers }: Surroundings): Outcome {
  const { app, node } = member;
  const excuse = excuseOf(found);
  if (excuse || !found) {
    const own = fleet.daemonSets.filter((daemonSet) => hasLabels(daemonSet, { [labels.app]: app }));
    const reachesAny = nodes().some((other) => !excuseOf(other) && own.some((one) => selects(one, other)));
    return reachesAny ? { excuse } : { excuse, fix: `No node of ${app} can be reached: start or uncordon one.` };
  }
  const daemonSet = daemonSetOf(fleet, member);
  if (daemonSet && !selects(daemonSet, found)) return { excuse: `no longer has the labels for this ${app} pod` };
  if (!runsOn(daemonSet, found, ["NoExecute", "NoSchedule"])) {
    const fix = "Remove the taint, add it to the tolerations, or cordon the node.";
    return { excuse: `has a taint that would keep a new ${app} pod off it`, fix };
  }
  if (!isGateway(member)) return {};

  const gateways = peers.filter((other) => other.app === app);
  const working = gateways.filter((other) => isReady(other.pod)).map((other) => other.node);
  if (gateways.length < 2 || working.join() !== node) return {};
  const fix = `Bring a standby back, or delete pod ${member.pod.metadata?.name ?? ""} and so drop the addresses briefly.`;
  return { excuse: "holds the virtual addresses, with no standby ready", fix };
}

async function deleteWhenIdle(visitor: Visitor, member: Member): Promise<Outcome> {
  const { client, fleet, lease, settingsFor, signal, hindrance, report, witness } = visitor;
  const { app, node, pool, pod } = member;
  const { timeoutSeconds } = settingsFor(pool);
  const quiescer = servesGuests(member) ? new Quiescer(visitor, node) : undefined;
  if (quiescer) await witness?.compare();
  const hindered = (): string => `${app} is left running, as ${hindrance() ?? ""}`;
  const last: { busyWith?: string; deleted?: true } = {};

  const attempt = async (): Promise<Outcome | string> => {
    const spared = await reasonToSpare(fleet, member);
    if (spared.excuse) return spared;
    if (hindrance()) return hindered();
    last.busyWith = await quiescer?.busyWith();
    if (last.busyWith) return `${app} is left running while the node is busy with ${last.busyWith}`;
    await lease.confirm();
    // The questions above took time.
    if (hindrance()) return hindered();
    if (quiescer?.isStale) return `${app} is left running, as the cluster answers too slowly to keep the node quiet`;
    report(`restarting ${app}`);
    await client.deletePod(pod, actSeconds);
    last.deleted = true;
    return {};
  };
  // The node is held only while the rollout waits for that node's own work.
  const attemptOrResume = (): Promise<Outcome | string> => {
    last.busyWith = undefined;
    return attempt().finally(() => ((last.busyWith ?? last.deleted) ? undefined : quiescer?.resume()));
  };

  try {
    return await waitFor(visitor, { seconds: timeoutSeconds }, attemptOrResume);
  } catch (error) {
    await quiescer?.resume();
    if (signal.aborted || !last.busyWith) throw error;
    const fix = "Let that work end, or raise rollout.timeoutSeconds.";
    return { excuse: `was still busy after ${timeoutSeconds} s with ${last.busyWith}`, fix, isBusy: true };
  }
}
