// Takes one server, or one affinity group, to the host that was planned for it, or to another if that is refused.
import type { Server } from "../openstack/nova";
import { announce, goesAhead } from "./forced";
import type { Attempt, Route, Setback, Way } from "./mover";
import type { Destination } from "./placing";
import { type Passenger, type Planner, rethrowIfFinal, type Trip } from "./plan";
import { describeGroup } from "./server-groups";

/** The hosts that have refused each server in this run. */
export type Refusals = Map<string, string[]>;

/** Each refusal shows in the server's history, which its owner can read. */
const mostNamedHosts = 3;

const isSetback = (attempt: Attempt): attempt is Setback => attempt !== "changed" && "setback" in attempt;
const hasMoved = (attempt: Attempt): boolean =>
  attempt !== "changed" && !isSetback(attempt) && attempt.outcome === "moved";

/** Hears of each traveller as soon as there is news of it. */
interface Listener {
  begin: (passenger: Passenger) => void;
  conclude: (passenger: Passenger, attempt: Attempt) => void;
}

export async function travel(
  planner: Planner,
  trip: Trip,
  refusals: Refusals,
  { begin, conclude }: Listener,
): Promise<void> {
  const { chooser } = planner;
  const [first, ...followers] = trip.travellers;
  begin(first);
  const { attempt, destination } = await lead(planner, trip, refusals);
  conclude(first, attempt);

  for (const one of followers) {
    if (!destination || !hasMoved(attempt)) {
      conclude(one, leftBehind(trip, attempt));
      continue;
    }
    begin(one);
    const own = await tryEachWay(planner, one, { host: destination.host, isForced: one.isForced });
    if (!hasMoved(own)) chooser.release(one, destination);
    conclude(one, own);
  }
}

/** Moves the first traveller. Room stays reserved at the destination that it gives, and nowhere else. */
async function lead(
  planner: Planner,
  trip: Trip,
  refusals: Refusals,
): Promise<{ attempt: Attempt; destination?: Destination }> {
  const { chooser } = planner;
  const [first] = trip.travellers;
  const refused = refusals.get(first.server.id) ?? [];
  const hostsToTry = refused.length > 0 || !trip.destination ? 1 : mostNamedHosts;
  refusals.set(first.server.id, refused);
  const next = async (): Promise<Destination | undefined> => {
    const found = await chooser.reserve(trip, refused);
    return "why" in found ? undefined : found;
  };

  let attempt: Attempt = { outcome: "stays", why: first.why };
  let destination = trip.destination ?? (await next());
  for (let tried = 1; destination; tried++) {
    attempt = await tryHost(planner, trip, destination);
    if (hasMoved(attempt)) return { attempt, destination };
    for (const one of trip.travellers) chooser.release(one, destination);
    if (!isSetback(attempt) || attempt.kind !== "host") return { attempt };
    refused.push(destination.host);
    destination = tried < hostsToTry ? await next() : undefined;
  }

  // It knows of NUMA, devices and aggregates' rules, which the chooser does not.
  if (isSetback(attempt) && (await chooser.mayScheduleFreely(trip))) {
    attempt = await tryEachWay(planner, first, {});
    if (attempt !== "changed" && !isSetback(attempt) && attempt.to) chooser.note(first, attempt.to);
  }
  return { attempt };
}

async function tryHost(planner: Planner, trip: Trip, destination: Destination): Promise<Attempt> {
  const { site, chooser } = planner;
  const { travellers, group, isForced } = trip;
  if (isForced) {
    try {
      const machine = await site.identities.machineOf(destination);
      if (!machine || !(await chooser.stillFits(trip, destination))) {
        return { setback: `${destination.host} can no longer take the whole group`, kind: "host" };
      }
      if (goesAhead(trip, chooser.peerHosts(trip))) await announce(site, machine, group);
    } catch (error) {
      rethrowIfFinal(site, error);
      return { setback: (error as Error).message, kind: "passing" };
    }
  }
  const [first] = travellers;
  const isFirstThere = chooser.peerHosts(trip).length === 0;
  return tryEachWay(planner, first, { host: destination.host, isForced: isFirstThere ? isForced : first.isForced });
}

async function tryEachWay(planner: Planner, { server, ways, why }: Passenger, route: Route): Promise<Attempt> {
  for (const way of ways) {
    const attempt = await tryWay(planner, server, way, route);
    if (!way.isTrial || !isSetback(attempt) || attempt.kind === "passing") return attempt;
  }
  return { outcome: "stays", why };
}

function tryWay({ site, mover }: Planner, server: Server, way: Way, route: Route): Promise<Attempt> {
  return mover.move(server, way, route).catch((error: unknown): Setback => {
    rethrowIfFinal(site, error);
    return { setback: (error as Error).message, kind: "passing" };
  });
}

/** The group gets another turn if its first member does. */
function leftBehind({ group, travellers: [first] }: Trip, attempt: Attempt): Attempt {
  if (attempt === "changed" || (!isSetback(attempt) && attempt.outcome === "gone")) return "changed";
  const why = `${group ? describeGroup(group) : "its group"} moves only as a whole, and its member ${first.server.name} did not`;
  return isSetback(attempt) && attempt.kind !== "lasting"
    ? { setback: why, kind: "passing" }
    : { outcome: "stays", why };
}
