// Takes one server off a host. Its owner may act on it at any time, and an earlier run may have left it on its way.
import type { Cloud } from "../../lib/openstack/cloud";
import { Refusal } from "../../lib/http/refusal";
import { isBusy, type Server } from "../../lib/openstack/nova";
import type { Patience } from "../../lib/wait";
import type { Host } from "../guests/hosts";
import { atRest, isOpen, type Standing, standingOf, whyFailed } from "../guests/migration";
import { anchorOf, isRunning, type Mobility, mobilityOf } from "../guests/mobility";
import { type Destinations, noFittingHost } from "./destinations";

export interface Mover extends Patience {
  cloud: Cloud;
  host: Host;
  /** The moves that it may make. */
  allowed: Mobility["move"][];
  destinationsFor: Destinations;
  /** Called before each migration. It fails if no more may start. */
  mayStart: () => Promise<void>;
}

export interface Fate {
  /** `gone` was deleted or shelved meanwhile. `stays` is as was foreseen, and `failed` is not. */
  outcome: "moved" | "gone" | "stays" | "failed";
  move?: Mobility["move"];
  /** nova's name for the host. */
  to?: string;
  why?: string;
}

/** A migration that nova refused or undid. The server is as it was. */
interface Setback {
  setback: string;
  /** It never began, so another host is worth a try. */
  wasRefused: boolean;
}

const mostChanges = 3;

/** Gives nothing for a server that has nothing to do with the host. */
export async function moveAway(mover: Mover, first: Standing & { server: Server }): Promise<Fate | undefined> {
  const { cloud, host } = mover;
  const { id } = first.server;
  const isHere = (server: Server): boolean => server.host === host.service.host;
  const isLeaving = ({ server, migration }: Standing): boolean =>
    (server !== undefined && isHere(server) && server.task === "migrating") ||
    (migration?.source === host.service.host && isOpen(migration));

  // nova keeps some old migrations open for ever, and Placement some old allocations.
  const isSettledElsewhere =
    first.server.host && !isHere(first.server) && !(first.migration && isOpen(first.migration));
  if (isSettledElsewhere) return undefined;

  let before: Standing = first;
  let wasHere = isHere(first.server);
  for (let changes = 0; changes <= mostChanges; changes++) {
    const now = await atRest(cloud.nova, id, mover);
    const { server } = now;
    if (!server?.host) return wasHere ? { outcome: "gone" } : undefined;
    if (!isHere(server)) return wasHere || isLeaving(before) ? conclude(mover, now) : undefined;
    if (isLeaving(before) && server.status === "ERROR") return conclude(mover, now);
    wasHere = true;

    const fate = await tryEachWay(mover, server);
    if (fate !== "changed") return fate;
    before = await standingOf(cloud.nova, id);
  }
  return { outcome: "failed", why: "someone else keeps acting on it" };
}

/** What a drain would do with a server if nova agreed to all of it. */
export function foresee({ move, why }: Mobility, allowed: Mover["allowed"]): Fate {
  if (allowed.includes(move)) return { outcome: "moved", move };
  if (move === "cold") return { outcome: "stays", why: "it is stopped; `computectl drain` moves those too" };
  const advice = move === "reboot" ? ", so it moves only with `computectl drain --allow-reboot`" : "";
  return { outcome: "stays", why: `${why ?? ""}${advice}` };
}

async function tryEachWay(mover: Mover, server: Server): Promise<Fate | "changed"> {
  const domain = (await mover.host.domains()).find(({ id }) => id === server.id);
  const mobility = await mobilityOf(mover.cloud, server, domain);

  // Some devices and newer releases allow a live migration after all. Only nova knows, and asking is harmless.
  if (isRunning(server) && anchorOf(domain)) {
    const fate = await tryEachHost(mover, server, "live");
    if (fate === "changed" || !("setback" in fate)) return fate;
  }
  const foreseen = foresee(mobility, mover.allowed);
  if (foreseen.outcome === "stays") return foreseen;
  const fate = await tryEachHost(mover, server, mobility.move);
  return fate !== "changed" && "setback" in fate ? { outcome: "failed", why: fate.setback } : fate;
}

async function tryEachHost(mover: Mover, server: Server, move: Mobility["move"]): Promise<Fate | Setback | "changed"> {
  let last: Setback = { setback: noFittingHost, wasRefused: true };
  for (const destination of mover.destinationsFor(server, move === "live")) {
    const fate = await migrate(mover, server, move, destination);
    if (fate === "changed" || !("setback" in fate) || !fate.wasRefused) return fate;
    last = fate;
  }
  return last;
}

async function migrate(
  mover: Mover,
  { id, status, host, locked }: Server,
  move: Mobility["move"],
  destination?: string,
): Promise<Fate | Setback | "changed"> {
  const { nova } = mover.cloud;
  const isAsBefore = (now?: Server): boolean =>
    now?.status === status && now.host === host && now.locked === locked && !isBusy(now);

  // At the last moment: nova would just as well cold-migrate, and so reboot, a server that has been started since.
  const check = async (): Promise<void> => {
    await mover.mayStart();
    if (!isAsBefore(await nova.server(id)))
      throw new Error("its status, host, lock or task has changed, so someone else is acting on it");
  };
  try {
    await (move === "live" ? nova.liveMigrate(id, destination, check) : nova.coldMigrate(id, destination, check));
  } catch (error) {
    if (!isAsBefore(await nova.server(id))) return "changed";
    if (!(error instanceof Refusal) || ![400, 403, 409].includes(error.status)) throw error;
    return { setback: error.message, wasRefused: true };
  }

  const now = await atRest(nova, id, mover);
  if (!now.server) return { outcome: "gone" };
  if (now.server.host !== host || now.server.status === "ERROR") return { ...(await conclude(mover, now)), move };
  const setback = await whyFailed(nova, id, move === "live" ? "live-migration" : "migrate");
  return { setback, wasRefused: !now.migration?.destination };
}

/** For a server whose migration from the host has come to rest. */
async function conclude(mover: Mover, { server, migration }: Standing): Promise<Fate> {
  const { cloud, host, allowed, report } = mover;
  if (!server?.host) return { outcome: "gone" };
  const isLive = migration?.type === "live-migration";
  if (server.status === "ERROR" || (migration?.status === "error" && migration.source === host.service.host)) {
    const why = await whyFailed(cloud.nova, server.id, isLive ? "live-migration" : "migrate");
    return { outcome: "failed", why: `it is now ${server.status} on ${server.host}: ${server.fault ?? why}` };
  }
  if (server.status !== "VERIFY_RESIZE" || migration?.source !== host.service.host) {
    return { outcome: "moved", move: isLive ? "live" : "cold", to: server.host };
  }

  // Whether a new flavor works is for the owner to judge.
  if (migration.type !== "migration" || !allowed.includes("cold")) {
    return { outcome: "stays", why: "its resize is not confirmed, so this host keeps what a revert would need" };
  }
  report(`confirming the migration of server ${server.id}`);
  const refusal = await cloud.nova.confirmMigration(server.id).catch((error: unknown) => (error as Error).message);
  // nova's own timer or the owner may have been quicker, so only the result counts.
  const { server: after, migration: closed } = await atRest(cloud.nova, server.id, mover);
  if (!after) return { outcome: "gone" };
  if (closed?.status === "confirmed" && after.status !== "ERROR")
    return { outcome: "moved", move: "cold", to: server.host };
  const why = refusal ?? (await whyFailed(cloud.nova, server.id, "confirmResize"));
  return { outcome: "failed", why: `it is ${after.status} on ${after.host ?? "no host"}, and not confirmed: ${why}` };
}
