// The mark on a Node by which nodes.drainGuard lets Kubernetes' own maintenance through.
import { drainedMark } from "../guard";
import { guardPodsFor } from "../rollout/helper-pods";
import type { Site } from "./site";

export async function markDrained({ client, deployed }: Site, node: string): Promise<void> {
  if (deployed.drainGuard) await client.patchNode(node, { annotations: { [drainedMark]: "yes" } });
}

/** Also with the guard off, or an old mark would count once it is on again. */
export async function unmarkDrained({ client }: Site, node: string): Promise<void> {
  const isMarked = (await client.node(node))?.metadata?.annotations?.[drainedMark] !== undefined;
  if (isMarked) await client.patchNode(node, { annotations: { [drainedMark]: null } });
}

/** Puts a node that is ready under the guard again. `kubectl drain` has evicted its guard pod. */
export async function guard(site: Site, node: string): Promise<void> {
  const { client, deployed, fleet } = site;
  await unmarkDrained(site, node);
  const found = deployed.drainGuard && (await client.node(node));
  for (const pod of found ? guardPodsFor([found], fleet.daemonSets, deployed.daemons) : []) await client.createPod(pod);
}
