// The stack's hypervisors by their labels. A node that is tainted or has just returned is one too, though it has no pod.
import type { V1DaemonSet, V1Node } from "@kubernetes/client-node";
import { servesGuests } from "../../lib/daemon";
import { UnreadableInput } from "../../lib/input";
import { selects } from "../../lib/kube/placement";
import { labels } from "../../lib/labels";
import type { Member } from "../../lib/rollout/fleet";
import { byName } from "../../lib/settings/text";
import { didYouMean } from "../../lib/suggest";
import type { Site } from "../../lib/hypervisors/site";

export interface Machine {
  node: string;
  pool: string | undefined;
  object: V1Node;
  /** Those that serve guests, and should have a pod there. */
  daemonSets: V1DaemonSet[];
}

export async function machinesOf({ client, fleet, deployed }: Site): Promise<Machine[]> {
  const apps = deployed.daemons.filter((daemon) => servesGuests({ daemon })).map(({ app }) => app);
  const serving = fleet.daemonSets.filter((set) => apps.includes(appOf(set)));
  const machines = (await client.nodes()).flatMap((object): Machine[] => {
    const daemonSets = serving.filter((set) => selects(set, object));
    const pool = daemonSets[0]?.metadata?.labels?.[labels.pool];
    return daemonSets.length > 0 ? [{ node: object.metadata?.name ?? "", pool, object, daemonSets }] : [];
  });
  return machines.sort((a, b) => byName(a.node, b.node));
}

/** The named hypervisors in the order given, or else all. */
export async function chooseMachines(site: Site, names: string[]): Promise<Machine[]> {
  const all = await machinesOf(site);
  return names.length > 0 ? pick(new Map(all.map((machine) => [machine.node, machine])), names) : all;
}

export async function chooseMachine(site: Site, name: string): Promise<Machine> {
  const all = await machinesOf(site);
  return (
    all.find(({ node }) => node === name) ??
    noHypervisor(
      name,
      all.map(({ node }) => node),
    )
  );
}

export function pick<T>(byNode: Map<string, T>, names: string[]): T[] {
  return [...new Set(names)].map((name) => byNode.get(name) ?? noHypervisor(name, byNode.keys()));
}

export function noHypervisor(name: string, known: Iterable<string>): never {
  const guess = didYouMean(name, known);
  const fix = guess ? `did you mean "${guess}"?` : "`computectl doctor` lists those that are";
  throw new UnreadableInput(`"${name}" is no hypervisor of this stack; ${fix}`);
}

export const appOf = ({ metadata }: V1DaemonSet): string => metadata?.labels?.[labels.app] ?? "";

export async function podsOn({ fleet }: Site, node: string): Promise<Member[]> {
  return (await fleet.members(node)).filter(servesGuests);
}
