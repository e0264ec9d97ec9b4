// What libvirt runs. nova's record of where a guest is can be wrong, and this cannot.
import type { Role } from "../daemon";
import { isReady } from "../kube/pods";
import { mapAtOnce } from "../at-once";
import type { CephKeys } from "../ceph-keys";
import { isSwitchedOff } from "./fencing/taint";
import { isReporting, type Machine, reread } from "./list";
import type { Rom } from "./option-roms";
import { ask, briefSeconds, jsonLines, nodesAskedAtOnce, sentScript } from "./pods";
import type { Site } from "./site";

/** A guest as libvirt has it. domains.py prints these. */
export interface Domain {
  /** That of its server, if nova made it. */
  id: string;
  name: string;
  running: boolean;
  /** It is paused for a migration, as one is while it arrives. */
  isHalfMigrated: boolean;
  qemu: string | null;
  /** The id in Barbican of the key to its vTPM. */
  tpmSecret: string | null;
  hasDevice: boolean;
  /** A virtual function as a network card. */
  hasDirectPort: boolean;
  hasEncryptedMemory: boolean;
  encryptedVolumes: string[];
  cephKeys: CephKeys;
  /** In a live migration from this node. */
  mayOfferTls13: boolean;
  /** Of its network cards, while it runs. */
  roms: Rom[];
}

/** What all live nodes run. */
export interface Survey {
  /** The nodes, by server. */
  running: Map<string, string[]>;
  /** The servers that are paused for a migration on one of those. */
  halfMigrated: Set<string>;
  answered: Set<Machine>;
  /** Those that are ready and gave no answer. */
  silent: string[];
  /** Those that are not ready and gave none, but are not known to be off. A large fleet always has one. */
  unready: string[];
}

export async function domainsOn(
  site: Site,
  machine: Machine,
  seconds: number,
  role: Role = "virtualization",
): Promise<Domain[]> {
  return jsonLines(await ask(site, machine, { role, command: sentScript("domains.py"), seconds }));
}

/** It may have died since the run began. */
async function isStillReady(site: Site, machine: Machine): Promise<boolean> {
  if (!isReady(machine.object) || site.isSilent?.(machine.node)) return false;
  return isReady((await reread(site, machine).catch(() => machine)).object);
}

export async function survey(site: Site, machines: Machine[]): Promise<Survey> {
  const found: Survey = { running: new Map(), halfMigrated: new Set(), answered: new Set(), silent: [], unready: [] };
  site.report(`asking ${machines.filter(({ object }) => isReporting(object)).length} hypervisors what they run`);
  await mapAtOnce(
    nodesAskedAtOnce,
    machines.filter(({ object }) => !isSwitchedOff(object)),
    async (machine) => {
      // nova's pod sees the domains that run, and a rollout never restarts both at once.
      const domains = await domainsOn(site, machine, briefSeconds)
        .catch(() => domainsOn(site, machine, briefSeconds, "compute"))
        .catch(() => undefined);
      if (domains) found.answered.add(machine);
      else found[(await isStillReady(site, machine)) ? "silent" : "unready"].push(machine.node);
      for (const { id, running, isHalfMigrated } of domains ?? []) {
        if (running) found.running.set(id, [...(found.running.get(id) ?? []), machine.node]);
        if (isHalfMigrated) found.halfMigrated.add(id);
      }
    },
  );
  site.signal.throwIfAborted();
  return found;
}
