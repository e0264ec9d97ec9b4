// The nodes as nova and Placement see them.
import { waitFor } from "../../support/wait";
import { kubectl, list } from "../cloud/kubectl";
import { services } from "../machine/host";
import { type Node, nodes } from "../machine/node";
import { nova, novaWithoutUptime, placement } from "../cloud/openstack-api";
import { drainAgent, exporter, libvirt, novaCompute, Workload } from "./workloads";

export interface Hypervisor {
  /** Also the id of its resource provider in Placement. */
  id: string;
  hypervisor_hostname: string;
  state: "up" | "down";
  status: "enabled" | "disabled";
  service: { id: string; host: string };
}

export async function hypervisor(node: Node): Promise<Hypervisor | undefined> {
  const { hypervisors } = await novaWithoutUptime.get<{ hypervisors: Hypervisor[] }>("/os-hypervisors/detail");
  return hypervisors.find(({ hypervisor_hostname }) => hypervisor_hostname.split(".")[0] === node.name);
}

/** Waits until the node's daemons are ready and nova's scheduler would use it. */
export async function schedulable(node: Node): Promise<Hypervisor> {
  await libvirt.ready(node);
  await novaCompute.ready(node);
  return offered(node);
}

/** A nova-compute that outlived libvirtd has disabled itself, and Placement hears last that the next one has not. */
export function offered(node: Node): Promise<Hypervisor> {
  const usable = async (): Promise<Hypervisor | false> => {
    const found = await hypervisor(node);
    if (found?.state !== "up" || found.status !== "enabled") return false;
    const { traits } = await placement.get<{ traits: string[] }>(`/resource_providers/${found.id}/traits`);
    return traits.includes("COMPUTE_NODE") && !traits.includes("COMPUTE_STATUS_DISABLED") && found;
  };
  return waitFor(`nova to list ${node.name} as up and enabled`, usable, 180);
}

/** Whether Placement keeps the scheduler from choosing it. */
export async function isHeld(node: Node): Promise<boolean> {
  const path = `/resource_providers/${String((await hypervisor(node))?.id)}/traits`;
  return (await placement.get<{ traits: string[] }>(path)).traits.includes("COMPUTE_STATUS_DISABLED");
}

/** Sets it in Placement, where nova leaves it while the stack sets none. Without a ratio, it is nova's own again. */
export async function setCpuRatio(node: Node, ratio = 4): Promise<void> {
  const path = `/resource_providers/${(await offered(node)).id}/inventories/VCPU`;
  await waitFor("Placement to take the ratio", async () =>
    placement.send("PUT", path, { ...(await placement.get<object>(path)), allocation_ratio: ratio }),
  );
}

/** Makes a node a hypervisor as an operator does: with a label. */
export async function enlist(node: Node): Promise<Hypervisor> {
  await node.label({ "openstack-compute-node": "enabled" });
  return schedulable(node);
}

/** Undoes `enlist` for a node without servers, so that it could join as a new one. */
export async function discharge(node: Node): Promise<void> {
  await node.label({ "openstack-compute-node": null });
  for (const workload of [novaCompute, libvirt, exporter, drainAgent]) await workload.gone(node);
  const known = await hypervisor(node);
  if (known) await nova.send("DELETE", `/os-services/${known.service.id}`);
  // As docs/maintenance.md says. The command ends with 1 when it has archived something.
  await services.sh("nova-manage db archive_deleted_rows --until-complete || (($? == 1))");
  // nova refuses to join as a new service where it finds a guest, which a failed scenario may have left.
  await node.sh("rm -f /var/lib/nova/compute_id /etc/libvirt/qemu/*.xml");
}

/** Gives a node that is no hypervisor yet the /etc of Talos, and a pool for it. */
export async function sealEtc(node: Node, pool: string): Promise<void> {
  await node.sh("rm -rf /etc/libvirt /etc/pki/{qemu,libvirt-vnc}");
  await node.setEtc("ro");
  await node.label({ "openstack-compute/pool": pool });
}

export async function unsealEtc(node: Node): Promise<void> {
  await node.setEtc("rw");
  await node.sh("rm -rf /var/etc");
  await node.label({ "openstack-compute/pool": null });
}

/** Waits for the stack's pods to go. Then removes the CAs, and the keys and records that daemons left on the nodes. */
export async function clearNodes(): Promise<void> {
  const ofStack = new Workload("the stack's pods", "app.kubernetes.io/part-of=openstack-compute");
  for (const node of nodes) {
    await ofStack.gone(node);
    await node.sh(`rm -rf /etc/pki/{qemu,libvirt-vnc} /etc/libvirt/secrets /var/lib/nova/.ssh \\
      /var/lib/{nova,libvirt}/openstack-compute.*`);
  }
  await waitFor(
    "the stack's DaemonSets to go",
    async () => (await list("daemonsets", `--selector=${ofStack.selector}`)).length === 0,
  );
  await deleteNamed("secrets", /^libvirt-(api|vnc)(-\d+)?-ca$/);
  await forgetPins();
}

/** The next node that joins then takes whatever CAs the issuers have. */
export function forgetPins(): Promise<void> {
  return deleteNamed("certificaterequests", /^compute-ca-/);
}

async function deleteNamed(kind: string, pattern: RegExp): Promise<void> {
  const names = (await list<{ metadata: { name: string } }>(kind))
    .map(({ metadata }) => metadata.name)
    .filter((name) => pattern.test(name));
  if (names.length > 0) await kubectl(["delete", kind, "--ignore-not-found", ...names]);
}
