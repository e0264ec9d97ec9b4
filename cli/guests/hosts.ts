// From a node of Kubernetes to its host in nova.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { servesGuests } from "../../lib/daemon";
import { type Group, groups } from "../../lib/groups";
import type { Hypervisor, Nova, Service } from "../../lib/openstack/nova";
import type { Member } from "../../lib/rollout/fleet";
import { byName } from "../../lib/settings/text";
import type { Site } from "../../lib/hypervisors/site";
import { pick } from "./machines";

/** A guest as libvirt has it. */
export interface Domain {
  /** That of its server, if nova made it. */
  id: string;
  name: string;
  running: boolean;
  qemu: string | null;
  /** The id in Barbican of the key to its vTPM. */
  tpmSecret: string | null;
  hasDevice: boolean;
  hasEncryptedMemory: boolean;
  encryptedVolumes: string[];
}

export interface Host {
  node: string;
  pool: string | undefined;
  /** Of its hypervisor. */
  id: string;
  /** As it was when the host was looked up. */
  service: Service;
  domains: () => Promise<Domain[]>;
}

/** One node's pods that serve guests. */
export type Pods = Group<Member>;

/** The named hypervisors in the order given, or else all that have pods. */
export async function chooseNodes({ fleet }: Pick<Site, "fleet">, names: string[]): Promise<Pods[]> {
  const all = groups((await fleet.members()).filter(servesGuests), ({ node }) => node);
  if (names.length === 0) return all.sort((a, b) => byName(a[0].node, b[0].node));
  return pick(new Map(all.map((pods) => [pods[0].node, pods])), names);
}

/** By the id that nova keeps on the node. Another cloud's credentials cannot match that, as they could a host's name. */
export async function hostOn({ client, cloud }: Pick<Site, "client" | "cloud">, pods: Member[]): Promise<Host> {
  const { node, pool, pod, app } = keeperAmong(pods);
  const id = await computeIdOn(client, pods);
  const hypervisor = await cloud.nova.hypervisor(id);
  if (!hypervisor) {
    throw new Error(`nova knows no hypervisor ${id}; is it in a cell, and are the credentials for this cloud?`);
  }
  const domains = async (): Promise<Domain[]> => {
    const script = readFileSync(join(__dirname, "domains.py"), "utf8");
    const lines = (await client.exec(pod, app, ["python3", "-c", script, "/"])).split("\n");
    return lines.filter(Boolean).map((line) => JSON.parse(line) as Domain);
  };
  return { node, pool, id, service: await serviceOf(cloud.nova, hypervisor.host), domains };
}

export async function computeIdOn(client: Site["client"], pods: Member[]): Promise<string> {
  const { pod, app } = keeperAmong(pods);
  return (await client.exec(pod, app, ["cat", "/var/lib/nova/compute_id"])).trim();
}

function keeperAmong(pods: Member[]): Member {
  const keeper = pods.find(({ daemon }) => daemon.role === "virtualization");
  if (!keeper) throw new Error("it has no libvirt pod");
  return keeper;
}

export async function serviceOf(nova: Nova, host: string): Promise<Service> {
  const service = (await nova.services(host)).find((one) => one.host === host);
  if (!service) throw new Error(`nova has no service on ${host}`);
  return service;
}

/** Finds a node's hypervisor without asking the node. That is a guess, so nothing that could harm a guest rests on it. */
export function byNodeName(hypervisors: Hypervisor[]): (node: string) => Hypervisor | undefined {
  const short = (name: string): string => name.replace(/\..*/, "").toLowerCase();
  const namesakes = new Map(groups(hypervisors, ({ name }) => short(name)).map((all) => [short(all[0].name), all]));
  return (node) => {
    const found = namesakes.get(short(node));
    return found?.length === 1 ? found[0] : found?.find(({ name }) => name === node);
  };
}
