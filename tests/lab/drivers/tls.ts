// A TLS client of the hypervisors, as another hypervisor or the console proxy is.
import { waitFor } from "../../support/wait";
import type { Guest } from "./guest";
import { services } from "../machine/host";
import { issueClientCertificate } from "../cloud/client-certificate";
import type { Node } from "../machine/node";

export type Issuer = "libvirt-api" | "libvirt-vnc";

export interface Handshake {
  serial: string;
  accepted: boolean;
}

const ofLibvirtd = { organizationalUnits: ["openstack-compute-libvirtd"] };

/** Gets a client certificate from each of the product's issuers. Both have a libvirtd's subject, so only the CA differs. */
export async function issueClientCertificates(): Promise<void> {
  for (const issuer of ["libvirt-api", "libvirt-vnc"]) {
    await issueClientCertificate(issuer, `client-of-${issuer}`, ofLibvirtd);
  }
}

async function connect(target: string[], trusted: Issuer, identity?: Issuer): Promise<Handshake> {
  const files = [`/pki/client-of-${trusted}-ca.pem`, ...(identity ? [`/pki/client-of-${identity}.pem`] : [])];
  return JSON.parse(await services.run(["python3", "/opt/tls_client.py", ...target, ...files])) as Handshake;
}

/** Runs `work` while the connections stand still before or after their handshake, and then lets them go on. */
export async function whileHeld(
  moment: "before" | "after",
  connections: (() => Promise<Handshake>)[],
  work: () => Promise<unknown>,
): Promise<Handshake[]> {
  const note = `/run/hold-${moment}`;
  await services.run(["touch", note]);
  const handshakes = Promise.all(connections.map((open) => open()));
  const held = async (): Promise<void> => {
    await waitFor("the clients", async () => Number(await services.sh(`wc -l <${note}`)) === connections.length);
    await work();
  };
  return (await Promise.all([handshakes, held().finally(() => services.run(["rm", note]))]))[0];
}

/** Fails unless the server's certificate is valid for the node. The client shows one from `identity`, or none. */
export function connectToLibvirtd(node: Node, identity?: Issuer): Promise<Handshake> {
  return connect(["libvirt", node.fqdn, "16514"], "libvirt-api", identity);
}

/** Whether libvirtd lets in the holder of /pki/NAME.pem on "services". */
export async function libvirtdAdmits(node: Node, name: string): Promise<boolean> {
  const files = ["/pki/client-of-libvirt-api-ca.pem", `/pki/${name}.pem`];
  const answer = await services.run(["python3", "/opt/tls_client.py", "libvirt", node.fqdn, "16514", ...files]);
  return (JSON.parse(answer) as Handshake).accepted;
}

export async function connectToConsole(guest: Guest, identity?: Issuer): Promise<Handshake> {
  const display = Number((await guest.virsh("vncdisplay")).split(":").at(-1));
  return connect(["vnc", guest.node.address, String(5900 + display)], "libvirt-vnc", identity);
}
