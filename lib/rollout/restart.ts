// Restarts one node's pods. Before a pod that serves guests is deleted, the node goes quiet: it takes no new work,
// and finishes what it has.
import { type Activity, runsGuests, servesGuests } from "../daemon";
import type { Client } from "../kube/client";
import { isReady } from "../kube/pods";
import { few } from "../settings/text";
import { until } from "../wait";
import { askOf, hasStarted, type Member } from "./fleet";
import { isHealthy } from "./health";
import { pullImages } from "./helper-pods";
import { actSeconds } from "./lease";
import { checkSkip, type NodeContext, type NodeResult, patienceOn } from "./node-context";
import { criticalMembersOf, untilHealthy } from "./readiness";

/** How long a pod that restarts before its turn is waited for. It may need the others' restart to become ready. */
const earlySeconds = 120;

/** The rollout's usual work on a node. */
export async function pullAndRestart(context: NodeContext, members: Member[]): Promise<NodeResult> {
  const pulled = await pullImages(context, members);
  return pulled.skipReason ? pulled : restartPods(context, members);
}

/** Replaces the node's outdated pods one after the other, and waits until each of its daemons is ready. */
export async function restartPods(context: NodeContext, members: Member[]): Promise<NodeResult> {
  let lastRestarted: Member | undefined;
  let deletion: NodeResult = {};
  const early = members.filter(servesGuests).every(isHealthy) ? members.find(cannotDelayRequests) : undefined;
  for (const member of early ? [early, ...members.filter((other) => other !== early)] : members) {
    deletion = member.outdated ? await deleteWhenIdle(context, member) : {};
    // Half a restart must prove healthy too, before the next node gets the same.
    if (deletion.isBusy && lastRestarted) break;
    if (deletion.skipReason) return deletion;
    if (!member.daemon.critical) continue;
    if (member.outdated) lastRestarted = member;
    const latest = context.fleet.latest(member);
    const recovery = await (member === early
      ? untilHealthy(context, latest, { seconds: earlySeconds }).catch((): NodeResult => ({}))
      : untilHealthy(context, latest));
    if (recovery.skipReason) return recovery;
  }
  // A daemon may have lost what restarted before it, so after libvirt nova is probed again.
  for (const member of criticalMembersOf(context.fleet, members)) {
    const probeAfresh = member.daemon.restartOrder > (lastRestarted?.daemon.restartOrder ?? Infinity);
    const result = await untilHealthy(context, member, { probeAfresh });
    if (result.skipReason) return result;
  }
  return deletion;
}

/** A nova of 0.2.0 or earlier would fail the requests that come while libvirt restarts, so it is replaced first. */
function cannotDelayRequests({ app, daemon, outdated, pod }: Member): boolean {
  const goesQuiet = pod.spec?.containers.some(({ name, lifecycle }) => name === app && lifecycle?.preStop);
  return outdated && daemon.work !== undefined && !goesQuiet;
}

async function deleteWhenIdle(context: NodeContext, member: Member): Promise<NodeResult> {
  const { client, fleet, lease, settingsFor, signal, blockedBy, report, guestCheck } = context;
  const { app, node, pool, pod } = member;
  const { timeoutSeconds } = settingsFor(pool);
  const quiescer = servesGuests(member) ? new Quiescer(context, node) : undefined;
  if (quiescer) await guestCheck?.compare();
  const blocked = (): string => `${app} is left running, as ${blockedBy() ?? ""}`;
  const last: { busyWith?: string; deleted?: true } = {};

  const attempt = async (): Promise<NodeResult | string> => {
    const skip = await checkSkip(fleet, member);
    if (skip.skipReason) return skip;
    if (blockedBy()) return blocked();
    last.busyWith = await quiescer?.busyWith();
    if (last.busyWith) return `${app} is left running while the node is busy with ${last.busyWith}`;
    await lease.confirm();
    // The questions above took time.
    if (blockedBy()) return blocked();
    if (quiescer?.isStale) return `${app} is left running, as the cluster answers too slowly to keep the node quiet`;
    report(`restarting ${app}`);
    await client.deletePod(pod, actSeconds);
    last.deleted = true;
    return {};
  };
  // The node is held only while the rollout waits for that node's own work.
  const attemptOrResume = (): Promise<NodeResult | string> => {
    last.busyWith = undefined;
    return attempt().finally(() => ((last.busyWith ?? last.deleted) ? undefined : quiescer?.resume()));
  };

  try {
    // Each attempt makes requests, so a change on the node does not hasten the next.
    return await until({ ...patienceOn(context, member), pause: undefined }, attemptOrResume);
  } catch (error) {
    await quiescer?.resume();
    if (signal.aborted || !last.busyWith) throw error;
    const fix = "Let that work end, or raise rollout.timeoutSeconds.";
    return { skipReason: `was still busy after ${timeoutSeconds} s with ${last.busyWith}`, fix, isBusy: true };
  }
}

/** When libvirt's job ends, nova has yet to move the guest's ports and volumes, and to record where it is. */
const afterMigrationSeconds = 20;
/** A daemon that hangs must not block the rollout that replaces it. */
const unansweredSeconds = 60;
/** The node stays quiet for 30 s from a question. The answer may take 5 of them, and the deletion 10. */
const trustSeconds = 15;

/** Brings one node to rest, for the deletion of one pod. */
class Quiescer {
  /** The pods that may be holding the node, by uid. */
  private readonly asked = new Map<string | undefined, Member>();
  private quietAt?: number;
  private unansweredSince?: number;
  /** Infinity while libvirt has a job. */
  private migratingUntil = 0;

  constructor(
    private readonly context: NodeContext,
    private readonly node: string,
  ) {}

  /** The node's last word is too old to act on. */
  get isStale(): boolean {
    return this.quietAt !== undefined && Date.now() - this.quietAt > trustSeconds * 1000;
  }

  /** Asks the node to go quiet, and gives what it is still busy with. It fails while that is not known. */
  async busyWith(): Promise<string | undefined> {
    const ongoing = this.migratingUntil === Infinity ? await this.migrations() : undefined;
    if (ongoing) return ongoing;

    const answers = await this.ask();
    if (answers.some(({ quiet }) => !quiet)) {
      const tasks = answers.flatMap(({ busy }) => busy).map(({ server, task }) => `server ${server} (${task})`);
      return tasks.length > 0 ? few(tasks) : "work that belongs to no server";
    }
    this.quietAt = answers.length > 0 ? Date.now() : undefined;
    if (answers.length === 0 && Date.now() < this.migratingUntil) return "the end of a migration";

    await this.context.guestCheck?.count();
    const migrations = await this.migrations();
    // A quiet node delays requests, which it must not do for as long as a migration lasts.
    if (migrations) await this.resume();
    return migrations;
  }

  /** Lets the node work again. One that does not hear this does so by itself, a little later. */
  async resume(): Promise<void> {
    const members = [...this.asked.values()];
    this.asked.clear();
    const { client } = this.context;
    await Promise.allSettled(members.flatMap((member) => member.daemon.work?.resume(askOf(client, member)) ?? []));
  }

  /** The answers of those that can give one. A node has two such pods while it changes its pool. */
  private async ask(): Promise<Activity[]> {
    const { client, fleet, warn } = this.context;
    const members = (await fleet.members(this.node)).filter((member) => member.daemon.work && isRunning(member));
    for (const member of members) this.asked.set(member.pod.metadata?.uid, member);
    try {
      const answers = await Promise.all(members.flatMap((one) => one.daemon.work?.quiesce(askOf(client, one)) ?? []));
      this.unansweredSince = undefined;
      return answers.flatMap((answer) => answer ?? []);
    } catch (error) {
      const silence = `${members[0]?.app ?? ""} does not say what it is doing: ${(error as Error).message}`;
      this.unansweredSince ??= Date.now();
      const isHung = Date.now() - this.unansweredSince >= unansweredSeconds * 1000;
      if (!isHung || members.some(({ pod }) => isReady(pod))) throw new Error(silence, { cause: error });
      warn(`Node ${this.node} is restarted without going quiet. It is not ready, and ${silence}`);
      return [];
    }
  }

  private async migrations(): Promise<string | undefined> {
    const guests = await migratingGuests(this.context.client, await this.context.fleet.members(this.node));
    const end = Math.min(this.migratingUntil, Date.now() + afterMigrationSeconds * 1000);
    this.migratingUntil = guests.length > 0 ? Infinity : end;
    return guests.length > 0 ? `the migration of ${few(guests)}` : undefined;
  }
}

/** It may be at work before its startup probe has passed, so `started` will not do. */
function isRunning({ app, pod }: Member): boolean {
  return pod.status?.containerStatuses?.some(({ name, state }) => name === app && state?.running) ?? false;
}

/** The guests that are leaving or reaching the node of these pods. */
async function migratingGuests(client: Client, neighbours: Member[]): Promise<string[]> {
  const libvirt = neighbours.find((member) => runsGuests(member) && hasStarted(member));
  return (await libvirt?.daemon.migratingGuests?.(askOf(client, libvirt))) ?? [];
}
