// The guests' network, and a port in it for the host "services".
import { waitFor } from "../../support/wait";
import { services } from "../machine/host";
import { neutron } from "./openstack-api";

const cidr = "203.0.113.192/27";

export interface Port {
  id: string;
  status: string;
  mac_address: string;
  fixed_ips: [{ ip_address: string }];
}

export async function guestNetwork(): Promise<string> {
  const { networks } = await neutron.get<{ networks: [{ id: string }] }>("/v2.0/networks?name=guests");
  return networks[0].id;
}

export async function createPort(fields: object = {}): Promise<Port> {
  const port = { network_id: await guestNetwork(), ...fields };
  return (await neutron.post<{ port: Port }>("/v2.0/ports", { port })).port;
}

export async function createGuestNetwork(): Promise<void> {
  await waitFor("Neutron", () => neutron.get("/v2.0/networks"), 300);
  await neutron.post("/v2.0/networks", { network: { name: "guests", shared: true } });
  await neutron.post("/v2.0/subnets", { subnet: { network_id: await guestNetwork(), cidr, ip_version: 4 } });

  // It is in the default security group, as the guests are, whose members may reach each other.
  const { id, mac_address, fixed_ips } = await createPort({ name: "services", "binding:host_id": services.fqdn });
  await services.sh(`
    ovs-vsctl add-port br-int guests -- \\
      set interface guests type=internal mtu_request=1442 'mac="${mac_address}"' external-ids:iface-id=${id}
    ip address add ${fixed_ips[0].ip_address}/27 dev guests
    ip link set guests up`);
}
