import type { types } from "@pulumi/kubernetes";
import type { z } from "zod";
import { type Tolerations, tolerations } from "./daemon-settings";
import { mapOf, section, shortName } from "./fields";
import { type Images, poolImages } from "./images";
import type { Site } from "./site";

export const defaultPool = "default";
const mostPools = 200;

const poolName = shortName.refine(
  (name) => name !== defaultPool,
  "is the pool of nodes without the label; put its settings at the top level",
);

/** Overrides for labelled nodes: of images, tolerations and the given sections. */
export function poolsOf<Sections extends z.ZodRawShape>(sections: Sections) {
  const pool = section({
    images: poolImages.optional().describe("Other images, to canary an upgrade."),
    tolerations: tolerations.optional().describe("Replaces `nodes.tolerations`."),
    ...sections,
  });
  return mapOf(poolName, pool, mostPools).default({});
}

/** Lays each pool's sections over the fleet's, before parsing, so that a pool is checked as the whole that it runs. */
export function inherit(input: unknown, sections: string[]): unknown {
  if (!isMap(input) || !isMap(input.pools) || Object.keys(input.pools).length > mostPools) return input;
  const fleet = Object.fromEntries(sections.map((name) => [name, input[name]]));
  const pools = Object.entries(input.pools).map(([name, pool]) => [name, overlay(fleet, pool)]);
  return { ...input, pools: Object.fromEntries(pools) as unknown };
}

function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** Maps merge. Anything else, a list too, replaces. */
function overlay(base: unknown, override: unknown): unknown {
  if (!isMap(base) || !isMap(override)) return override === undefined ? base : override;
  const merged = Object.entries(override).map(([key, value]) => [key, overlay(base[key], value)]);
  return { ...base, ...(Object.fromEntries(merged) as object) };
}

export type Placement = Pick<types.input.core.v1.PodSpec, "nodeSelector" | "affinity" | "tolerations">;

export interface Pool {
  name: string;
  /** Where its settings are in the configuration, for messages. */
  path: string[];
  images: Images;
  placement: Placement;
}

interface Overrides {
  images?: z.output<typeof poolImages>;
  tolerations?: Tolerations;
}

type Sections<Own> = Omit<Own, keyof Overrides>;

/** The default pool with the fleet's sections, then each named pool with its own. */
export function eachPool<Own extends Overrides>(
  settings: Site & NoInfer<Sections<Own>> & { pools: Record<string, Own> },
): [Pool, Sections<Own>][] {
  const pool = (name: string, overrides: Overrides): Pool => ({
    name,
    path: name === defaultPool ? [] : ["pools", name],
    images: { ...settings.images, ...overrides.images },
    placement: { ...confine(settings.nodes, name), tolerations: overrides.tolerations ?? settings.nodes.tolerations },
  });
  return [
    [pool(defaultPool, {}), settings],
    ...Object.entries(settings.pools).map(([name, own]): [Pool, Own] => [pool(name, own), own]),
  ];
}

/** The default pool does not list the others, so adding a pool changes nothing about it. */
function confine({ selector, poolLabel }: Site["nodes"], pool: string): Placement {
  if (pool !== defaultPool) return { nodeSelector: { ...selector, [poolLabel]: pool } };
  const nodeSelectorTerms = [
    { matchExpressions: [{ key: poolLabel, operator: "DoesNotExist" }] },
    { matchExpressions: [{ key: poolLabel, operator: "In", values: [defaultPool] }] },
  ];
  return {
    nodeSelector: selector,
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
  };
}

/** A section as a pool gives it: any part may be left to the fleet's. */
export type Partly<T> = T extends readonly unknown[] | { apply: unknown }
  ? T
  : T extends object
    ? { [Key in keyof T]?: Partly<T[Key]> }
    : T;

export type WithPartialPools<Input extends { pools?: unknown }> = Omit<Input, "pools"> & {
  pools?: Partly<Input["pools"]>;
};
