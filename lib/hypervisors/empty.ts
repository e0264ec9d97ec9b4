// Empties one host that nova no longer schedules to, live or dead. It keeps no state: what is left is read from the cloud.
import { setTimeout as sleep } from "node:timers/promises";
import type { Server } from "../openstack/nova";
import { mapAtOnce } from "../at-once";
import { Timeout } from "../wait";
import type { Census } from "./census";
import type { GuestNeeds } from "./host-request";
import { type Attempt, Halt } from "./mover";
import { type PlannedGuest, type Planner, planMoves, rethrowIfFinal, sureMethodOf, type PlannedMove } from "./plan";
import { describeEntry, type Entry, type MoveResult, hasLeft, messageOf, type Result, type Stray } from "./result";
import { describeGroup } from "./server-groups";
import { type Refusals, carryOut } from "./move";

export interface EmptyOptions extends Planner {
  guestsAtOnce: number;
  /** Says what would become of each guest if nova agreed to all of it. */
  dryRun?: boolean;
  /** For a host that is of no use half empty: the work ends at the first guest that stays, and those in doubt go first. */
  isAllOrNothing?: boolean;
  /** For a dry run: those that would have come from hosts that are emptied earlier. */
  newcomers?: GuestNeeds[];
}

/**
 * Why the last plan had no destination for a guest: for lack of `room`, or of a `host` that suits it, or because it is
 * `tied` to its host. One with a `trial` may be, which only nova knows. It is `unknown` if a request failed.
 */
export type Hindrance = "room" | "host" | "tied" | "trial" | "unknown";

export interface Emptied extends Result {
  /** By server. */
  hindrances: Map<string, Hindrance>;
  /** The hosts of the other members of its guests' server groups, by member and under nova's names. */
  peers: Map<string, string>;
}

/** Before each further turn of the guests that had a failure. The scheduler's view of a host can lag by two minutes. */
const pausesSeconds = [10, 30, 60, 80];
/** How often a guest is looked at again because someone else has acted on it. A script's requests come in a row. */
const mostChanges = 10;

const untouched: MoveResult = { outcome: "stays", why: "the run ended before its turn" };
const interrupted: MoveResult = {
  outcome: "failed",
  why: "the run ended while it may have been moving; nova goes on with that",
};

/** It never fails: the result has every guest that it has seen, and the error. */
export async function emptyHost(options: EmptyOptions): Promise<Emptied> {
  const emptying = new Emptying(options);
  try {
    await emptying.run();
    return emptying.result();
  } catch (error) {
    return emptying.result(messageOf(options.site, error));
  } finally {
    if (!options.dryRun) options.chooser.table.releaseAll(options.host);
  }
}

class Emptying {
  private readonly entries = new Map<string, Entry>();
  /** The servers that get no further turn. */
  private readonly concluded = new Set<string>();
  /** Those that get one after a pause. */
  private readonly deferred = new Set<string>();
  private readonly hindrances = new Map<string, Hindrance>();
  private readonly peers = new Map<string, string>();
  private readonly turns = new Map<string, number>();
  private readonly refusals: Refusals = new Map();
  private strays: Stray[] = [];

  constructor(private readonly options: EmptyOptions) {}

  async run(): Promise<void> {
    const { site, mover, chooser, dryRun } = this.options;
    // Placement knows nothing of the room that a dry run has given away, so one look must last for all of it.
    await chooser.table.refresh(dryRun ? Infinity : undefined);
    for (const pauses = [...pausesSeconds]; ;) {
      const census = this.options.readAhead?.census ?? (await mover.census());
      this.takeStock(census);
      if (dryRun) return this.foresee(census);
      if (this.isInVain()) return;
      if (await this.round(census)) continue;

      const pause = this.deferred.size > 0 ? pauses.shift() : undefined;
      if (pause === undefined) return;
      this.report(`${this.deferred.size} of its guests could not be moved; trying again in ${pause} s`);
      await sleep(pause * 1000, undefined, { signal: site.signal });
      for (const id of this.deferred) this.turns.delete(id);
      this.deferred.clear();
      await chooser.table.refresh(60);
    }
  }

  result(error?: string): Emptied {
    const guests = [...this.entries.values()];
    const empty = error === undefined && guests.every(hasLeft) && this.strays.length === 0;
    const { strays, hindrances, peers } = this;
    return { empty, guests, strays, hindrances, peers, ...(error !== undefined && { error }) };
  }

  private isInVain(): boolean {
    const stays = (entry: Entry): boolean => this.concluded.has(entry.id) && !hasLeft(entry);
    return this.options.isAllOrNothing === true && [...this.entries.values()].some(stays);
  }

  /** Each guest has an entry from the first sight of it, so that none is missing whenever the work ends. */
  private takeStock({ guests, inTransit, strays }: Census): void {
    this.strays = strays;
    for (const { server } of guests) {
      const entry = this.entries.get(server.id);
      if (entry && !hasLeft(entry)) continue;
      this.concluded.delete(server.id);
      this.record(server, untouched);
    }
    const isSeen = (id: string): boolean =>
      guests.some(({ server }) => server.id === id) || inTransit.some((server) => server.id === id);
    for (const id of this.deferred) if (!isSeen(id)) this.deferred.delete(id);
  }

  private async foresee(census: Census): Promise<void> {
    const { host, mover, newcomers = [] } = this.options;
    // They would have a new QEMU.
    const staying: Census["guests"] = newcomers.map(({ server, domain, resources }) => {
      census.allocations.set(server.id, resources);
      return { server: { ...server, host: host.name }, domain: domain && { ...domain, mayOfferTls13: false } };
    });
    for (const guest of [...census.guests, ...census.inTransit.map((server) => ({ server }))]) {
      const result = mover.foresee(guest.server, census);
      if (result) this.record(guest.server, result);
      else staying.push(guest);
    }
    for (const { members, destination } of await this.plan(census, staying)) {
      for (const one of members) {
        const { move, losesDisks } = sureMethodOf(one) ?? {};
        const trial = one.methods.length > 0 ? ", unless nova accepts the live migration that a drain tries" : "";
        const stays: MoveResult = { outcome: "stays", why: `${one.why ?? ""}${trial}` };
        this.record(
          one.server,
          destination ? { outcome: "moved", move, to: destination.host, losesDisks } : stays,
          one,
        );
      }
    }
  }

  /** Gives each server that is due one turn, and says whether there was any. */
  private async round(census: Census): Promise<boolean> {
    const { mover, guestsAtOnce, isAllOrNothing } = this.options;
    const isDue = ({ id }: Server): boolean => !this.concluded.has(id) && !this.deferred.has(id);
    const due = census.guests.filter(({ server }) => isDue(server));
    const awaited = [...census.inTransit.filter(isDue), ...(await this.vanished(census))];
    if (due.length + awaited.length === 0) return false;

    const plans: PlannedMove[] = [];
    for (const plan of due.length > 0 ? await this.plan(census, due) : []) {
      const unsettled = plan.members.filter(({ server }) => mover.isUnsettled(server, census));
      // Otherwise it is planned again when it is at rest.
      if (unsettled.length === 0) plans.push(plan);
      awaited.push(...unsettled.map(({ server }) => server));
    }

    // A migration in flight takes up a place anyway. A server that is busy otherwise would keep one from the rest.
    const waitsFor = (isMigrating: boolean): (() => Promise<void>)[] =>
      awaited.filter(({ task }) => (task === "migrating") === isMigrating).map((one) => () => this.settle(one, census));
    // Other hosts may be waiting for the members of groups to be gone.
    plans.sort((a, b) => Number(!a.group) - Number(!b.group));
    const [sure, inDoubt] = [plans.filter((one) => one.destination), plans.filter((one) => !one.destination)];
    const moves = isAllOrNothing && inDoubt.length > 0 ? inDoubt : [...sure, ...inDoubt];
    const work = [...waitsFor(true), ...moves.map((plan) => () => this.go(plan)), ...waitsFor(false)];
    await mapAtOnce(guestsAtOnce, work, (step) => (this.isInVain() ? Promise.resolve() : step()));
    return true;
  }

  /** Servers that were on the host, and have left it in a way that was not seen. */
  private async vanished({ guests, inTransit }: Census): Promise<Server[]> {
    const seen = new Set([...guests.map(({ server }) => server.id), ...inTransit.map(({ id }) => id)]);
    const found: Server[] = [];
    for (const entry of this.entries.values()) {
      if (seen.has(entry.id) || this.concluded.has(entry.id)) continue;
      const server = await this.options.site.cloud.nova.server(entry.id);
      if (server) found.push(server);
      else this.conclude(entry, { outcome: "gone" });
    }
    return found;
  }

  private async plan(census: Census, guests: Census["guests"]): Promise<PlannedMove[]> {
    const plans = await planMoves(this.options, census, guests);
    for (const { members, group, destination, lacks } of plans) {
      for (const [member, host] of group?.hosts ?? [])
        if (host !== this.options.host.name) this.peers.set(member, host);
      for (const { server, methods, isUnknown } of members) {
        if (destination) this.hindrances.delete(server.id);
        else this.hindrances.set(server.id, lacks ?? (isUnknown ? "unknown" : methods.length > 0 ? "trial" : "tied"));
      }
    }
    return plans;
  }

  private async go(plan: PlannedMove): Promise<void> {
    const { members, destination } = plan;
    const [first] = members;
    if (!destination && first.methods.length === 0) {
      for (const one of members) {
        const { server, why = "", isUnknown } = one;
        this.note(server, isUnknown ? { failure: why, kind: "passing" } : { outcome: "stays", why }, one);
      }
      return;
    }
    let current = first;
    try {
      await carryOut(this.options, plan, this.refusals, {
        begin: (one) => this.record((current = one).server, interrupted, one),
        conclude: (one, attempt) => this.note(one.server, attempt, one),
      });
    } catch (error) {
      // That comes before a request.
      if (error instanceof Halt) this.record(current.server, untouched, current);
      throw error;
    }
  }

  private async settle(server: Server, census: Census): Promise<void> {
    const { site, mover } = this.options;
    const attempt = await mover.settle(server, census).catch((error: unknown): Attempt => {
      rethrowIfFinal(site, error);
      return { failure: (error as Error).message, kind: error instanceof Timeout ? "lasting" : "passing" };
    });
    this.note(server, attempt ?? "changed");
  }

  private note(server: Server, attempt: Attempt, guest?: PlannedGuest): void {
    const { id } = server;
    const turns = (this.turns.get(id) ?? 0) + 1;
    this.turns.set(id, turns);
    if (turns > mostChanges && (attempt === "changed" || ("outcome" in attempt && hasLeft(attempt)))) {
      // It never ends in `moved`, or one that keeps coming back would be moved for ever.
      this.conclude(server, { outcome: "failed", why: "someone else keeps acting on it" }, guest);
    } else if (attempt === "changed") {
      if (this.entries.has(id)) this.record(server, untouched, guest);
    } else if (!("failure" in attempt)) {
      this.conclude(server, attempt, guest);
    } else if (attempt.kind === "lasting") {
      this.conclude(server, { outcome: "failed", why: attempt.failure }, guest);
    } else {
      this.deferred.add(id);
      this.report(describeEntry(this.record(server, { outcome: "failed", why: attempt.failure }, guest)));
    }
  }

  private conclude(server: Pick<Server, "id" | "name" | "project">, result: MoveResult, guest?: PlannedGuest): void {
    const entry = this.record(server, result, guest);
    this.concluded.add(server.id);
    this.report(`${describeEntry(entry)} (${this.concluded.size} of ${this.entries.size})`);
  }

  private record(
    { id, name, project }: Pick<Server, "id" | "name" | "project">,
    result: MoveResult,
    guest?: PlannedGuest,
  ): Entry {
    const group = guest?.group ? describeGroup(guest.group) : this.entries.get(id)?.group;
    const entry = { id, name, project, ...result, ...(group && { group }) };
    this.entries.set(id, entry);
    return entry;
  }

  private report(message: string): void {
    this.options.site.report(`node ${this.options.host.machine.node}: ${message}`);
  }
}
