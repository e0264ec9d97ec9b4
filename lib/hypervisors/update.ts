// A rollout skips a dead or cordoned node, so one that comes back may run outdated pods.
import { isReady } from "../kube/pods";
import type { Member } from "../rollout/fleet";
import { runRollout } from "../rollout/rollout";
import { until } from "../wait";
import type { Machine } from "./list";
import type { Site } from "./site";

/** Why a node's pods are still outdated. */
export interface Failure {
  reason: string;
  /** The rollout began and failed, so the node is not known to work. */
  hasBegun: boolean;
}

/** The nodes among these whose pods `pulumi up` would restart. A cordon still keeps a rollout off a node. */
export function outdatedAmong(site: Site, members: Member[], machines: Machine[]): string[] {
  const due = new Set(members.filter((member) => member.outdated && !isManual(site, member)).map(({ node }) => node));
  return machines.filter(({ node, object }) => due.has(node) && !object.spec?.unschedulable).map(({ node }) => node);
}

/** One rollout for all, so that a bad change stops at the first. It never fails, but gives each node's failure. */
export async function update(site: Site, nodes: string[]): Promise<Map<string, Failure>> {
  const { client, deployed, report: progress, signal } = site;
  const failures = new Map<string, Failure>();
  if (nodes.length === 0) return failures;
  await until({ seconds: deployed.rolloutOf().timeoutSeconds, report: progress, signal }, async () => {
    for (const node of nodes)
      if (!isReady((await client.node(node)) ?? {})) return `node ${node}: the node is not ready`;
    return {};
  }).catch(() => undefined); // The rollout skips it, and goes on with the others.

  const state = { hasBegun: false, settled: new Set<string>() };
  try {
    await runRollout(
      { ...deployed.rollout, client, command: site.typed("resume", ...nodes), progress, warn: progress, signal },
      {
        choose: (members) => members.filter((member) => nodes.includes(member.node) && !isManual(site, member)),
        onStages: () => void (state.hasBegun = true),
        onNodeEnd({ node }, outcome) {
          if (outcome?.skipReason) failures.set(node, { reason: `The node ${outcome.skipReason}.`, hasBegun: false });
          if (outcome) state.settled.add(node);
          else state.settled.delete(node);
        },
      },
    );
  } catch (error) {
    const failure = { reason: (error as Error).message, hasBegun: state.hasBegun };
    for (const node of nodes) if (!state.settled.has(node)) failures.set(node, failure);
  }
  return failures;
}

function isManual({ deployed }: Site, { pool }: Member): boolean {
  return deployed.rolloutOf(pool).manual;
}
