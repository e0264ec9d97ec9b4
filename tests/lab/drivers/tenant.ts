// Someone else's project. Its user is an administrator too, but only so that it may choose a server's host.
import { guestNetwork } from "../cloud/neutron";
import { guestImages } from "../cloud/openstack";
import { type Account, keystone, nova } from "../cloud/openstack-api";
import { Server } from "./server";

const tenant = { name: "tenant", password: "lab-tenant-password" };

async function find(kind: string, name: string): Promise<string | undefined> {
  return (await keystone.get<Record<string, { id: string }[]>>(`/${kind}s?name=${name}`))[`${kind}s`]?.[0]?.id;
}

/** Makes the project and its user unless they exist, and gives the project's id. */
export async function ensureAccount(account: Account, role: "admin" | "member"): Promise<string> {
  const ensure = async (kind: string, fields: object): Promise<string> => {
    if (!(await find(kind, account.name)))
      await keystone.post(`/${kind}s`, { [kind]: { ...fields, domain_id: "default" } });
    return String(await find(kind, account.name));
  };
  const [project, user] = [await ensure("project", { name: account.name }), await ensure("user", account)];
  await keystone.send("PUT", `/projects/${project}/users/${user}/roles/${String(await find("role", role))}`);
  return project;
}

export function ensureTenant(): Promise<string> {
  return ensureAccount(tenant, "admin");
}

/** The Linux guest, or the boot sector with a vTPM. */
export async function bootForTenant(name: string, host: string, flavorRef: "linux" | "tpm"): Promise<Server> {
  const shape =
    flavorRef === "linux"
      ? { imageRef: guestImages.linux.id, networks: [{ uuid: await guestNetwork() }] }
      : { imageRef: guestImages.ticker.id, networks: "none" };
  const request = { server: { name, host, flavorRef, ...shape } };
  const server = new Server((await nova.as(tenant).post<{ server: { id: string } }>("/servers", request)).server.id);
  await server.settle("ACTIVE");
  return server;
}

export async function deleteAsTenant({ id }: Server): Promise<void> {
  await nova.as(tenant).send("DELETE", `/servers/${id}`);
}
