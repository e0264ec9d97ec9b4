import type { types } from "@pulumi/kubernetes";
import type { z } from "zod";
import { type Tolerations, tolerations } from "./daemon-settings";
import { mapOf, section, shortName } from "./fields";
import { poolImages } from "./images";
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
  placement: Placement;
}

interface Fleet extends Site {
  pools: Record<string, { images?: z.output<typeof poolImages>; tolerations?: Tolerations }>;
}

/** All that holds on the nodes of one pool. Builders get this, and so cannot take the fleet's value by mistake. */
export type PoolSettings<Settings> = Omit<Settings, "pools"> & { pool: Pool };

/** The default pool, then each named one. */
export type Pools<One> = [One, ...One[]];

export function resolvePools<Settings extends Fleet>({ pools, ...fleet }: Settings): Pools<PoolSettings<Settings>> {
  const resolve = (name: string, own: Fleet["pools"][string]): PoolSettings<Settings> => {
    const { images, tolerations = fleet.nodes.tolerations, ...sections } = own;
    const path = name === defaultPool ? [] : ["pools", name];
    return {
      ...fleet,
      ...sections,
      images: { ...fleet.images, ...images },
      nodes: { ...fleet.nodes, tolerations },
      pool: { name, path, placement: { ...confine(fleet.nodes, name), tolerations } },
    };
  };
  return [resolve(defaultPool, {}), ...Object.entries(pools).map(([name, own]) => resolve(name, own))];
}

export function mapPools<From, To>([first, ...rest]: Pools<From>, convert: (pool: From) => To): Pools<To> {
  return [convert(first), ...rest.map(convert)];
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
