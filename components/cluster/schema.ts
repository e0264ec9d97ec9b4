import { z } from "zod";
import { integer, section, toggle } from "../shared/fields";
import { filledLine } from "../shared/formats/text";
import { wrongType } from "../shared/problems";

const live = section({
  context: filledLine.describe(
    "The context in your kubeconfig. There is no default, so the current one is never used.",
  ),
  kubeconfig: filledLine.optional().describe("The path of that file. `$KUBECONFIG` or ~/.kube/config otherwise."),
});

const rendered = section({
  renderTo: filledLine.describe("A directory to write manifests to, instead. Secrets are in them, unencrypted."),
});

export const cluster = z.union([live, rendered], {
  error: ({ input }) => wrongType(input, "{ context: NAME }, or { renderTo: DIRECTORY } to write manifests"),
});

export type Cluster = z.output<typeof cluster>;
export type LiveCluster = z.output<typeof live>;

export const rollout = section({
  manual: toggle.default(false).describe("Leaves outdated pods running until `computectl roll`."),
  nodesAtOnce: integer(1, 100)
    .default(1)
    .describe("How many hypervisors restart together, over all pools. A pool can only lower its own share."),
  timeoutSeconds: integer(1, 86_400)
    .default(900)
    .describe("How long one pod may wait for a migration to end, and again to be replaced and become ready."),
}).prefault({});

export type RolloutSettings = z.output<typeof rollout>;

/** A pool's settings, or the fleet's. */
export type SettingsFor = (pool?: string) => RolloutSettings;

export function settingsOf(stack: {
  rollout: RolloutSettings;
  pools: Record<string, { rollout: RolloutSettings }>;
}): SettingsFor {
  const pools = new Map(Object.entries(stack.pools));
  return (pool = "") => (pools.get(pool) ?? stack).rollout;
}
