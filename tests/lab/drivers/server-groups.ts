import { nova } from "../cloud/openstack-api";

const path = "/os-server-groups";

/** Gives the new group's id. */
export async function createGroup(name: string, policy: "affinity" | "anti-affinity"): Promise<string> {
  return (await nova.post<{ server_group: { id: string } }>(path, { server_group: { name, policy } })).server_group.id;
}

export async function deleteGroups(): Promise<void> {
  const { server_groups } = await nova.get<{ server_groups: { id: string }[] }>(path);
  for (const { id } of server_groups) await nova.send("DELETE", `${path}/${id}`);
}
