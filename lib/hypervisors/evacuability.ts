// Whether a dead host's server can be restarted elsewhere, by what the live hosts and Ceph say and not by nova's word.
import type { Migration, Server } from "../openstack/nova";
import { isReady } from "../kube/pods";
import { few } from "../settings/text";
import { askCeph, askSharers, type InCeph, keepsDisksIn, type Sharing } from "./disks";
import { type Survey, survey } from "./domains";
import { isSwitchedOff, outOfService } from "./fencing/taint";
import type { Hypervisors } from "./hypervisors";
import type { Host } from "./identity";
import { isOpen, isUnderWay } from "./migration";
import { keyFault, runsElsewhere } from "./mobility";
import type { Assessment, Method } from "./mover";

/** What is known of one server. */
export interface Facts {
  /** Those that led to or from the dead host, the newest first. */
  migrations: Migration[];
  /** nova lists none for the host, as it also does when its cell is slow. */
  mayLackMigrations: boolean;
  fleet: Survey;
  ceph?: InCeph;
  sharing: Sharing;
}

/**
 * nova evacuates a server whatever its task, and the request for that task may still wait in the dead host's queue.
 * These do nothing there once the server has left. A start, for one, would run a second copy.
 */
const harmlessTasks = /^(powering-off|reboot|image_|migrating$|resize_prep|resize_migrating)/;

const stays = (why: string): Assessment => ({ methods: [], why });

/** By a server's last migration. */
export const isEvacuating = ({ name }: Host, last?: Migration): boolean =>
  last?.type === "evacuation" && last.source === name && isUnderWay(last);

export async function factsOf(
  site: Hypervisors,
  host: Host,
  servers: Server[],
  all: Migration[],
): Promise<(server: Server) => Facts> {
  const others = site.machines.filter((machine) => machine !== host.machine);
  const withDisks = servers.filter(({ ownDisks }) => ownDisks.length > 0);
  const [fleet, inCeph, sharing] = await Promise.all([
    survey(site, others),
    askCeph(site, host, servers),
    askSharers(site, host, withDisks),
  ]);
  return ({ id }) => {
    const migrations = all.filter(({ server }) => server === id);
    return { migrations, mayLackMigrations: all.length === 0, fleet, ceph: inCeph.get(id), sharing };
  };
}

/** It fails if an answer is missing that may yet come. */
export async function assessmentOf(
  site: Hypervisors,
  host: Host,
  server: Server,
  facts: Facts,
  allowDiskLoss = false,
): Promise<Assessment> {
  const { id, state, task } = server;
  const { fleet, migrations, ceph } = facts;
  const isLeaving = isEvacuating(host, migrations[0]);
  const elsewhere = fleet.running.get(id);
  if (elsewhere && !isLeaving) return stays(runsElsewhere(elsewhere, fleet.halfMigrated.has(id)));
  if (task && !isLeaving && !harmlessTasks.test(task)) return stays(whyTaskKeeps(server, migrations[0]));
  if (server.hasTpm) return stays("nova evacuates no server with a vTPM, whose state is on the host");
  if (!["active", "stopped", "error"].includes(state)) {
    const byError = `; \`openstack server set --state error ${id}\` lets it be evacuated, without its memory`;
    return stays(`nova evacuates no server that is ${state}${["paused", "suspended"].includes(state) ? byError : ""}`);
  }
  if (fleet.silent.length > 0) {
    throw new Error(
      `it is not known what runs on ${few(fleet.silent)}; \`${site.typed("doctor")}\` says why no pod answers there`,
    );
  }
  if (ceph?.fault) throw new Error(ceph.fault);
  // With a disk in Ceph it would have a watcher, wherever it ran.
  if (!ceph?.isPresent) {
    if (facts.mayLackMigrations && (await site.cloud.nova.hasEverMoved(id))) {
      throw new Error("nova lists none of its migrations, as when its cell is slow, so it may be running elsewhere");
    }
    if ((state === "error" || task) && fleet.unready.length > 0) return stays(unknownOn(fleet.unready, "runs it"));
  }
  const unasked = await unaskedDestination(site, host, server, facts);
  if (unasked) return stays(`a migration may have left it running on ${unasked}, which cannot be asked`);

  const disks = disksOf(site, host, server, facts, allowDiskLoss);
  if (typeof disks === "string") return stays(disks);
  // nova would find that out only after it has detached the volumes.
  const fault = await keyFault(site.cloud, server.volumes, null);
  if (fault) return stays(fault.message);

  // If the host returns to that migration's request and gives it up, it removes the guest from its destination.
  const pending = migrations.filter((one) => one.type === "live-migration" && one.status === "accepted" && task);
  return {
    methods: [{ move: "evacuation", ...disks, barred: pending.flatMap(({ destination }) => destination ?? []) }],
  };
}

function whyTaskKeeps({ id, task }: Server, last?: Migration): string {
  if (task === "deleting") return `its deletion never ended; \`openstack server delete ${id}\` ends it`;
  if (!task?.startsWith("rebuild") || last?.type !== "evacuation" || !isOpen(last)) {
    return `it is ${String(task)}, which the host would still carry out if it returned`;
  }
  const reset = `\`openstack server set --state error ${id}\` lets it be evacuated again`;
  return `its evacuation to ${last.destination ?? "another host"} never ended. Once that host is retired, ${reset}`;
}

function unknownOn(nodes: string[], what: string): string {
  return `it is not known whether ${few(nodes)} ${what}; mend that node, or switch it off and give it the taint ${outOfService}`;
}

/** Or why it stays. */
function disksOf(
  { deployed }: Hypervisors,
  { machine }: Host,
  { id, ownDisks }: Server,
  { ceph, sharing }: Facts,
  allowDiskLoss: boolean,
): Pick<Method, "findsDisks" | "losesDisks"> | string {
  if (ownDisks.length === 0) return {};
  const sharers = sharing.sharers.get(id);
  if (sharers?.size) return { findsDisks: (other) => sharers.has(other) };
  if (sharing.unasked.length > 0) {
    const why = unknownOn(
      sharing.unasked.map(({ node }) => node),
      "shares its disks",
    );
    if (sharing.unasked.some(({ object }) => isReady(object))) throw new Error(why);
    return why;
  }

  const isOnCeph = deployed.disksOf(machine.pool).type === "ceph";
  const { location, missing = ownDisks } = ceph ?? {};
  const findsDisks = location && keepsDisksIn(deployed, location);
  // Where the host kept its disks itself, those in Ceph may be old ones.
  if (missing.length === 0 && (isOnCeph || allowDiskLoss)) return { findsDisks };
  if (allowDiskLoss) return { losesDisks: true, findsDisks: isOnCeph ? findsDisks : undefined };
  const lacking = location ? `its ${missing.join(" and ")} disk` : "its disks";
  const fault = isOnCeph
    ? `Ceph does not have ${lacking}, which may be on the host and would be lost`
    : "its disks are on the host and would be lost";
  return `${fault}; --allow-disk-loss makes them anew from its image`;
}

/** The survey covers the stack's live nodes. A guest reaches any other host only by a migration, which leaves a record. */
async function unaskedDestination(
  site: Hypervisors,
  host: Host,
  server: Server,
  facts: Facts,
): Promise<string | undefined> {
  const { identities } = site;
  const { migrations, fleet, ceph } = facts;
  const arrival = migrations.findIndex(
    ({ destination, status }) => destination === host.name && ["completed", "confirmed", "done"].includes(status),
  );
  for (const [index, { type, status, destination }] of (arrival < 0
    ? migrations
    : migrations.slice(0, arrival)
  ).entries()) {
    const neverBegan = type === "evacuation" && status === "error";
    const wasUndone =
      index > 0 || (["failed", "error", "cancelled", "reverted"].includes(status) && server.state !== "error");
    // With no watcher in Ceph it runs nowhere, which is proof enough where nova too saw the migration end.
    if (!destination || destination === host.name || neverBegan || (wasUndone && ceph?.isPresent)) continue;

    const hypervisor = (await identities.hypervisors()).find((one) => one.host === destination);
    const likely = hypervisor && identities.likelyMachineOf(hypervisor);
    if (!hypervisor || (likely && isSwitchedOff(likely.object))) continue;
    const machine = await identities.machineOf(hypervisor);
    if (!machine || !fleet.answered.has(machine)) return destination;
  }
  return undefined;
}
