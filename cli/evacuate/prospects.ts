// Whether a dead host's server can be restarted elsewhere, as far as that is known before nova is asked.
import type { Migration, Server } from "../../lib/openstack/nova";
import type { Site } from "../../lib/hypervisors/site";
import { byNodeName, hostOn } from "../guests/hosts";
import { machinesOf, podsOn } from "../guests/machines";
import { isOpen } from "../guests/migration";
import { keyFault } from "../guests/mobility";

export interface Terms {
  site: Site;
  /** The dead host kept its guests' own disks where other hosts can reach them. */
  hasSharedDisks: boolean;
  allowDiskLoss?: boolean;
}

/**
 * nova evacuates a server whatever its task, and the request for that task still waits in the dead host's queue.
 * These do nothing there once the server has left. A start, for one, would run a second copy.
 */
const harmlessTasks = /^(powering-off|reboot|image_)/;

const byError = (id: string): string => `\`openstack server set --state error ${id}\` lets it be evacuated`;

export const losesDisks = ({ hasSharedDisks }: Terms, server: Server): boolean => server.hasOwnDisks && !hasSharedDisks;

export const isEvacuating = (migration?: Migration): boolean => migration?.type === "evacuation" && isOpen(migration);

/** Why it has to stay, if it has to. */
export async function obstacleTo(terms: Terms, server: Server, last?: Migration): Promise<string | undefined> {
  const { id, state, task } = server;
  if (last && isOpen(last) && last.type !== "evacuation") {
    return `its migration from ${last.source ?? "?"} to ${last.destination ?? "?"} has not ended, so it may be running on the other host`;
  }
  if (task && !harmlessTasks.test(task)) return `it is ${task}, which the host would still carry out if it returned`;
  if (server.hasTpm) return "nova evacuates no server with a vTPM, whose state is on the host";
  if (!["active", "stopped", "error"].includes(state)) {
    const wayOut = ["paused", "suspended"].includes(state) ? `; ${byError(id)}, without its memory` : "";
    return `nova evacuates no server that is ${state}${wayOut}`;
  }
  if (losesDisks(terms, server) && !terms.allowDiskLoss) {
    return "its disks are on the host and would be lost; --allow-disk-loss makes them anew from its image";
  }
  // nova would find that out only after it has detached the volumes.
  const fault = await keyFault(terms.site.cloud, server.volumes, null);
  return fault?.message ?? (await copyElsewhere(terms.site, server, last));
}

/** A migration that failed late may have left the guest running on its destination. */
async function copyElsewhere(site: Site, server: Server, last?: Migration): Promise<string | undefined> {
  const neverBegan = last?.type === "evacuation" && last.status === "error";
  const other = last?.destination;
  if (server.state !== "error" || !other || other === server.host || neverBegan) return undefined;
  try {
    const hypervisorOf = byNodeName(await site.cloud.nova.hypervisors());
    const machine = (await machinesOf(site)).find(({ node }) => hypervisorOf(node)?.host === other);
    const host = machine && (await hostOn(site, await podsOn(site, machine.node)));
    if (host?.service.host !== other) throw new Error("it is not a hypervisor of this stack");
    const runs = (await host.domains()).some(({ id, running }) => id === server.id && running);
    return runs ? `a failed migration has left it running on ${other}` : undefined;
  } catch (error) {
    return `a failed migration may have left it running on ${other}, which cannot be asked: ${(error as Error).message}`;
  }
}
