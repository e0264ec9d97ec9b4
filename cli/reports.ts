// What a libvirt pod reports of its node.
import type { Client } from "../lib/kube/client";
import type { Member } from "../lib/rollout/fleet";
import { script } from "../lib/workload/containers";

export interface Guest {
  name: string;
  pid: number;
}

export async function guestsOf(client: Client, libvirt: Member): Promise<Guest[]> {
  return JSON.parse(await client.exec(libvirt.pod, "libvirt", script("report.py", "guests"))) as Guest[];
}
