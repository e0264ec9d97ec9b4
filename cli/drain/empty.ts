// Empties one host that nova no longer schedules to. It keeps no state: what is left to do is read from nova.
import { mapAtOnce } from "../../lib/at-once";
import type { Server } from "../../lib/openstack/nova";
import { Timeout } from "../../lib/wait";
import { censusOf, type Stray } from "../guests/census";
import { isOpen, standingOf } from "../guests/migration";
import { mobilityOf } from "../guests/mobility";
import { noFittingHost } from "./destinations";
import { type Fate, foresee, moveAway, type Mover } from "./move";

export interface Emptier extends Mover {
  guestsAtOnce: number;
  /** Else the other guests still get their turn. */
  stopsAtFailure: boolean;
}

export type Entry = Pick<Server, "id" | "name" | "project"> & Fate;

export interface Result {
  guests: Entry[];
  strays: Stray[];
}

const hasLeft = ({ outcome }: Fate): boolean => outcome === "moved" || outcome === "gone";

export const isEmpty = ({ guests, strays }: Result): boolean => guests.every(hasLeft) && strays.length === 0;

export async function emptyHost(emptier: Emptier): Promise<Result> {
  const { cloud, host, guestsAtOnce, stopsAtFailure, report } = emptier;
  const entries = new Map<string, Entry | undefined>();
  const hasStopped = (): boolean => stopsAtFailure && [...entries.values()].some((one) => one?.outcome === "failed");

  const seeTo = async (id: string): Promise<void> => {
    if (hasStopped()) return;
    const entry = await entryFor(emptier, id);
    entries.set(id, entry);
    if (entry) report(describeEntry(entry));
  };
  for (;;) {
    const { guests, strays } = await censusOf(cloud.nova, host);
    const here = guests.map(({ server }) => server).sort((a, b) => urgency(b) - urgency(a));
    const ids = new Set([...here.map(({ id }) => id), ...(await inTransit(emptier))]);
    const due = [...ids].filter((id) => !entries.has(id));
    if (due.length > 0 && !hasStopped()) {
      await mapAtOnce(guestsAtOnce, due, seeTo);
      continue;
    }
    for (const server of here) {
      const entry = entries.get(server.id);
      if (!entry || hasLeft(entry))
        entries.set(server.id, entryOf(server, { outcome: "stays", why: "it is still there" }));
    }
    return { guests: [...entries.values()].filter((entry) => entry !== undefined), strays };
  }
}

/** What `emptyHost` would do if nova agreed to all of it. */
export async function foreseeHost({
  cloud,
  host,
  allowed,
  destinationsFor,
}: Pick<Mover, "cloud" | "host" | "allowed" | "destinationsFor">): Promise<Result> {
  const { guests, strays } = await censusOf(cloud.nova, host);
  const entries = await mapAtOnce(1, guests, async ({ server, domain }) => {
    const fate = foresee(await mobilityOf(cloud, server, domain), allowed);
    const hasNoHost = fate.outcome === "moved" && destinationsFor(server, fate.move === "live").length === 0;
    return entryOf(server, hasNoHost ? { outcome: "stays", why: noFittingHost } : fate);
  });
  return { guests: entries, strays };
}

export function describeEntry({ id, outcome, move, to, why = "" }: Entry): string {
  const how = move === "reboot" ? "with a reboot" : (move ?? "");
  return {
    moved: to ? `server ${id} has moved ${how} to ${to}` : `server ${id} would move ${how}`,
    gone: `server ${id} was deleted or shelved meanwhile`,
    stays: `server ${id} stays: ${why}`,
    failed: `the migration of server ${id} failed: ${why}`,
  }[outcome];
}

async function entryFor(mover: Mover, id: string): Promise<Entry | undefined> {
  const { server, migration } = await standingOf(mover.cloud.nova, id);
  if (!server) return undefined;
  const fate = await moveAway(mover, { server, migration }).catch((error: unknown): Fate => {
    const advice =
      error instanceof Timeout ? "; nova goes on with it, and rollout.timeoutSeconds allows more time" : "";
    return { outcome: "failed", why: (error as Error).message + advice };
  });
  return fate && entryOf(server, fate);
}

function entryOf({ id, name, project }: Server, fate: Fate): Entry {
  return { id, name, project, ...fate };
}

/** A migration in flight takes up a place anyway. A server that is busy otherwise would keep one from the rest. */
function urgency({ task }: Server): number {
  if (task === "migrating") return 2;
  return task ? 0 : 1;
}

/** The servers that nova lists on no host or on another, though they may be arriving or may not have left in full. */
async function inTransit({ cloud, host }: Mover): Promise<string[]> {
  const migrating = (await cloud.nova.migrationsOf(host.service.host)).filter(isOpen).map(({ server }) => server);
  // Only Placement knows of a server that was scheduled a moment ago, and not every cloud lets an operator ask it.
  const allocations = await cloud.placement.allocationsOn(host.id).catch(() => new Map<string, unknown>());
  return [...migrating, ...allocations.keys()];
}
