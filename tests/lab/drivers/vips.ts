import { waitFor } from "../../support/wait";
import { control } from "../machine/host";
import { type Node, node1, node2, nodes } from "../machine/node";
import { keepalived } from "./workloads";

/** One VRRP instance of each kind. They are on eth1, so that losing their link spares kubelet. */
export const vips = {
  "multicast-4": { address: "198.51.100.201", prefix: 25, peers: [] },
  "multicast-6": { address: "2001:db8:1::202", prefix: 64, peers: [] },
  "unicast-4": { address: "198.51.100.203", prefix: 25, peers: [node1.secondAddress, node2.secondAddress] },
  "unicast-6": { address: "2001:db8:1::204", prefix: 64, peers: [node1.secondAddress6, node2.secondAddress6] },
};

/** While this file exists in a keepalived pod, its health checks fail. */
export const sickNote = "/run/sick";

/** The nodes that have an address now. */
export async function holders(address: string): Promise<Node[]> {
  const listings = await Promise.all(nodes.map((node) => node.run(["ip", "address", "show", "to", address])));
  return nodes.filter((_, index) => listings[index]);
}

/** Waits until an address is on one node alone, `expected` if given, and answers a neighbour there. */
export async function soleHolder(address: string, expected?: Node): Promise<Node> {
  const holder = await waitFor(`${expected?.name ?? "one node"} alone to hold ${address}`, async () => {
    const [first, second] = await holders(address);
    return !second && first === (expected ?? first) && first;
  });
  await control.sh(`ping -c 1 -w 10 ${address}`);
  return holder;
}

/** Instances elect one by one. This has one node hold all of the addresses, while the other stands by. */
export async function gatherVips(addresses: string[], holder: Node, standby: Node): Promise<void> {
  await keepalived.ready(holder);
  await keepalived.replace(standby);
  for (const address of addresses) await soleHolder(address, holder);
}
