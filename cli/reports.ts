// What a libvirt pod reports of its node.
import type { Client } from "../lib/kube/client";
import type { Member } from "../lib/rollout/fleet";
import { script } from "../lib/workload/containers";

export interface Guest {
  name: string;
  pid: number;
  /** The time of its QEMU's file, in seconds. */
  qemuBuilt: number;
  /** Its QEMU is the one in the pod's image. */
  qemuIsCurrent: boolean;
}

export interface Certificates {
  /** When the first of them expires, in seconds, unless one is missing. */
  notAfter: number | null;
  /** Why one is not issued, renewed or loaded. */
  trouble: string;
}

export async function guestsOf(client: Client, libvirt: Member): Promise<Guest[]> {
  return JSON.parse(await client.exec(libvirt.pod, "libvirt", script("report.py", "guests"))) as Guest[];
}

export async function certificatesOf(client: Client, libvirt: Member): Promise<Certificates> {
  const report = await client.exec(libvirt.pod, "certificates", script("report.py", "certificates"));
  return JSON.parse(report) as Certificates;
}
