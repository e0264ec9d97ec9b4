// Which of nova's hosts a node is, at any stage of its retirement, and what keeps it from going.
import type { V1Node } from "@kubernetes/client-node";
import { isReady } from "../../lib/kube/pods";
import { product } from "../../lib/labels";
import type { Service } from "../../lib/openstack/nova";
import type { Site } from "../../lib/hypervisors/site";
import { censusOf, describeStray } from "../guests/census";
import { type Domain, hostOn, serviceOf } from "../guests/hosts";
import { machinesOf, noHypervisor, podsOn } from "../guests/machines";
import { isOpen } from "../guests/migration";
import { hypervisorOfSilent, isOwnCloud } from "../guests/silent";

/** The annotation of a Node that is not wiped yet. It holds its compute_id, which nova may have forgotten by then. */
export const retiringMark = `${product}/retiring`;

export interface Subject {
  node: string;
  object?: V1Node;
  /** A pod can run on it. */
  isAlive: boolean;
  id: string;
  /** Unless an earlier run has deleted it. */
  service?: Service;
  /** Nothing but the stack's pods is known to run its nova-compute. */
  isOurs: boolean;
  domains: () => Promise<Domain[]>;
}

export async function subjectOf(site: Site, node: string): Promise<Subject> {
  const { nova } = site.cloud;
  const object = await site.client.node(node);
  const isAlive = object !== undefined && isReady(object);
  const pods = isAlive ? await podsOn(site, node) : [];
  const begun = object?.metadata?.annotations?.[retiringMark];
  const machines = await machinesOf(site);
  const isLabelled = machines.some((machine) => machine.node === node);
  if (isLabelled && pods.some(({ daemon }) => daemon.role === "virtualization")) {
    return { ...(await hostOn(site, pods)), object, isAlive, isOurs: true };
  }

  if ((await isOwnCloud(site, node)) === false) {
    throw new Error("nova knows no other hypervisor of this stack; are the credentials for this cloud?");
  }
  const hypervisor = await (begun ? nova.hypervisor(begun) : hypervisorOfSilent(nova, node, object));
  const id = begun ?? hypervisor?.id;
  if (!id && isLabelled) throw new Error("nova has no hypervisor with this node's name or address");
  return {
    node,
    object,
    isAlive,
    id:
      id ??
      noHypervisor(
        node,
        machines.map((machine) => machine.node),
      ),
    service: hypervisor && (await serviceOf(nova, hypervisor.host)),
    isOurs: isAlive && begun !== undefined,
    // The wipe looks for them.
    domains: () => Promise.resolve([]),
  };
}

export async function obstaclesTo({ cloud }: Site, { node, id, service, isOurs, domains }: Subject): Promise<string[]> {
  if (!service) return [];
  const { nova, placement } = cloud;
  const { guests, strays } = await censusOf(nova, { node, pool: undefined, id, service, domains });
  const servers = new Set(guests.map(({ server }) => server.id));
  // Only Placement knows of a server that was scheduled a moment ago, and not every cloud lets an operator ask it.
  for (const consumer of (await placement.allocationsOn(id).catch(() => new Map<string, unknown>())).keys()) {
    const server = await nova.server(consumer);
    if (server && (server.host ?? service.host) === service.host) servers.add(consumer);
  }
  const migrations = (await nova.migrationsOf(service.host)).filter(isOpen);
  const command = service.up ? "drain" : "evacuate";
  return [
    ...(service.up && !isOurs ? [`nova lists ${service.host} as up, and no pod of this stack can be asked there`] : []),
    ...[...servers].map((server) => `server ${server} is there; \`computectl ${command}\` moves it`),
    ...strays.map(describeStray),
    ...migrations.map(({ server, status }) => `a migration of server ${server} from or to it is ${status}`),
  ];
}
