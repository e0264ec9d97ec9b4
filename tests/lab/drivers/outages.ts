// How Kubernetes, nova and Ceph come to miss a node, and how a scenario puts the fleet right again.
import { waitFor } from "../../support/wait";
import { kubectl } from "../cloud/kubectl";
import { nova, placement } from "../cloud/openstack-api";
import { services } from "../machine/host";
import { reconnect } from "../machine/network";
import { type Node, nodes } from "../machine/node";
import { hypervisor, schedulable } from "./hypervisors";
import { Server } from "./server";

export const outOfService = "node.kubernetes.io/out-of-service";
export const openEvacuation = "CUSTOM_EVACUATE_IN_PROGRESS";

export function taintsOf({ name }: Node): Promise<string> {
  return kubectl(["get", "node", name, "--output=jsonpath={.spec.taints[*].key}"]);
}

export async function missedByKubernetes({ name }: Node): Promise<void> {
  await kubectl(["wait", "--for=condition=Ready=Unknown", "--timeout=3m", `node/${name}`]);
}

export async function missedByNova(node: Node): Promise<void> {
  await waitFor(`nova to miss ${node.name}`, async () => (await hypervisor(node))?.state === "down", 240);
}

export async function missedByCeph({ id }: Server): Promise<void> {
  const unwatched = async (): Promise<boolean> =>
    (await services.sh(`rbd status vms/${id}_disk`)).includes("Watchers: none");
  await waitFor(`Ceph to forget who had the disk of ${id}`, unwatched, 120, 1);
}

export interface Evacuation {
  instance_uuid: string;
  status: string;
}

/** nova's records, for these servers. */
export async function evacuationsOf(servers: Server[]): Promise<Evacuation[]> {
  const { migrations } = await nova.get<{ migrations: Evacuation[] }>("/os-migrations?migration_type=evacuation");
  return migrations.filter(({ instance_uuid }) => servers.some(({ id }) => id === instance_uuid));
}

interface Traits {
  traits: string[];
}

const traitsPath = async (node: Node): Promise<string> =>
  `/resource_providers/${String((await hypervisor(node))?.id)}/traits`;

export async function hasOpenEvacuation(node: Node): Promise<boolean> {
  return (await placement.get<Traits>(await traitsPath(node))).traits.includes(openEvacuation);
}

const notes = ["job", "drain", "evacuation", "forced-down"];

/** Ends every fault, and whatever was done about it, without the product's help. Then deletes all servers. */
export async function restoreFleet(): Promise<void> {
  await Promise.all(
    nodes.map(async (node) => {
      await (node.running ? reconnect(node) : node.boot());
      await kubectl(["uncordon", node.name]);
      await kubectl(["annotate", "node", node.name, ...notes.map((name) => `openstack-compute/${name}-`)]);
      if ((await taintsOf(node)).includes(outOfService))
        await kubectl(["taint", "node", node.name, `${outOfService}-`]);
      const known = await hypervisor(node);
      if (!known) return;
      const path = await traitsPath(node);
      const giveBack = async (): Promise<unknown> => {
        const { traits, ...generation } = await placement.get<Traits>(path);
        if (traits.includes(openEvacuation))
          await placement.send("PUT", path, { ...generation, traits: traits.filter((one) => one !== openEvacuation) });
        // nova refuses this until nova-compute has started there, and has cleaned up after the evacuations.
        return nova.send("PUT", `/os-services/${known.service.id}`, { status: "enabled", forced_down: false });
      };
      await waitFor(`${node.name} to be given back`, giveBack, 180, 1);
      await schedulable(node);
    }),
  );
  await Server.deleteAll();
}
