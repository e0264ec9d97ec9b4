// What only a node knows. The rollout asks its pods, so that they need no right to write to the API.
import { basename } from "node:path/posix";
import type { Client } from "../kube/client";
import { script } from "../workload/containers";
import type { Member } from "./fleet";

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

/** The guests that are leaving or reaching a node. libvirt's status files answer even while a guest's monitor hangs. */
export async function migratingGuests(client: Client, neighbours: Member[]): Promise<string[]> {
  const libvirt = neighbours.find((member) => member.app === "libvirt" && hasStarted(member));
  if (!libvirt) return [];
  const files = await filesWith(client, libvirt, "<job .*async='migration ", "/run/libvirt/qemu/*.xml");
  return files.map((file) => basename(file, ".xml"));
}

export async function holdsAddress(client: Client, keepalived: Member): Promise<boolean> {
  if (!hasStarted(keepalived)) return false;
  return (await filesWith(client, keepalived, "^MASTER$", "/run/keepalived/*.state")).length > 0;
}

/** A daemon's own container has its name. Unready is not enough to pass it over: it may be at work all the same. */
function hasStarted({ app, pod }: Member): boolean {
  return pod.status?.containerStatuses?.some(({ name, started }) => name === app && started) ?? false;
}

async function filesWith(client: Client, { app, pod }: Member, pattern: string, glob: string): Promise<string[]> {
  const script = `shopt -s nullglob; grep -l -e "$0" /dev/null ${glob} || (($? == 1))`;
  return (await client.exec(pod, app, ["bash", "-c", script, pattern])).split("\n").filter(Boolean);
}
