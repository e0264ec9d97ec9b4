// A rollout skips a dead or cordoned node, so one that comes back may run outdated pods.
import { isReady } from "../../lib/kube/pods";
import type { Member } from "../../lib/rollout/fleet";
import { carryOut } from "../../lib/rollout/rollout";
import { until } from "../../lib/wait";
import type { Site } from "../../lib/hypervisors/site";

/** Why a node's pods are still outdated. */
export interface Setback {
  reason: string;
  /** The rollout began and failed, so the node is not known to work. */
  isFailure: boolean;
}

/** The nodes among these whose pods `pulumi up` would restart. A cordon still keeps a rollout off a node. */
export async function outdatedAmong(site: Site, nodes: string[]): Promise<string[]> {
  const cordoned = (await site.client.nodes()).filter(({ spec }) => spec?.unschedulable);
  const due = (await site.fleet.members()).filter((member) => member.outdated && !isManual(site, member));
  return nodes.filter(
    (name) => due.some(({ node }) => node === name) && !cordoned.some(({ metadata }) => metadata?.name === name),
  );
}

/** One rollout for all, so that a bad change stops at the first. It never fails, but gives each node's setback. */
export async function update(
  site: Site,
  nodes: string[],
  progress: (message: string) => void,
): Promise<Map<string, Setback>> {
  const { client, deployed } = site;
  const setbacks = new Map<string, Setback>();
  if (nodes.length === 0) return setbacks;
  await until({ seconds: deployed.rolloutOf().timeoutSeconds, report: progress }, async () => {
    const ready = (await client.nodes()).filter(isReady).map(({ metadata }) => metadata?.name);
    const down = nodes.find((node) => !ready.includes(node));
    return down ? `node ${down}: the node is not ready` : {};
  }).catch(() => undefined); // The rollout skips it, and goes on with the others.

  const state = { hasBegun: false, settled: new Set<string>() };
  try {
    await carryOut(
      { ...deployed.rollout, client, command: "computectl resume", progress, warn: progress },
      {
        choose: (members) => members.filter((member) => nodes.includes(member.node) && !isManual(site, member)),
        foresee: () => (state.hasBegun = true),
        note({ node }, outcome) {
          if (outcome?.excuse) setbacks.set(node, { reason: `The node ${outcome.excuse}.`, isFailure: false });
          if (outcome) state.settled.add(node);
          else state.settled.delete(node);
        },
      },
    );
  } catch (error) {
    const setback = { reason: (error as Error).message, isFailure: state.hasBegun };
    for (const node of nodes) if (!state.settled.has(node)) setbacks.set(node, setback);
  }
  return setbacks;
}

function isManual({ deployed }: Site, { pool }: Member): boolean {
  return deployed.rolloutOf(pool).manual;
}
