import { isBusy, type Nova, type Server } from "../../lib/openstack/nova";
import type { Domain, Host } from "./hosts";

/** A domain for which nova has no server on this host. */
export interface Stray {
  id: string;
  name: string;
  running: boolean;
  /** The host on which nova has its server. */
  elsewhere?: string;
  why: string;
}

export interface Census {
  guests: { server: Server; domain?: Domain }[];
  strays: Stray[];
}

/** What is on a host, by nova's account and by libvirt's. Neither is complete alone. */
export async function censusOf(nova: Nova, { service: { host }, domains }: Host): Promise<Census> {
  const unmatched = new Map((await domains()).map((domain) => [domain.id, domain]));
  const guests = (await nova.serversOn(host)).map((server) => ({ server, domain: unmatched.get(server.id) }));
  for (const { server } of guests) unmatched.delete(server.id);

  const suspects: Stray[] = [];
  for (const domain of unmatched.values()) {
    const { id, name, running } = domain;
    const server = await nova.server(id);
    if (!server) suspects.push({ id, name, running, why: "nova does not know it" });
    else if (server.host === host) guests.push({ server, domain });
    // During a migration, and until a cold one is confirmed, a server has a domain on both hosts.
    else if (!isBusy(server) && server.status !== "VERIFY_RESIZE") {
      const elsewhere = server.host ?? undefined;
      suspects.push({ id, name, running, elsewhere, why: `nova has its server on ${elsewhere ?? "no host"}` });
    }
  }
  // A server may have been moved or deleted between the two looks.
  const remaining = suspects.length > 0 ? await domains() : [];
  return { guests, strays: suspects.filter(({ id }) => remaining.some((domain) => domain.id === id)) };
}

export function describeStray({ id, name, running, why }: Stray): string {
  return `the ${running ? "running" : "stopped"} domain ${name} (${id}) is there, and ${why}`;
}
