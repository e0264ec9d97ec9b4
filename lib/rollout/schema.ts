import type { z } from "zod";
import { integer, section, toggle } from "../settings/fields";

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
