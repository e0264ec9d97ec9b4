// A node goes quiet before a pod that serves its guests is deleted: it takes no new work, and finishes what it has.
import type { Activity } from "../daemon";
import { isReady } from "../kube/pods";
import { few } from "../settings/text";
import type { Member } from "./fleet";
import { askOf, migratingGuests } from "./signals";
import type { Visitor } from "./visitor";

/** When libvirt's job ends, nova has yet to move the guest's ports and volumes, and to record where it is. */
const afterMigrationSeconds = 20;
/** A daemon that hangs must not block the rollout that replaces it. */
const unansweredSeconds = 60;
/** The node stays quiet for 30 s from a question. The answer may take 5 of them, and the deletion 10. */
const trustSeconds = 15;

/** Brings one node to rest, for the deletion of one pod. */
export class Quiescer {
  /** The pods that may be holding the node, by uid. */
  private readonly asked = new Map<string | undefined, Member>();
  private quietAt?: number;
  private unansweredSince?: number;
  /** Infinity while libvirt has a job. */
  private migratingUntil = 0;

  constructor(
    private readonly visitor: Visitor,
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

    await this.visitor.witness?.count();
    const migrations = await this.migrations();
    // A quiet node delays requests, which it must not do for as long as a migration lasts.
    if (migrations) await this.resume();
    return migrations;
  }

  /** Lets the node work again. One that does not hear this does so by itself, a little later. */
  async resume(): Promise<void> {
    const members = [...this.asked.values()];
    this.asked.clear();
    const { client } = this.visitor;
    await Promise.allSettled(members.flatMap((member) => member.daemon.work?.resume(askOf(client, member)) ?? []));
  }

  /** The answers of those that can give one. A node has two such pods while it changes its pool. */
  private async ask(): Promise<Activity[]> {
    const { client, fleet, warn } = this.visitor;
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
    const guests = await migratingGuests(this.visitor.client, await this.visitor.fleet.members(this.node));
    const end = Math.min(this.migratingUntil, Date.now() + afterMigrationSeconds * 1000);
    this.migratingUntil = guests.length > 0 ? Infinity : end;
    return guests.length > 0 ? `the migration of ${few(guests)}` : undefined;
  }
}

/** It may be at work before its startup probe has passed, so `started` will not do. */
function isRunning({ app, pod }: Member): boolean {
  return pod.status?.containerStatuses?.some(({ name, state }) => name === app && state?.running) ?? false;
}
