// Whether a dead host's server can be restarted elsewhere, by what the live hosts and Ceph say and not by nova's word.
import type { Migration, Server } from "../openstack/nova";
import { few } from "../settings/text";
import { askCeph, askSharers, type InCeph, keepsDisksIn } from "./disks";
import { type Survey, survey } from "./domains";
import { doubtOfKubernetes } from "./fence";
import type { Hypervisors } from "./hypervisors";
import type { Host } from "./identity";
import type { Machine } from "./list";
import { isOpen, isUnderWay } from "./migration";
import { keyFault, runsElsewhere } from "./mobility";
import type { Prospect, Way } from "./mover";

/** What is known of one server. */
export interface Facts {
  /** Those that led to or from the dead host, the newest first. */
  migrations: Migration[];
  fleet: Survey;
  ceph?: InCeph;
  sharers?: Set<Machine>;
}

/**
 * nova evacuates a server whatever its task, and the request for that task may still wait in the dead host's queue.
 * These do nothing there once the server has left. A start, for one, would run a second copy.
 */
const harmlessTasks = /^(powering-off|reboot|image_|migrating$|resize_prep|resize_migrating)/;

const stays = (why: string): Prospect => ({ ways: [], why });

export const isEvacuating = ({ task }: Server, last?: Migration): boolean =>
  last?.type === "evacuation" && isOpen(last) && (task !== null || isUnderWay(last));

export async function factsOf(
  site: Hypervisors,
  host: Host,
  servers: Server[],
  all: Migration[],
): Promise<(server: Server) => Facts> {
  const others = site.machines.filter((machine) => machine !== host.machine);
  const withDisks = servers.filter(({ ownDisks }) => ownDisks.length > 0);
  const [fleet, inCeph, sharers] = await Promise.all([
    survey(site, others),
    askCeph(site, host, servers),
    askSharers(site, host, withDisks),
  ]);
  return ({ id }) => {
    const migrations = all.filter(({ server }) => server === id);
    return { migrations, fleet, ceph: inCeph.get(id), sharers: sharers.get(id) };
  };
}

/** It fails if an answer is missing that may yet come. */
export async function prospectOf(
  site: Hypervisors,
  host: Host,
  server: Server,
  facts: Facts,
  allowDiskLoss = false,
): Promise<Prospect> {
  const { id, state, task } = server;
  const { fleet, migrations } = facts;
  const isUnderWay = isEvacuating(server, migrations[0]);
  const elsewhere = fleet.running.get(id);
  if (elsewhere && !isUnderWay) return stays(runsElsewhere(elsewhere));
  if (task && !isUnderWay && !harmlessTasks.test(task)) {
    return stays(`it is ${task}, which the host would still carry out if it returned`);
  }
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
  const unasked = await unaskedDestination(site, host, server, facts);
  if (unasked) return stays(`a migration may have left it running on ${unasked}, which cannot be asked`);

  const disks = disksOf(site, host, server, facts, allowDiskLoss);
  if (typeof disks === "string") return stays(disks);
  // nova would find that out only after it has detached the volumes.
  const fault = await keyFault(site.cloud, server.volumes, null);
  if (fault) return stays(fault.message);

  // If the host returns to that migration's request and gives it up, it removes the guest from its destination.
  const pending = migrations.filter((one) => one.type === "live-migration" && one.status === "accepted" && task);
  return { ways: [{ move: "evacuation", ...disks, barred: pending.flatMap(({ destination }) => destination ?? []) }] };
}

/** Or why it stays. */
function disksOf(
  { deployed }: Hypervisors,
  { machine }: Host,
  { ownDisks }: Server,
  { ceph, sharers }: Facts,
  allowDiskLoss: boolean,
): Pick<Way, "findsDisks" | "losesDisks"> | string {
  if (ownDisks.length === 0) return {};
  if (sharers?.size) return { findsDisks: (other) => sharers.has(other) };
  const isOnCeph = deployed.disksOf(machine.pool).type === "ceph";
  // Where the host kept its disks itself, those in Ceph may be old ones.
  if (ceph?.location && (isOnCeph || allowDiskLoss)) return { findsDisks: keepsDisksIn(deployed, ceph.location) };
  if (allowDiskLoss) return { losesDisks: true };
  const fault = isOnCeph
    ? "Ceph does not have its disks, so they may be on the host and would be lost"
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
    if (!hypervisor || (likely && !doubtOfKubernetes(likely.object))) continue;
    const machine = await identities.machineOf(hypervisor);
    if (!machine || !fleet.answered.has(machine)) return destination;
  }
  return undefined;
}
