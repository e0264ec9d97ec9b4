// Where each of a host's guests is to go. A dry run prints this, and a real run carries it out.
import type { Server } from "../openstack/nova";
import { SignInRefused } from "../openstack/session";
import { mapAtOnce } from "../at-once";
import type { Census, Guest } from "./census";
import type { Chooser } from "./destinations";
import { canBeForced, leaderOf } from "./forced";
import type { Hypervisors } from "./hypervisors";
import type { Host } from "./identity";
import { Halt, type Mover, type Assessment, type Method } from "./mover";
import type { Destination, HostRequest, GuestNeeds } from "./host-request";
import { describeGroup, type Group, type GroupReader, groupReader } from "./server-groups";

export interface Planner {
  site: Hypervisors;
  host: Host;
  mover: Mover;
  chooser: Chooser;
  /** For a dry run, which reads many hosts side by side before it plans for the first. */
  readAhead?: { census: Census; groupOf: GroupReader };
}

export interface PlannedGuest extends GuestNeeds, Assessment {
  group?: Group;
  /** What could not be found out about it. Asking again later may help. */
  isUnknown?: true;
  /** It passes the scheduler by, though it is not the first of its group. */
  isForced?: boolean;
}

export interface PlannedMove extends HostRequest {
  members: [PlannedGuest, ...PlannedGuest[]];
  /** Room is kept there. Without one, each member has its reason to stay. */
  destination?: Destination;
  /** It could move, but no host is found for it. */
  lacks?: "room" | "host";
}

const guestsAssessedAtOnce = 8;

/** Not a trial. */
export const sureMethodOf = ({ methods }: Assessment): Method | undefined => methods.find(({ isTrial }) => !isTrial);

export async function planMoves(planner: Planner, census: Census, guests: Guest[]): Promise<PlannedMove[]> {
  const { site, host, mover } = planner;
  const groupOf = planner.readAhead?.groupOf ?? groupReader(site.cloud.nova);
  let assessor: ReturnType<Mover["assessor"]> | undefined;
  const planned = await mapAtOnce(
    guestsAssessedAtOnce,
    guests.toSorted(byNeed),
    async (guest): Promise<PlannedGuest> => {
      const { server } = guest;
      const resources = census.allocations.get(server.id) ?? { MEMORY_MB: server.flavor.memoryMiB };
      let group: Group | undefined;
      try {
        group = await groupOf(server);
        const assess = await (assessor ??= mover.assessor(census, guests));
        const assessment = await assess(guest);
        const { findsDisks, barred, roms } = sureMethodOf(assessment) ?? assessment.methods[0] ?? {};
        return { ...guest, resources, group, ...assessment, findsDisks, barred, roms };
      } catch (error) {
        rethrowIfFinal(site, error);
        return { server, resources, group, methods: [], why: (error as Error).message, isUnknown: true };
      }
    },
  );

  const plans: PlannedMove[] = [];
  for (const one of planned) {
    const isTogether = one.group?.policy === "affinity";
    if (isTogether && plans.some(({ group }) => group === one.group)) continue;
    const others = isTogether ? planned.filter((other) => other !== one && other.group === one.group) : [];
    const plan: PlannedMove = { source: host, members: [one, ...others], group: one.group, isForced: false };
    plans.push(...(isTogether && one.group ? await planGroup(planner, plan, one.group) : [await place(planner, plan)]));
  }
  return plans;
}

/** What no later try can mend. */
export function rethrowIfFinal({ signal }: Hypervisors, error: unknown): void {
  if (error instanceof Halt || error instanceof SignInRefused || signal.aborted) throw error;
}

async function place({ chooser }: Planner, plan: PlannedMove): Promise<PlannedMove> {
  if (!plan.members.every(sureMethodOf)) return plan;
  const found = await chooser.reserve(plan);
  if (!("why" in found)) return { ...plan, destination: found };
  const why =
    plan.isForced && plan.group && chooser.peerHosts(plan).length === 0
      ? `${describeGroup(plan.group)} moves only as a whole, and ${found.why}`
      : found.why;
  return { ...blocked(plan, why), lacks: found.lacksRoom ? "room" : "host" };
}

async function planGroup(planner: Planner, plan: PlannedMove, group: Group): Promise<PlannedMove[]> {
  const { site, host, chooser } = planner;
  const members = await mapAtOnce(guestsAssessedAtOnce, plan.members, async (one): Promise<PlannedGuest> => ({
    ...one,
    // A trial that fails would split the group.
    methods: one.methods.filter(({ isTrial }) => !isTrial),
    // If the scheduler refused an evacuation, nova would leave the server in ERROR.
    isForced: sureMethodOf(one)?.move === "evacuation" && (await canBeForced(site.cloud, one.server)),
  }));
  const planOf = ([first, ...rest]: PlannedGuest[], isForced = false): PlannedMove[] =>
    first ? [{ ...plan, members: [first, ...rest], isForced }] : [];

  // A move that was interrupted has split it already, so each member that can go mends that.
  if (chooser.peerHosts(plan).length > 0) {
    const [able, unable] = [members.filter(sureMethodOf), members.filter((one) => !sureMethodOf(one))];
    const plans = planOf(
      able,
      able.some(({ isForced }) => isForced),
    );
    return [...(await Promise.all(plans.map((one) => place(planner, one)))), ...planOf(unable)];
  }

  const [unlisted] =
    [...group.hosts].find(([id, on]) => on === host.name && !members.some(({ server }) => server.id === id)) ?? [];
  const found = await leaderOf(
    site.cloud,
    group,
    members.map((one) => ({ ...one, move: sureMethodOf(one)?.move })),
    unlisted,
  );
  if ("why" in found) return planOf(members).map((one) => blocked(one, found.why));
  const leaderFirst = members.toSorted((a, b) => Number(b.server === found.leader) - Number(a.server === found.leader));
  return Promise.all(planOf(leaderFirst, true).map((one) => place(planner, one)));
}

/** One that has a reason of its own keeps it. */
function blocked(plan: PlannedMove, why: string): PlannedMove {
  const isUnknown = plan.members.find((one) => one.isUnknown)?.isUnknown;
  const block = (one: PlannedGuest): PlannedGuest => ({
    ...one,
    methods: [],
    why: sureMethodOf(one) ? why : one.why,
    isUnknown,
  });
  const [first, ...rest] = plan.members;
  return { ...plan, members: [block(first), ...rest.map(block)] };
}

/** Those that run get the room that there is, and the largest pack best. */
function byNeed({ server: a }: Guest, { server: b }: Guest): number {
  const isOff = (server: Server): number => Number(server.isOff);
  return isOff(a) - isOff(b) || b.flavor.memoryMiB - a.flavor.memoryMiB || a.id.localeCompare(b.id);
}
