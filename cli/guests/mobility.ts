// How a guest can leave its host, as far as that is known before nova is asked.
import type { Cloud } from "../../lib/openstack/cloud";
import { Refusal } from "../../lib/http/refusal";
import { isBusy, type Server } from "../../lib/openstack/nova";
import type { Domain } from "./hosts";

export interface Mobility {
  /** A `cold` move is that of a stopped server. A `reboot` is the same for one that runs. */
  move: "live" | "cold" | "reboot" | "none";
  /** What keeps it from moving live, or at all. */
  why?: string;
}

/** The states in which nova migrates no server, each with the way out. */
const deadEnds: Partial<Record<string, string>> = {
  SUSPENDED: "resume it",
  RESCUE: "unrescue it",
  ERROR: "hard-reboot or delete it",
  SHELVED: "offload it",
  SOFT_DELETED: "restore or force-delete it",
  VERIFY_RESIZE: "confirm or revert its resize",
};

export const isRunning = ({ status }: Server): boolean => ["ACTIVE", "PAUSED"].includes(status);

export async function mobilityOf(cloud: Cloud, server: Server, domain?: Domain): Promise<Mobility> {
  const none = (why: string): Mobility => ({ move: "none", why });
  const { status, task, locked } = server;
  if (isBusy(server)) return none(`it is busy (${task ?? "building"}); a drain waits for that`);
  if (!isRunning(server) && status !== "SHUTOFF") {
    return none(`nova migrates no server that is ${status}; ${deadEnds[status] ?? "start or stop it"} first`);
  }

  const anchor = anchorOf(domain);
  if (isRunning(server) && !anchor) {
    // Without a key a live migration only fails, so it is worth a try unless Barbican has said no.
    const fault = await keyFault(cloud, domain?.encryptedVolumes ?? [], null);
    return fault?.cause instanceof Refusal && fault.cause.status === 403 ? none(fault.message) : { move: "live" };
  }

  if (!domain) return none("libvirt has no domain for it, so it is not known what it needs on another host");
  const has = anchor ? `it has ${anchor}, and ` : "";
  // nova looks for the keys only when the guest has left, and without them leaves it in ERROR.
  const fault = await keyFault(cloud, server.volumes, domain.tpmSecret);
  if (fault) return none(has + fault.message);
  if (status === "SHUTOFF") return { move: "cold" };
  if (status === "PAUSED") return none(`${has}nova moves no paused server cold`);
  return locked ? none(`${has}is locked against a reboot`) : { move: "reboot", why: `it has ${String(anchor)}` };
}

/** What usually ties a running guest to its host. */
export function anchorOf(domain?: Domain): string | undefined {
  if (domain?.tpmSecret) return "a vTPM";
  if (domain?.hasDevice) return "a passed-through device";
  return domain?.hasEncryptedMemory ? "encrypted memory" : undefined;
}

/** nova fetches a guest's keys with the token of whoever asked for the migration. */
export async function keyFault(
  { cinder, barbican }: Cloud,
  volumes: string[],
  tpm: string | null,
): Promise<Error | undefined> {
  let what = "its vTPM";
  try {
    if (tpm) await barbican.tryToRead(tpm);
    for (const id of volumes) {
      what = `its volume ${id}`;
      const volume = await cinder.volume(id);
      if (!volume) throw new Error("Cinder does not show you the volume");
      if (volume.encryption_key_id) await barbican.tryToRead(volume.encryption_key_id);
    }
    return undefined;
  } catch (cause) {
    return new Error(`you cannot read the key of ${what} (${(cause as Error).message})`, { cause });
  }
}
