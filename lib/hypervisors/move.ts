// Takes one server, or one affinity group, to the host that was planned for it, or to another if that is refused.
import type { Server } from "../openstack/nova";
import { announce, goesAhead } from "./forced";
import type { Attempt, Target, Failure, Method } from "./mover";
import type { Destination } from "./host-request";
import { type PlannedGuest, type Planner, rethrowIfFinal, type PlannedMove } from "./plan";
import { describeGroup } from "./server-groups";

/** The hosts that have refused each server in this run. */
export type Refusals = Map<string, string[]>;

/** Each refusal shows in the server's history, which its owner can read. */
const mostNamedHosts = 3;

const isFailure = (attempt: Attempt): attempt is Failure => attempt !== "changed" && "failure" in attempt;
const hasMoved = (attempt: Attempt): boolean =>
  attempt !== "changed" && !isFailure(attempt) && attempt.outcome === "moved";

/** Hears of each member as soon as there is news of it. */
interface Listener {
  begin: (guest: PlannedGuest) => void;
  conclude: (guest: PlannedGuest, attempt: Attempt) => void;
}

export async function carryOut(
  planner: Planner,
  plan: PlannedMove,
  refusals: Refusals,
  { begin, conclude }: Listener,
): Promise<void> {
  const { chooser } = planner;
  const [first, ...followers] = plan.members;
  begin(first);
  const { attempt, destination } = await lead(planner, plan, refusals);
  conclude(first, attempt);

  for (const one of followers) {
    if (!destination || !hasMoved(attempt)) {
      conclude(one, leftBehind(plan, attempt));
      continue;
    }
    begin(one);
    chooser.table.depart(one);
    const own = await tryEachMethod(planner, one, { host: destination.host, isForced: one.isForced });
    if (hasMoved(own)) chooser.table.arrive(one);
    else chooser.table.release(one);
    conclude(one, own);
  }
}

/** Moves the first member. Room stays reserved at the destination that it gives, and nowhere else. */
async function lead(
  planner: Planner,
  plan: PlannedMove,
  refusals: Refusals,
): Promise<{ attempt: Attempt; destination?: Destination }> {
  const { chooser } = planner;
  const [first] = plan.members;
  const refused = refusals.get(first.server.id) ?? [];
  const hostsToTry = refused.length > 0 || !plan.destination ? 1 : mostNamedHosts;
  refusals.set(first.server.id, refused);

  let attempt: Attempt = { outcome: "stays", why: first.why };
  for (let tried = 0; tried < hostsToTry; tried++) {
    // Hosts that refused it in an earlier turn may have caught up since.
    const isPlanned = tried === 0 && plan.destination;
    const destination = await chooser.depart(plan, isPlanned ? plan.destination : undefined, isPlanned ? [] : refused);
    if ("why" in destination) {
      if (isPlanned) return { attempt: { failure: destination.why, kind: "passing" } };
      break;
    }
    attempt = await tryHost(planner, plan, destination);
    if (hasMoved(attempt)) {
      chooser.table.arrive(first);
      return { attempt, destination };
    }
    for (const one of plan.members) chooser.table.release(one);
    if (!isFailure(attempt) || attempt.kind !== "host") return { attempt };
    refused.push(destination.host);
  }

  // It knows of NUMA, devices and aggregates' rules, which the chooser does not.
  if (isFailure(attempt) && (await chooser.mayScheduleFreely(plan))) {
    attempt = await tryEachMethod(planner, first, {});
    const to = attempt !== "changed" && !isFailure(attempt) ? attempt.to : undefined;
    const chosen = chooser.table.hosts.find(({ host }) => host === to);
    if (chosen) chooser.table.book(first, plan.source, chosen);
    chooser.table.arrive(first);
  }
  return { attempt };
}

async function tryHost(planner: Planner, plan: PlannedMove, destination: Destination): Promise<Attempt> {
  const { site, chooser } = planner;
  const { members, group, isForced } = plan;
  if (isForced) {
    try {
      const machine = await site.identities.machineOf(destination);
      if (!machine || !(await chooser.stillFits(plan, destination))) {
        return { failure: `${destination.host} can no longer take the whole group`, kind: "host" };
      }
      if (goesAhead(plan, chooser.peerHosts(plan))) await announce(site, machine, group);
    } catch (error) {
      rethrowIfFinal(site, error);
      return { failure: (error as Error).message, kind: "passing" };
    }
  }
  const [first] = members;
  const isFirstThere = chooser.peerHosts(plan).length === 0;
  return tryEachMethod(planner, first, { host: destination.host, isForced: isFirstThere ? isForced : first.isForced });
}

async function tryEachMethod(
  planner: Planner,
  { server, methods, why }: PlannedGuest,
  target: Target,
): Promise<Attempt> {
  for (const method of methods) {
    const attempt = await tryMethod(planner, server, method, target);
    if (!method.isTrial || !isFailure(attempt) || attempt.kind === "passing") return attempt;
  }
  return { outcome: "stays", why };
}

function tryMethod({ site, mover }: Planner, server: Server, method: Method, target: Target): Promise<Attempt> {
  return mover.move(server, method, target).catch((error: unknown): Failure => {
    rethrowIfFinal(site, error);
    return { failure: (error as Error).message, kind: "passing" };
  });
}

/** The group gets another turn if its first member does. */
function leftBehind({ group, members: [first] }: PlannedMove, attempt: Attempt): Attempt {
  if (attempt === "changed" || (!isFailure(attempt) && attempt.outcome === "gone")) return "changed";
  const why = `${group ? describeGroup(group) : "its group"} moves only as a whole, and its member ${first.server.name} did not`;
  return isFailure(attempt) && attempt.kind !== "lasting"
    ? { failure: why, kind: "passing" }
    : { outcome: "stays", why };
}
