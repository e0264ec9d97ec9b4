// Restarts one server of a dead host elsewhere. An earlier run may have left it on its way.
import { Refusal } from "../../lib/http/refusal";
import type { Server } from "../../lib/openstack/nova";
import type { Patience } from "../../lib/wait";
import { type Destinations, noFittingHost } from "../drain/destinations";
import { atRest, type Standing, standingOf, whyFailed } from "../guests/migration";
import { isEvacuating, losesDisks, obstacleTo, type Terms } from "./prospects";

export interface Fate {
  /** `gone` was deleted meanwhile. `stays` is as it was, and `failed` may be in ERROR. */
  outcome: "moved" | "gone" | "stays" | "failed";
  /** nova's name for the host. */
  to?: string;
  /** It has, or would have, new disks from its image. */
  losesDisks?: true;
  why?: string;
}

export interface Restarter extends Terms, Patience {
  /** nova's name for the dead host. */
  host: string;
  destinationsFor: Destinations;
  /** Called before each evacuation. It fails unless the host is still certain to be dead. */
  mayStart: () => Promise<void>;
}

/** What `restart` would do if nova agreed to all of it. */
export async function foresee(terms: Terms, server: Server): Promise<Fate> {
  const last = await terms.site.cloud.nova.lastMigration(server.id);
  const why = isEvacuating(last) ? undefined : await obstacleTo(terms, server, last);
  return { outcome: why ? "stays" : "moved", why, ...(losesDisks(terms, server) && { losesDisks: true }) };
}

export async function restart(restarter: Restarter, listed: Server): Promise<Fate> {
  const { nova } = restarter.site.cloud;
  const { id } = listed;
  let now = await standingOf(nova, id);
  // nova would accept a second evacuation, and start the guest on two hosts.
  if (isEvacuating(now.migration)) now = await settled(restarter, id);
  if (now.server?.host !== restarter.host) return conclude(restarter, listed, now);

  const why = await obstacleTo(restarter, now.server, now.migration);
  if (why) return { outcome: "stays", why };
  const before = now.server;
  const destinations = restarter.destinationsFor(before, false);
  if (destinations.length === 0) return { outcome: "stays", why: noFittingHost };

  for (const destination of destinations) {
    const refusal = await ask(restarter, now.server ?? before, destination);
    if (refusal) return { outcome: "stays", why: refusal };
    now = await settled(restarter, id);
    // Only the scheduler's refusal ends so. After a host's, which is "failed", nova still clears the server's task, and
    // would do that to the next evacuation.
    if (now.server?.host !== restarter.host || now.migration?.status !== "error") break;
  }
  return conclude(restarter, before, now);
}

/** Gives nova's refusal, if it refuses. */
async function ask({ site, mayStart }: Restarter, seen: Server, destination?: string): Promise<string | undefined> {
  const { nova } = site.cloud;
  const check = async (): Promise<void> => {
    await mayStart();
    const now = await nova.server(seen.id);
    if (now?.host !== seen.host || now.task !== seen.task)
      throw new Error("its host or task state has changed, so someone else is acting on it");
  };
  try {
    await nova.evacuate(seen.id, destination, check);
    return undefined;
  } catch (error) {
    if (error instanceof Refusal && [400, 403, 409].includes(error.status)) return error.message;
    throw error;
  }
}

/** nova ends the task, then changes the host, and then closes the record. So the server is read once more. */
async function settled(restarter: Restarter, id: string): Promise<Standing> {
  const { nova } = restarter.site.cloud;
  const { migration } = await atRest(nova, id, restarter);
  return { server: await nova.server(id), migration };
}

async function conclude(restarter: Restarter, before: Server, { server }: Standing): Promise<Fate> {
  const { nova } = restarter.site.cloud;
  if (!server?.host) return { outcome: "gone" };
  if (server.host === restarter.host || server.state === "error") {
    const why = await whyFailed(nova, server.id, "evacuate");
    return { outcome: "failed", why: `it is ${server.status} on ${server.host}: ${server.fault ?? why}` };
  }
  // nova starts a server that was in ERROR, as the scheduler's refusal leaves one.
  const wasOff =
    before.task === "powering-off" || (before.state === "error" ? before.isOff : before.state === "stopped");
  if (wasOff && server.state === "active" && !server.task) {
    await nova.stop(server.id);
    await atRest(nova, server.id, restarter);
  }
  return { outcome: "moved", to: server.host, ...(losesDisks(restarter, before) && { losesDisks: true }) };
}
