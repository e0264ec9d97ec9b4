import { z } from "zod";
import { integer, section, toggle } from "../settings/fields";
import { wrongType } from "../settings/problems";

const expected = "a whole number from 1 to 1000, or a share from 1% to 100%";

export const countOrShare = z
  .union([z.number(), z.string()], { error: ({ input }) => wrongType(input, expected) })
  .transform((value) => String(value).trim().replace(/^\+/, "").replace(" %", "%"))
  .refine((value) => /^(1000|[1-9]\d{0,2}|(100|[1-9]\d?)%)$/.test(value), `must be ${expected}`)
  .transform((value) => (value.endsWith("%") ? value : Number(value)))
  .meta({ title: expected.replace(/^a /, "") });

export const rollout = section({
  manual: toggle
    .default(false)
    .describe("Leaves outdated pods running at `pulumi up`, until you restart them with `computectl roll`."),
  nodesAtOnce: countOrShare
    .default(1)
    .describe(
      "The rollout limit: the most hypervisors that restart together, over all pools. In a pool, it can only lower the limit for that pool.",
    ),
  settleSeconds: integer(0, 3600)
    .default(60)
    .describe("How long a restarted node must stay healthy before it stops counting against `nodesAtOnce`."),
  timeoutSeconds: integer(1, 86_400)
    .default(900)
    .describe(
      "The time limit for each wait on a node: for an image pull, for a migration to end, and for a new pod to become ready.",
    ),
}).prefault({});

export type RolloutSettings = z.output<typeof rollout>;

/** A share is rounded down, but never to no node at all. */
export function mostAtOnce({ nodesAtOnce }: RolloutSettings, nodes: number): number {
  return typeof nodesAtOnce === "number" ? nodesAtOnce : Math.max(1, Math.floor((nodes * parseInt(nodesAtOnce)) / 100));
}

/** A pool's settings, or the fleet's. */
export type SettingsFor = (pool?: string) => RolloutSettings;

/** With another limit for the fleet, and for the pools that have the fleet's. */
export function withLimit(settingsFor: SettingsFor, nodesAtOnce?: RolloutSettings["nodesAtOnce"]): SettingsFor {
  return (pool) => {
    const own = settingsFor(pool);
    return nodesAtOnce && own.nodesAtOnce === settingsFor().nodesAtOnce ? { ...own, nodesAtOnce } : own;
  };
}

export function settingsOf(stack: {
  rollout: RolloutSettings;
  pools: Record<string, { rollout: RolloutSettings }>;
}): SettingsFor {
  const pools = new Map(Object.entries(stack.pools));
  return (pool = "") => (pools.get(pool) ?? stack).rollout;
}
