// Empties a node through nova. All that a later run must know is in the reason for which its service is disabled.
import { isReady } from "../../lib/kube/pods";
import type { Nova, Server, Service } from "../../lib/openstack/nova";
import { servesGuests } from "../../lib/rollout/batches";
import type { Member } from "../../lib/rollout/fleet";
import type { Outcome, Visitor } from "../../lib/rollout/visitor";
import { within } from "../../lib/rollout/within";
import { readyLibvirt } from "./guests";

const unfinished = "computectl roll --drain has not finished with node";

const canMove = ({ status }: Server): boolean => ["ACTIVE", "PAUSED"].includes(status);
const isBusy = ({ task, status }: Server): boolean => task !== null || status === "BUILD";

/** The nodes that an earlier run disabled and did not enable again. */
export async function halfDrained(nova: Nova): Promise<string[]> {
  const reasons = (await nova.services()).flatMap(({ reason }) => (reason?.startsWith(unfinished) ? reason : []));
  return reasons.flatMap((reason) => reason.split(" ").at(-2) ?? []);
}

export async function whileDrained(
  nova: Nova,
  visitor: Visitor,
  { node, pool }: Member,
  work: () => Promise<Outcome>,
): Promise<Outcome> {
  const { client, fleet, settingsFor, report } = visitor;
  // With the uid, because another cloud may have a node of this name.
  const mark = `${unfinished} ${node} (${(await client.node(node))?.metadata?.uid ?? ""})`;
  const marked = async (): Promise<Service | undefined> =>
    (await nova.services()).find(({ reason }) => reason === mark);
  // An operator who disables the host meanwhile replaces the mark, and that stands.
  const restore = (): Promise<unknown> => marked().then((ours) => ours && nova.enable(ours));

  const resumed = await marked();
  const service = resumed ?? (await serviceOn(nova, visitor, node));
  // What nova has disabled by itself, it would enable by itself in the middle of the drain.
  if (!service.disabled || service.reason?.startsWith("AUTO: ")) await nova.disable(service, mark);
  report(`nova schedules nothing to ${service.host}`);
  try {
    await moveGuests(nova, service.host, settingsFor(pool).timeoutSeconds, report);
  } catch (error) {
    const wasLeftBroken = resumed && (await fleet.members(node)).some((one) => servesGuests(one) && !isReady(one.pod));
    if (!wasLeftBroken) await restore();
    throw new Error(`${(error as Error).message}. Its pods and its service are as they were.`, { cause: error });
  }
  const outcome = await work().catch((error: unknown) => {
    throw new Error(`${(error as Error).message}. Its service stays disabled.`, { cause: error });
  });
  await restore();
  return outcome;
}

/** By the id that nova keeps on the node. Another cloud's credentials cannot match that, as they could a host's name. */
async function serviceOn(nova: Nova, visitor: Visitor, node: string): Promise<Service> {
  const libvirt = await readyLibvirt(visitor, node);
  if (!libvirt) throw new Error("its libvirt is not ready, so no guest can be migrated; roll it without --drain");
  const id = (await visitor.client.exec(libvirt.pod, "libvirt", ["cat", "/var/lib/nova/compute_id"])).trim();
  const service = await nova.serviceOf(id);
  if (!service) throw new Error(`nova knows no hypervisor ${id}; are the credentials for this cloud and region?`);
  return service;
}

/** One at a time, and to where the scheduler says. */
async function moveGuests(nova: Nova, host: string, seconds: number, report: Visitor["report"]): Promise<void> {
  const atRest = (id: string): Promise<{ server?: Server }> =>
    within(seconds, report, async () => {
      const server = await nova.server(id);
      if (server && isBusy(server)) return `server ${id} is ${server.task ?? "building"}`;
      return server && (await nova.isMigrating(id)) ? `nova is cleaning up after server ${id}` : { server };
    }).catch((error: unknown) => {
      throw new Error(`${(error as Error).message}; nova goes on with it, and rollout.timeoutSeconds allows more time`);
    });

  for (;;) {
    const servers = await nova.serversOn(host);
    // Its owner may be at work on it, or an interrupted run may have left it on its way.
    const next = servers.find(isBusy) ?? servers.find(canMove);
    if (!next) {
      for (const { id, status } of servers) report(`server ${id} stays: nova migrates none that is ${status}`);
      return;
    }
    if (!isBusy(next)) await nova.liveMigrate(next.id);
    const { server } = await atRest(next.id);
    if (!server) continue;
    const wasMoving = !isBusy(next) || next.task === "migrating";
    if ((wasMoving && server.status === "ERROR") || (!isBusy(next) && server.host === host)) {
      throw new Error(`the migration of server ${server.id} failed: ${await nova.whyNotMigrated(server.id)}`);
    }
    if (server.host !== host) report(`server ${server.id} runs on ${server.host}`);
  }
}
