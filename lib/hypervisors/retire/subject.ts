// Which of nova's hosts a node is, at any stage of its retirement, and what keeps it from going.
import type { V1Node } from "@kubernetes/client-node";
import { isReady } from "../../kube/pods";
import { product } from "../../labels";
import type { Service } from "../../openstack/nova";
import { censusOf } from "../census";
import { type Domain, domainsOn } from "../domains";
import type { Hypervisors } from "../hypervisors";
import { type Machine, machineNamed } from "../list";
import { isOpen, isUnderWay } from "../migration";
import { patientSeconds, podOf } from "../pods";
import { describeStray } from "../result";
import { serviceOf } from "../service";

/** The annotation of a Node that is not wiped yet. It holds its compute_id, which nova may have forgotten by then. */
export const retiringMark = `${product}/retiring`;

export interface Subject {
  machine: Machine;
  /** Unless it is deleted. */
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

export async function subjectOf(site: Hypervisors, node: string): Promise<Subject> {
  const { identities, machines, client } = site;
  const { nova } = site.cloud;
  const object = await client.node(node);
  const isAlive = object !== undefined && isReady(object);
  const labelled = machines.find((one) => one.node === node && one.daemonSets.length > 0);
  if (labelled && isAlive && podOf(labelled, "virtualization")) {
    const { id, name } = await identities.hostOn(labelled);
    const domains = (): Promise<Domain[]> => domainsOn(site, labelled, patientSeconds);
    return { machine: labelled, object, isAlive, id, service: await serviceOf(nova, name), isOurs: true, domains };
  }

  if ((await identities.isOwnCloud(node)) === false) {
    throw new Error("nova knows no other hypervisor of this stack; are the credentials for this cloud?");
  }
  const begun = object?.metadata?.annotations?.[retiringMark];
  const hypervisor = await (begun ? nova.hypervisor(begun) : identities.hypervisorOfSilent(node, object));
  const id = begun ?? hypervisor?.id;
  if (!id) throw new Error(`nova has no hypervisor with the name or address of ${machineNamed(machines, node).node}`);
  return {
    machine: labelled ?? { node, pool: undefined, object: object ?? {}, daemonSets: [], pods: [] },
    object,
    isAlive,
    id,
    service: hypervisor && (await serviceOf(nova, hypervisor.host)),
    isOurs: isAlive && begun !== undefined,
    // The wipe looks for them.
    domains: () => Promise.resolve([]),
  };
}

export async function obstaclesTo(
  site: Hypervisors,
  { machine, id, service, isOurs, domains }: Subject,
): Promise<string[]> {
  if (!service) return [];
  const { guests, strays, inTransit, migrations } = await censusOf(site, { machine, id, name: service.host }, domains);
  const servers = [...guests.map(({ server }) => server), ...inTransit.filter(({ host }) => !host)];
  const command = site.typed(service.up ? "drain" : "evacuate", machine.node);
  return [
    ...(service.up && !isOurs ? [`nova lists ${service.host} as up, and no pod of this stack can be asked there`] : []),
    ...servers.map((server) => `server ${server.id} is there; \`${command}\` moves it`),
    ...strays.map(describeStray),
    ...migrations.filter(isOpen).map((one) => {
      const isStale = one.status !== "finished" && !isUnderWay(one);
      const fix = isStale
        ? `; no API closes so old a record, so set the status of ${one.id} to error in nova's table migrations`
        : "";
      return `a migration of server ${one.server} from or to it is ${one.status}${fix}`;
    }),
  ];
}
