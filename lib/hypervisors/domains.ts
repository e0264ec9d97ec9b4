// What libvirt runs. nova's record of where a guest is can be wrong, and this cannot.
import type { Role } from "../daemon";
import { isReady } from "../kube/pods";
import { mapAtOnce } from "../at-once";
import type { Machine } from "./list";
import { ask, briefSeconds, jsonLines, nodesAskedAtOnce, sentScript } from "./pods";
import type { Site } from "./site";

/** A guest as libvirt has it. domains.py prints these. */
export interface Domain {
  /** That of its server, if nova made it. */
  id: string;
  name: string;
  running: boolean;
  qemu: string | null;
  /** The id in Barbican of the key to its vTPM. */
  tpmSecret: string | null;
  hasDevice: boolean;
  /** A virtual function as a network card. */
  hasDirectPort: boolean;
  hasEncryptedMemory: boolean;
  encryptedVolumes: string[];
}

/** What all live nodes run. */
export interface Survey {
  /** The nodes, by server. */
  running: Map<string, string[]>;
  answered: Set<Machine>;
  /** Those that are ready and gave no answer. */
  silent: string[];
}

export async function domainsOn(
  site: Site,
  machine: Machine,
  seconds: number,
  role: Role = "virtualization",
): Promise<Domain[]> {
  return jsonLines(await ask(site, machine, { role, command: sentScript("domains.py"), seconds }));
}

export async function survey(site: Site, machines: Machine[]): Promise<Survey> {
  const found: Survey = { running: new Map(), answered: new Set(), silent: [] };
  const live = machines.filter(({ object }) => isReady(object));
  site.report(`asking ${live.length} hypervisors what they run`);
  await mapAtOnce(nodesAskedAtOnce, live, async (machine) => {
    // nova's pod sees the domains that run, and a rollout never restarts both at once.
    const domains = await domainsOn(site, machine, briefSeconds)
      .catch(() => domainsOn(site, machine, briefSeconds, "compute"))
      .catch(() => undefined);
    if (domains) found.answered.add(machine);
    else found.silent.push(machine.node);
    for (const { id, running } of domains ?? []) {
      if (running) found.running.set(id, [...(found.running.get(id) ?? []), machine.node]);
    }
  });
  site.signal.throwIfAborted();
  return found;
}
