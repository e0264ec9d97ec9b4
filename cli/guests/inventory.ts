import { mapAtOnce } from "../../lib/at-once";
import { isReady } from "../../lib/kube/pods";
import type { Hypervisor, Server } from "../../lib/openstack/nova";
import type { Site } from "../../lib/hypervisors/site";
import { censusOf, type Stray } from "./census";
import { byNodeName, hostOn } from "./hosts";
import { chooseMachines, type Machine, podsOn } from "./machines";
import { type Mobility, mobilityOf } from "./mobility";

export interface Guest extends Pick<Server, "id" | "name" | "project" | "flavor">, Mobility {
  state: string;
  node: string;
  qemu: string | null;
}

export interface Inventory {
  guests: Guest[];
  strays: (Stray & { node: string })[];
  /** The nodes whose list may be incomplete. */
  problems: { node: string; message: string }[];
}

const nodesAtOnce = 8;

export async function inventoryOf(site: Site, names: string[]): Promise<Inventory> {
  const { nova } = site.cloud;
  let hypervisors: Promise<(node: string) => Hypervisor | undefined> | undefined;

  /** Whose servers were on a node matters most when it is dead. */
  const byNovaAlone = async (node: string): Promise<Guest[]> => {
    const hypervisor = (await (hypervisors ??= nova.hypervisors().then(byNodeName)))(node);
    const servers = hypervisor ? await nova.serversOn(hypervisor.host) : [];
    return servers.map((server) => toGuest(server, node, null, { move: "none", why: "its node cannot be asked" }));
  };
  const parts = await mapAtOnce(nodesAtOnce, await chooseMachines(site, names), (machine) =>
    inventoryOn(site, machine).catch(async (error: unknown): Promise<Inventory> => {
      const { node } = machine;
      const problems = [{ node, message: (error as Error).message }];
      return { guests: await byNovaAlone(node).catch(() => []), strays: [], problems };
    }),
  );
  return {
    guests: parts.flatMap(({ guests }) => guests),
    strays: parts.flatMap(({ strays }) => strays),
    problems: parts.flatMap(({ problems }) => problems),
  };
}

async function inventoryOn(site: Site, { node, object }: Machine): Promise<Inventory> {
  const { cloud } = site;
  // Else each dead node would cost the wait for its kubelet.
  if (!isReady(object)) throw new Error("it is not ready");

  const host = await hostOn(site, await podsOn(site, node));
  const census = await censusOf(cloud.nova, host);
  const guests = await mapAtOnce(1, census.guests, async ({ server, domain }) => {
    const mobility: Mobility = host.service.up
      ? await mobilityOf(cloud, server, domain)
      : { move: "none", why: "nova lists its host as down" };
    return toGuest(server, node, domain?.qemu ?? null, mobility);
  });
  return { guests, strays: census.strays.map((stray) => ({ ...stray, node })), problems: [] };
}

function toGuest(
  { id, name, project, status, flavor }: Server,
  node: string,
  qemu: string | null,
  how: Mobility,
): Guest {
  return { id, name, project, state: status, node, flavor, qemu, ...how };
}
