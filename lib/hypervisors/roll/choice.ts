// The nodes that an operator's flags choose.
import type { V1Pod } from "@kubernetes/client-node";
import { isRefusal } from "../../http/refusal";
import { UnreadableInput } from "../../input";
import type { Client } from "../../kube/client";
import { nodeOf } from "../../kube/pods";
import { labels } from "../../labels";
import { type Rollout, zoneOf as zoneByLabel } from "../../rollout/plan";
import { didYouMean } from "../../suggest";

/** Pools and nodes add up. The others narrow that down. */
export interface Choice {
  pools?: string[];
  nodes?: string[];
  zones?: string[];
  selector?: string;
}

export interface Candidate {
  node: string;
  pool: string | undefined;
}

/** A choice that leaves nothing is a mistake, and must not pass for work that is done. */
export async function chosenNodes(
  rollout: Rollout,
  { pools, nodes, zones, selector }: Choice,
  { machines = [], novaZoneOf }: { machines?: Candidate[]; novaZoneOf?: (node: string) => string } = {},
): Promise<(candidate: Candidate) => boolean> {
  const { client, zoneLabel } = rollout;
  if (!(pools ?? nodes ?? zones ?? selector)) return () => true;
  if (zones && !zoneLabel && !novaZoneOf)
    throw new UnreadableInput("--zone: the stack has no nodes.zoneLabel; set that, or choose with --selector");
  const objects = new Map((zones && zoneLabel ? await client.nodes() : []).map((one) => [one.metadata?.name, one]));
  const zoneOf = (node: string): string =>
    zoneLabel ? zoneByLabel(rollout, objects.get(node)) : (novaZoneOf?.(node) ?? "");
  const candidates = [...machines, ...(await client.pods()).map(candidateOf)];
  const names = candidates.map(({ node }) => node);
  refuseUnknown(
    "--pool",
    pools,
    candidates.flatMap(({ pool }) => pool ?? []),
  );
  refuseUnknown("--node", nodes, names);
  refuseUnknown("--zone", zones, names.map(zoneOf));
  const selected = selector === undefined ? undefined : await selectedBy(client, selector);

  const isChosen = ({ node, pool = "" }: Candidate): boolean =>
    ((!pools && !nodes) || pools?.includes(pool) === true || nodes?.includes(node) === true) &&
    (zones?.includes(zoneOf(node)) ?? true) &&
    (selected?.has(node) ?? true);
  if ((zones ?? selected) && !candidates.some(isChosen))
    throw new UnreadableInput(
      "no node of this stack matches all the flags; `kubectl get nodes --show-labels` shows their labels",
    );
  return isChosen;
}

const candidateOf = (pod: V1Pod): Candidate => ({ node: nodeOf(pod), pool: pod.metadata?.labels?.[labels.pool] });

async function selectedBy(client: Client, selector: string): Promise<Set<string | undefined>> {
  const found = await client.nodes(selector).catch((error: unknown) => {
    if (!isRefusal(error, 400)) throw error;
    throw new UnreadableInput(`--selector: write it as for kubectl, such as rack=a1. ${(error as Error).message}`);
  });
  return new Set(found.map(({ metadata }) => metadata?.name));
}

function refuseUnknown(flag: string, given: string[] = [], known: string[]): void {
  const unknown = given.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const guess = didYouMean(unknown, [...new Set(known)]);
  const fix = guess ? `did you mean "${guess}"?` : "`computectl status` lists those that have";
  throw new UnreadableInput(`${flag}: "${unknown}" has no pod of this stack; ${fix}`);
}
