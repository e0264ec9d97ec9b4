// From a node that cannot be asked for its compute_id to its host in nova.
import type { V1Node } from "@kubernetes/client-node";
import { isReady } from "../../lib/kube/pods";
import type { Hypervisor, Nova } from "../../lib/openstack/nova";
import type { Site } from "../../lib/hypervisors/site";
import { computeIdOn } from "./hosts";
import { machinesOf, podsOn } from "./machines";

const mostWitnesses = 5;

/** Another cloud may have a host of the same name, but none with the id of a neighbour. Unknown without neighbours. */
export async function isOwnCloud(site: Site, silent: string): Promise<boolean | undefined> {
  const neighbours = (await machinesOf(site)).filter(({ node, object }) => node !== silent && isReady(object));
  let answer: boolean | undefined;
  for (const { node } of neighbours.slice(0, mostWitnesses)) {
    const id = await computeIdOn(site.client, await podsOn(site, node)).catch(() => undefined);
    if (id) answer = (await site.cloud.nova.hypervisor(id)) !== undefined;
    if (answer) break;
  }
  return answer;
}

/** By its name and, where that leaves none or several, by its address. It fails rather than choose. */
export async function hypervisorOfSilent(nova: Nova, node: string, object?: V1Node): Promise<Hypervisor | undefined> {
  const addresses = object?.status?.addresses?.map(({ address }) => address) ?? [];
  const all = await nova.hypervisors();
  const namesakes = all.filter(({ name }) => mayBeSame(name.toLowerCase(), node));
  if (namesakes.length === 1) return namesakes[0];

  const found = (namesakes.length > 0 ? namesakes : all).filter(({ address }) => addresses.includes(address));
  const rivals = found.length > 0 ? found : namesakes;
  if (rivals.length > 1)
    throw new Error(`it could be any of nova's hosts ${rivals.map(({ host }) => host).join(", ")}`);
  return found[0];
}

const mayBeSame = (a: string, b: string): boolean => a === b || a.split(".")[0] === b || b.split(".")[0] === a;
