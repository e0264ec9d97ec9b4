// Where each of a host's guests is to go. A dry run prints this, and a real run carries it out.
import type { Server } from "../openstack/nova";
import { SignInRefused } from "../openstack/session";
import { mapAtOnce } from "../at-once";
import type { Census, Guest } from "./census";
import type { Chooser } from "./destinations";
import { canBeForced } from "./forced";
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
  const [assess, groupOf] = [await mover.assessor(census, guests), groupReader(site.cloud.nova)];
  const passengers = await mapAtOnce(
    guestsAssessedAtOnce,
    guests.toSorted(byNeed),
    async (guest): Promise<Passenger> => {
      const { server } = guest;
      const resources = census.allocations.get(server.id) ?? { MEMORY_MB: server.flavor.memoryMiB };
      let group: Group | undefined;
      try {
        group = await groupOf(server);
        const prospect = await assess(guest);
        const { findsDisks, barred } = sureWayOf(prospect) ?? prospect.ways[0] ?? {};
        return { server, resources, group, ...prospect, findsDisks, barred };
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
    trip.isForced && trip.group ? `${describeGroup(trip.group)} moves only as a whole, and ${found.why}` : found.why;
  return { ...grounded(trip, why), lacksRoom: found.lacksRoom };
}

async function planGroup(planner: Planner, trip: Trip, group: Group): Promise<Trip[]> {
  const { site, host } = planner;
  // A trial that fails would split the group.
  const members = trip.travellers.map((one) => ({ ...one, ways: one.ways.filter(({ isTrial }) => !isTrial) }));
  const tripOf = ([first, ...rest]: Passenger[]): Trip[] => (first ? [{ ...trip, travellers: [first, ...rest] }] : []);
  const [able, unable] = [members.filter(sureWayOf), members.filter((one) => !sureWayOf(one))];

  // A move that was interrupted has split it already, so each member that can go mends that.
  if ([...group.hosts.values()].some((other) => other !== host.name)) {
    return [...(await Promise.all(tripOf(able).map((one) => place(planner, one)))), ...tripOf(unable)];
  }

  const whole = `${describeGroup(group)} moves only as a whole`;
  const unlisted = [...group.hosts.keys()].find((id) => !members.some(({ server }) => server.id === id));
  const holder = unable[0]?.server.name ?? unlisted;
  if (holder) return tripOf(members).map((one) => grounded(one, `${whole}, and its member ${holder} cannot`));

  for (const leader of members) {
    // nova can force no cold migration.
    if (["cold", "reboot"].includes(sureWayOf(leader)?.move ?? "") || !(await canBeForced(site.cloud, leader.server)))
      continue;
    const travellers: Trip["travellers"] = [leader, ...members.filter((one) => one !== leader)];
    return [await place(planner, { ...trip, travellers, isForced: true })];
  }
  const why = `${whole}, behind a member that runs and holds resources of its host alone; start one, or delete them`;
  return tripOf(members).map((one) => grounded(one, why));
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
