// What only a node knows of itself: one question to each of its two pods, asked once.
import { z } from "zod";
import type { Role } from "../../daemon";
import type { Domain } from "../domains";
import { isReporting, type Machine } from "../list";
import { jsonLines, podOf, sentScript } from "../pods";
import type { Site } from "../site";

const novaFacts = z.object({
  /** Its hypervisor's. nova writes it at its first start. */
  id: z.string().nullable(),
  version: z.string().nullable(),
  /** Why the node keeps new servers off. A pod of 0.2.0 never does. */
  holds: z.array(z.string()),
});

export async function askNovaPod(site: Site, machine: Machine): Promise<z.output<typeof novaFacts>> {
  return novaFacts.parse(JSON.parse(await askOnce(site, machine, "compute", sentScript("status/nova_facts.py"))));
}

/** Each pod starts its own libvirtd, so the image's version is the one that runs. `qemu` has one for each running guest. */
export async function askLibvirtPod(
  site: Site,
  machine: Machine,
): Promise<{ version: string; qemu: Domain["qemu"][] }> {
  const command = ["sh", "-c", 'libvirtd --version && exec "$@"', "sh", ...sentScript("domains.py")];
  const [first = "", ...rest] = (await askOnce(site, machine, "virtualization", command)).split("\n");
  const version = /\d+\.\d+\.\d+$/.exec(first)?.[0];
  if (!version) throw new Error("libvirtd gives no version");
  return { version, qemu: jsonLines<Domain>(rest.join("\n")).flatMap(({ running, qemu }) => (running ? [qemu] : [])) };
}

async function askOnce({ client }: Site, machine: Machine, role: Role, command: string[]): Promise<string> {
  if (!isReporting(machine.object)) throw new Error("the node is not ready");
  const found = podOf(machine, role);
  if (!found) throw new Error("the node has no such pod");
  return client.exec(found.pod, found.app, command);
}
