// What is on a host. nova leaves a slow cell out of its list without a word, libvirt knows nothing of a server that is
// being placed, and Placement keeps what was evacuated. So each is asked, and whatever one names is looked up by its id.
import { isBusy, type Migration, type Server } from "../openstack/nova";
import type { Resources } from "../openstack/placement";
import type { Domain } from "./domains";
import type { Hypervisors } from "./hypervisors";
import type { Host } from "./identity";
import { isOpen, isUnderWay } from "./migration";
import { podOf } from "./pods";
import type { Stray } from "./result";

export interface Guest {
  server: Server;
  domain?: Domain;
}

export interface Listing {
  guests: Guest[];
  strays: Stray[];
  /** Servers that nova has on no host or on another, though they may be arriving or may not have left in full. */
  inTransit: Server[];
}

export interface Census extends Listing {
  /** All that ever led to or from the host, the newest first. */
  migrations: Migration[];
  /** By server. */
  allocations: Map<string, Resources>;
}

/** Gives a host's domains. A dead host has none. */
type Libvirt = () => Promise<Domain[]>;

const noDomains: Libvirt = () => Promise.resolve([]);

export async function censusOf(site: Hypervisors, host: Host, libvirt = noDomains): Promise<Census> {
  const { nova, placement } = site.cloud;
  // These first: a server that arrives afterwards is then in the listing, and one that has yet to arrive is in these.
  const [allocations, migrations] = await Promise.all([placement.allocationsOn(host.id), nova.migrationsOf(host.name)]);
  const { guests, strays, inTransit } = await listingOf(site, host, libvirt);

  // During a move, its migration holds the source's allocation in the server's place.
  const serverOf = (consumer: string): string => migrations.find(({ id }) => id === consumer)?.server ?? consumer;
  const open = migrations.filter(isOpen);
  const named = new Set([...[...allocations.keys()].map(serverOf), ...open.map(({ server }) => server)]);
  for (const { id } of [...guests.map(({ server }) => server), ...inTransit]) named.delete(id);
  for (const id of named) {
    const server = await nova.server(id);
    if (!server) continue;
    // nova keeps some old migrations open for ever, and Placement some old allocations.
    const mayComeBack = open.some((one) => one.server === id && (isUnderWay(one) || server.status === "VERIFY_RESIZE"));
    if (server.host === host.name) guests.push({ server });
    else if (mayComeBack || (isBusy(server) && (!server.host || isClaimed(id, host, allocations, migrations)))) {
      inTransit.push(server);
    }
  }
  return { guests, strays, inTransit, migrations, allocations };
}

/** The allocation is for a move to the host, and is not what an evacuation has left there. */
function isClaimed(server: string, host: Host, allocations: Census["allocations"], migrations: Migration[]): boolean {
  const last = migrations.find((one) => one.server === server);
  return allocations.has(server) && !(last?.type === "evacuation" && last.source === host.name);
}

/** By nova's account and libvirt's. That is enough to list guests, but not to call a host empty. */
export async function listingOf(site: Hypervisors, host: Host, libvirt: Libvirt): Promise<Listing> {
  const { nova } = site.cloud;
  const [first, servers] = await Promise.all([libvirt(), nova.serversOn(host.name)]);
  const inTransit: Server[] = [];
  const suspects = new Map<string, Server | undefined>();
  for (const { id } of first.filter((domain) => !servers.some((server) => server.id === domain.id))) {
    const server = await nova.server(id);
    if (server?.host === host.name) servers.push(server);
    // During a migration, and until a cold one is confirmed, a server has a domain on both hosts.
    else if (server && (isBusy(server) || server.status === "VERIFY_RESIZE")) inTransit.push(server);
    else suspects.set(id, server);
  }

  // A server may have been started, moved or deleted between the two looks.
  const agrees = ({ id, status }: Server): boolean =>
    first.some((domain) => domain.id === id && (domain.running || status !== "ACTIVE"));
  const domains = suspects.size > 0 || !servers.every(agrees) ? await libvirt() : first;
  const strays = domains.filter(({ id }) => suspects.has(id));
  return {
    guests: servers.map((server) => ({ server, domain: domains.find(({ id }) => id === server.id) })),
    strays: await Promise.all(strays.map((domain) => toStray(site, host, domain, suspects.get(domain.id)))),
    inTransit,
  };
}

async function toStray(site: Hypervisors, host: Host, { id, name, running }: Domain, server?: Server): Promise<Stray> {
  const { pod, app = "" } = podOf(host.machine, "virtualization") ?? {};
  const virsh = (...words: string[]): string =>
    `\`${site.kubectl("exec", pod?.metadata?.name ?? "", "-c", app, "--", "virsh", ...words, name)}\``;
  const undefine = virsh("undefine", "--managed-save", "--keep-nvram", "--keep-tpm");
  const elsewhere = server?.host ?? undefined;
  const why = server ? `nova has its server on ${elsewhere ?? "no host"}` : "nova does not know it";
  const stray = { id, name, running, elsewhere, why };
  if (!running) return { ...stray, fix: `${undefine} removes it, and leaves its disks` };

  const isCopy = !server || ((await site.lastSurvey()).running.get(id) ?? []).some((one) => one !== host.machine.node);
  const fix = isCopy
    ? `${virsh("destroy")} ends it, and ${undefine} then removes it`
    : "it is not known to run anywhere else, so do not start or reboot the server: correct its host in nova's database";
  return { ...stray, fix };
}
