import type { types } from "@pulumi/kubernetes";
import { z } from "zod";
import { tolerations } from "./daemon-settings";
import { listOf, mapOf, section, shortName, toggle } from "./fields";
import { poolImages } from "./images";
import { poolNodes, type Site, type site } from "./site";

export const defaultPool = "default";
const mostPools = 200;

const poolName = shortName.refine(
  (name) => name !== defaultPool,
  "is the pool of nodes without the label; put its settings at the top level",
);

export function poolMap<Value extends z.ZodType>(pool: Value) {
  return mapOf(poolName, pool, mostPools).default({});
}

/** The keys of a pool that are about other pools. They are not inherited. */
export const inheritance = {
  extends: listOf(z.string())
    .optional()
    .describe(
      "Pools whose settings this pool inherits. A later pool overrides an earlier one, and this pool overrides them all.",
    ),
  abstract: toggle.optional().describe("Makes the pool only a base for other pools' `extends`. It gets no DaemonSets."),
};

/** What can differ between nodes: these settings whole, and a part of each of `partsPerPool`. */
export const sectionsPerPool = ["release", "network", "controlPlane", "libvirt", "nova", "rollout"] as const;

export const partsPerPool = { images: poolImages, nodes: poolNodes };

/** The path by which a pool sets one of the fleet's settings. For what no pool can set, that is the fleet's own. */
export function writtenAt(pool: string, path: string[]): string[] {
  const [section, key = ""] = path;
  if (pool === defaultPool) return path;
  if (section === "nodes" && key === "tolerations") return ["pools", pool, ...path.slice(1)];
  const isPart = Object.entries(partsPerPool).some(([name, { shape }]) => name === section && key in shape);
  return isPart || sectionsPerPool.some((name) => name === section) ? ["pools", pool, ...path] : path;
}

/** The settings of a pool, from those of its fleet. A part that is used alone has only some of the sections. */
export function poolSchema<Shape extends z.ZodRawShape>(fleet: Shape) {
  const whole = sectionsPerPool.filter((key) => key in fleet).map((key) => [key, fleet[key]]);
  return section({
    ...inheritance,
    images: partsPerPool.images
      .prefault({})
      .describe("The pool's container images: the keys of `images`, except those of keepalived and `watch`."),
    nodes: partsPerPool.nodes.prefault({}).describe("The keys of `nodes` that a pool may set."),
    tolerations: tolerations.default([]).describe("Tolerations for the pool's pods. They replace `nodes.tolerations`."),
    ...(Object.fromEntries(whole) as Pick<Shape, (typeof sectionsPerPool)[number] & keyof Shape>),
  });
}

/** A fleet's settings, and `pools` to override them. */
export function withPools<Shape extends z.ZodRawShape>(fleet: Shape) {
  const pools = poolMap(poolSchema(fleet)).describe(
    "Groups of hypervisors with settings of their own, by name. A node joins a pool through the label `nodes.poolLabel`.",
  );
  return section({ ...fleet, pools });
}

export type Placement = Pick<types.input.core.v1.PodSpec, "nodeSelector" | "affinity" | "tolerations">;

export interface Pool {
  name: string;
  /** Where its settings are in the configuration, for messages. */
  path: string[];
  placement: Placement;
}

export type OwnSettings = z.output<ReturnType<typeof poolSchema<Pick<typeof site, "release">>>>;

/** Parsed settings. Each of the pools has all that it inherits. */
export interface Fleet extends Site {
  pools: Record<string, OwnSettings>;
}

/** All that holds on the nodes of one pool. Builders get this, and so cannot take the fleet's value by mistake. */
export type PoolSettings<Settings> = Omit<Settings, "pools"> & { pool: Pool };

/** The default pool, then each named one. */
export type Pools<One> = [One, ...One[]];

export function resolvePools<Settings extends Fleet>({ pools, ...fleet }: Settings): Pools<PoolSettings<Settings>> {
  const placed = (name: string, settings: typeof fleet): PoolSettings<Settings> => {
    const placement = { ...confine(settings.nodes, name), tolerations: settings.nodes.tolerations };
    return { ...settings, pool: { name, path: name === defaultPool ? [] : ["pools", name], placement } };
  };
  return [placed(defaultPool, fleet), ...Object.entries(pools).map(([name, own]) => placed(name, inPool(fleet, own)))];
}

/** The fleet's settings as they hold in a pool. */
export function inPool<Settings extends Site>(fleet: Settings, pool: OwnSettings): Settings {
  const { nodes, tolerations, ...sections } = pool;
  // A section that the pool has taken away must not come back from the fleet.
  const unset = Object.fromEntries(sectionsPerPool.map((key) => [key, undefined]));
  return { ...fleet, ...unset, ...sections, nodes: { ...fleet.nodes, ...nodes, tolerations } };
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

/** Every hypervisor but those of some pools. */
export function outsidePools({ selector, poolLabel, tolerations }: Site["nodes"], pools: string[]): Placement {
  const nodeSelectorTerms = [{ matchExpressions: [{ key: poolLabel, operator: "NotIn", values: pools }] }];
  const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
  return { nodeSelector: selector, tolerations, ...(pools.length > 0 && { affinity }) };
}
