// Finds what a load has left, and removes it, so that the next scenario starts clean.
import { waitFor } from "../../../support/wait";
import { cinder, glance, neutron, nova } from "../../cloud/openstack-api";
import { services } from "../../machine/host";
import { type Node, nodes } from "../../machine/node";
import { virsh } from "../guest";
import { Server } from "../server";
import type { Leftover } from "./outcome";

type Listed<Key extends string> = Record<Key, { id: string }[]>;

/** Deletes a project's snapshots, volumes and spare ports, whatever state a failure has left them in. */
export async function clearProject(project: string): Promise<void> {
  const { images } = await glance.get<Listed<"images">>(`/v2/images?owner=${project}`);
  for (const { id } of images) await glance.send("DELETE", `/v2/images/${id}`);
  const { ports } = await neutron.get<Listed<"ports">>(`/v2.0/ports?project_id=${project}`);
  for (const { id } of ports) await neutron.send("DELETE", `/v2.0/ports/${id}`);

  const volumes = async (): Promise<{ id: string }[]> =>
    (await cinder.get<Listed<"volumes">>(`/volumes?all_tenants=true&project_id=${project}`)).volumes;
  for (const { id } of await volumes()) {
    await cinder.post(`/volumes/${id}/action`, { "os-reset_status": { status: "error", attach_status: "detached" } });
    await cinder.send("DELETE", `/volumes/${id}`);
  }
  await waitFor("Cinder to delete a member's volumes", async () => (await volumes()).length === 0, 120);
}

/** `servers` have all been deleted by their owners. */
export async function sweep(servers: string[]): Promise<Leftover[]> {
  const ours = (text: string): boolean => servers.some((id) => text.includes(id));
  const inNova = await sweepNova(ours);
  const onNodes = await Promise.all(nodes.filter(({ running }) => running).map((node) => sweepNode(node, ours)));
  const disks = (await services.sh("rbd ls vms")).split("\n").filter(ours);
  for (const disk of disks) await services.sh(`rbd snap purge vms/${disk} && rbd rm vms/${disk}`);
  return [...inNova, ...onNodes.flat(), ...disks.map((name): Leftover => ({ kind: "disk", place: "Ceph", name }))];
}

async function sweepNova(ours: (text: string) => boolean): Promise<Leftover[]> {
  const remaining = async (): Promise<string[]> => (await Server.all()).map(({ id }) => id).filter(ours);
  const found = await remaining();
  for (const id of found) await nova.send("DELETE", `/servers/${id}`);
  await waitFor("nova to delete the load's last servers", async () => (await remaining()).length === 0, 180);
  return found.map((name) => ({ kind: "server", place: "nova", name }));
}

async function sweepNode(node: Node, ours: (text: string) => boolean): Promise<Leftover[]> {
  const lines = async (command: string): Promise<string[]> =>
    (await node.attempt(["bash", "-c", command])).stdout.split("\n").filter(ours);

  const definitions = await lines("grep --with-filename '<uuid>' /{etc,run}/libvirt/qemu/*.xml");
  const domains = definitions.map((line) => {
    const [, folder, name = ""] = /^\/(\w+)\/.*\/(.*)\.xml:/.exec(line) ?? [];
    return { name, removal: folder === "run" ? "destroy" : "undefine" };
  });
  for (const { name, removal } of domains) await virsh(node, [removal, name]);

  const folders = await lines("ls -d /var/lib/nova/instances/*");
  await node.run(["rm", "--recursive", "--force", ...folders]);

  const place = node.name;
  return [
    ...[...new Set(domains.map(({ name }) => name))].map((name): Leftover => ({ kind: "domain", place, name })),
    ...folders.map((name): Leftover => ({ kind: "folder", place, name })),
  ];
}
