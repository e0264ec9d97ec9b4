// The stack's hypervisors, as Kubernetes has them. A node that is tainted or has just returned is one too, though it has no pod.
import type { V1DaemonSet, V1Node } from "@kubernetes/client-node";
import { servesGuests } from "../daemon";
import { groups } from "../groups";
import { UnreadableInput } from "../input";
import { selects } from "../kube/placement";
import { labels } from "../labels";
import type { Member } from "../rollout/fleet";
import { byName } from "../settings/text";
import { didYouMean } from "../suggest";
import type { Site } from "./site";

export interface Machine {
  node: string;
  /** That of its pods, which keep to the old one for a moment after its label has changed. */
  pool: string | undefined;
  object: V1Node;
  /** Those that serve guests, and should have a pod there. */
  daemonSets: V1DaemonSet[];
  /** Those that serve guests, as last seen. */
  pods: Member[];
}

export function machinesAmong(site: Site, nodes: V1Node[], members: Member[]): Machine[] {
  const pods = members.filter(servesGuests);
  const podsByNode = new Map(groups(pods, ({ node }) => node).map((all) => [all[0].node, all]));
  const serving = servingDaemonSets(site);
  const machines = nodes.flatMap((object): Machine[] => {
    const node = object.metadata?.name ?? "";
    const [daemonSets, own = []] = [serving.filter((set) => selects(set, object)), podsByNode.get(node)];
    const pool = own[0]?.pool ?? daemonSets[0]?.metadata?.labels?.[labels.pool];
    return daemonSets.length + own.length > 0 ? [{ node, pool, object, daemonSets, pods: own }] : [];
  });
  return machines.sort((a, b) => byName(a.node, b.node));
}

export function machineNamed(machines: Machine[], name: string): Machine {
  const found = machines.find(({ node }) => node === name);
  if (found) return found;
  const guess = didYouMean(
    name,
    machines.map(({ node }) => node),
  );
  const fix = guess ? `did you mean "${guess}"?` : "`computectl doctor` lists those that are";
  throw new UnreadableInput(`"${name}" is no hypervisor of this stack; ${fix}`);
}

/** The named ones in the order given, or else all. */
export function chooseMachines(machines: Machine[], names: string[]): Machine[] {
  return names.length > 0 ? [...new Set(names)].map((name) => machineNamed(machines, name)) : machines;
}

/** Brings a machine up to date. */
export async function reread(site: Site, machine: Machine): Promise<Machine> {
  const [object = {}, pods] = await Promise.all([site.client.node(machine.node), podsOn(site, machine.node)]);
  return Object.assign(machine, { object, pods, pool: pods[0]?.pool ?? machine.pool });
}

export function servingDaemonSets({ fleet, deployed }: Site): V1DaemonSet[] {
  return fleet.daemonSets.filter((set) =>
    deployed.daemons.some((daemon) => servesGuests({ daemon }) && daemon.app === appOf(set)),
  );
}

/** Only a kubelet that runs says True or False. The control plane says Unknown of one that is silent. */
export const isReporting = ({ status }: V1Node): boolean =>
  status?.conditions?.some(({ type, status }) => type === "Ready" && status !== "Unknown") ?? false;

export const appOf = ({ metadata }: V1DaemonSet): string => metadata?.labels?.[labels.app] ?? "";

/** Of one node, or of all. */
export async function podsOn({ fleet }: Site, node?: string): Promise<Member[]> {
  return (await fleet.members(node)).filter(servesGuests);
}
