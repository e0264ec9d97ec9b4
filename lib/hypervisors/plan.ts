// Where each of a host's guests is to go. A dry run prints this, and a real run carries it out.
import type { Server } from "../openstack/nova";
import { SignInRefused } from "../openstack/session";
import { mapAtOnce } from "../at-once";
import type { Census, Guest } from "./census";
import type { Chooser } from "./destinations";
import { canBeForced, leaderOf } from "./forced";
import type { Hypervisors } from "./hypervisors";
import type { Host } from "./identity";
import { Halt, type Mover, type Prospect, type Way } from "./mover";
import type { Destination, Party, Traveller } from "./placing";
import { describeGroup, type Group, groupReader } from "./server-groups";

export interface Planner {
  site: Hypervisors;
  host: Host;
  mover: Mover;
  chooser: Chooser;
}

export interface Passenger extends Traveller, Prospect {
  group?: Group;
  /** What could not be found out about it. Asking again later may help. */
  isUnknown?: true;
  /** It passes the scheduler by, though it is not the first of its group. */
  isForced?: boolean;
}

export interface Trip extends Party {
  travellers: [Passenger, ...Passenger[]];
  /** Room is kept there. Without one, each traveller has its reason to stay. */
  destination?: Destination;
  lacksRoom?: boolean;
}

const guestsAssessedAtOnce = 8;

/** Not a trial. */
export const sureWayOf = ({ ways }: Prospect): Way | undefined => ways.find(({ isTrial }) => !isTrial);

export async function planTrips(planner: Planner, census: Census, guests: Guest[]): Promise<Trip[]> {
  const { site, host, mover } = planner;
  const groupOf = groupReader(site.cloud.nova);
  let assessor: ReturnType<Mover["assessor"]> | undefined;
  const passengers = await mapAtOnce(
    guestsAssessedAtOnce,
    guests.toSorted(byNeed),
    async (guest): Promise<Passenger> => {
      const { server } = guest;
      const resources = census.allocations.get(server.id) ?? { MEMORY_MB: server.flavor.memoryMiB };
      let group: Group | undefined;
      try {
        group = await groupOf(server);
        const assess = await (assessor ??= mover.assessor(census, guests));
        const prospect = await assess(guest);
        const { findsDisks, barred } = sureWayOf(prospect) ?? prospect.ways[0] ?? {};
        return { ...guest, resources, group, ...prospect, findsDisks, barred };
      } catch (error) {
        rethrowIfFinal(site, error);
        return { server, resources, group, ways: [], why: (error as Error).message, isUnknown: true };
      }
    },
  );

  const trips: Trip[] = [];
  for (const one of passengers) {
    const isTogether = one.group?.policy === "affinity";
    if (isTogether && trips.some(({ group }) => group === one.group)) continue;
    const others = isTogether ? passengers.filter((other) => other !== one && other.group === one.group) : [];
    const trip: Trip = { source: host, travellers: [one, ...others], group: one.group, isForced: false };
    trips.push(...(isTogether && one.group ? await planGroup(planner, trip, one.group) : [await place(planner, trip)]));
  }
  return trips;
}

/** What no later try can mend. */
export function rethrowIfFinal({ signal }: Hypervisors, error: unknown): void {
  if (error instanceof Halt || error instanceof SignInRefused || signal.aborted) throw error;
}

async function place({ chooser }: Planner, trip: Trip): Promise<Trip> {
  if (!trip.travellers.every(sureWayOf)) return trip;
  const found = await chooser.reserve(trip);
  if (!("why" in found)) return { ...trip, destination: found };
  const why =
    trip.isForced && trip.group && chooser.peerHosts(trip).length === 0
      ? `${describeGroup(trip.group)} moves only as a whole, and ${found.why}`
      : found.why;
  return { ...grounded(trip, why), lacksRoom: found.lacksRoom };
}

async function planGroup(planner: Planner, trip: Trip, group: Group): Promise<Trip[]> {
  const { site, host, chooser } = planner;
  const members = await mapAtOnce(guestsAssessedAtOnce, trip.travellers, async (one): Promise<Passenger> => ({
    ...one,
    // A trial that fails would split the group.
    ways: one.ways.filter(({ isTrial }) => !isTrial),
    // If the scheduler refused an evacuation, nova would leave the server in ERROR.
    isForced: sureWayOf(one)?.move === "evacuation" && (await canBeForced(site.cloud, one.server)),
  }));
  const tripOf = ([first, ...rest]: Passenger[], isForced = false): Trip[] =>
    first ? [{ ...trip, travellers: [first, ...rest], isForced }] : [];

  // A move that was interrupted has split it already, so each member that can go mends that.
  if (chooser.peerHosts(trip).length > 0) {
    const [able, unable] = [members.filter(sureWayOf), members.filter((one) => !sureWayOf(one))];
    const trips = tripOf(
      able,
      able.some(({ isForced }) => isForced),
    );
    return [...(await Promise.all(trips.map((one) => place(planner, one)))), ...tripOf(unable)];
  }

  const [unlisted] =
    [...group.hosts].find(([id, on]) => on === host.name && !members.some(({ server }) => server.id === id)) ?? [];
  const found = await leaderOf(
    site.cloud,
    group,
    members.map((one) => ({ ...one, move: sureWayOf(one)?.move })),
    unlisted,
  );
  if ("why" in found) return tripOf(members).map((one) => grounded(one, found.why));
  const leaderFirst = members.toSorted((a, b) => Number(b.server === found.leader) - Number(a.server === found.leader));
  return Promise.all(tripOf(leaderFirst, true).map((one) => place(planner, one)));
}

/** One that has a reason of its own keeps it. */
function grounded(trip: Trip, why: string): Trip {
  const isUnknown = trip.travellers.find((one) => one.isUnknown)?.isUnknown;
  const ground = (one: Passenger): Passenger => ({ ...one, ways: [], why: sureWayOf(one) ? why : one.why, isUnknown });
  const [first, ...rest] = trip.travellers;
  return { ...trip, travellers: [ground(first), ...rest.map(ground)] };
}

/** Those that run get the room that there is, and the largest pack best. */
function byNeed({ server: a }: Guest, { server: b }: Guest): number {
  const isOff = (server: Server): number => Number(server.isOff);
  return isOff(a) - isOff(b) || b.flavor.memoryMiB - a.flavor.memoryMiB || a.id.localeCompare(b.id);
}
