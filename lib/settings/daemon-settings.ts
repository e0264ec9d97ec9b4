import { z } from "zod";
import { integer, labelKey, labelValue, listOf, objectName, section, text } from "./fields";
import { podExtras } from "./pod-extras";

export const tolerations = listOf(
  section({
    key: labelKey.optional().describe("The taint's key. Without it, `operator: Exists` tolerates every taint."),
    operator: z
      .enum(["Equal", "Exists"])
      .default("Equal")
      .describe("`Equal` tolerates only a taint with this `value`. `Exists` tolerates any value."),
    value: labelValue.optional().describe("The taint's value."),
    effect: z
      .enum(["NoSchedule", "PreferNoSchedule", "NoExecute"])
      .optional()
      .describe("The taint effect to tolerate. By default, every effect."),
  }).refine(
    ({ key, operator, value }) => (operator === "Exists" ? !value : key !== undefined),
    "must be a key with its value, or `operator: Exists` with no value",
  ),
);

export type Tolerations = z.output<typeof tolerations>;

const multipliers: Record<string, number> = {
  m: 1e-3,
  "": 1,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
};

function amount(quantity: string): number {
  return parseFloat(quantity) * (multipliers[quantity.replace(/^[\d.]+/, "")] ?? NaN);
}

function quantity(pattern: RegExp, expected: string): z.ZodType<string, string | number> {
  return z
    .union([z.string(), z.number()], { error: `must be ${expected}` })
    .transform(String)
    .pipe(text(pattern, expected));
}

const amounts = section({
  cpu: quantity(/^\d{1,6}(m|\.\d{1,3})?$/, "an amount of CPU, such as 500m or 2")
    .optional()
    .describe("An amount of CPU, such as `500m`."),
  memory: quantity(/^(\d{1,15}|\d{1,6}(\.\d{1,3})?([KMG]i|[kMG]))$/, "an amount of memory, such as 512Mi or 2Gi")
    .optional()
    .describe("An amount of memory, such as `512Mi`."),
});

const resourceFields = section({
  requests: amounts.optional().describe("The CPU and memory that Kubernetes reserves for the container."),
  limits: amounts.optional().describe("The most CPU and memory that the container may use."),
});

type Resources = z.output<typeof resourceFields>;

function aboveTheirLimits({ requests, limits }: Resources): string[] {
  return (["cpu", "memory"] as const).filter((name) => {
    const [request, limit] = [requests?.[name], limits?.[name]];
    return request && limit && amount(request) > amount(limit);
  });
}

function resources(leastMiB: number): typeof resourceFields {
  return resourceFields.superRefine((given, context) => {
    // To the kubelet, 0 is no limit.
    const limit = amount(given.limits?.memory ?? "0");
    if (limit > 0 && limit < leastMiB * 2 ** 20) {
      const message = `is below ${leastMiB}Mi, with which the container cannot start; a number with no unit is bytes`;
      context.addIssue({ code: "custom", path: ["limits", "memory"], message });
    }
    for (const name of aboveTheirLimits(given)) {
      context.addIssue({ code: "custom", path: ["requests", name], message: "is above its limit; lower it" });
    }
  });
}

/** A pool's section with the requests that the fleet has by default, unless they would be above the pool's limits. */
export function withFleetRequests<Section extends { resources: Resources }>(fleet: Section, pool: Section): Section {
  if (!fleet.resources.requests) return pool;
  const merged = { ...pool.resources, requests: { ...fleet.resources.requests, ...pool.resources.requests } };
  return aboveTheirLimits(merged).length > 0 ? pool : { ...pool, resources: merged };
}

/** What every daemon takes. `containers` starts with the daemon's own. Starting any container takes about 6 MiB. */
export function daemonFields<const Name extends string>(
  containers: readonly [Name, ...Name[]],
  requests: z.input<typeof amounts>,
  leastMiB = 6,
) {
  return {
    resources: resources(leastMiB)
      .prefault({ requests })
      .describe("CPU and memory requests and limits for the pod's main container."),
    priorityClassName: objectName.default("system-node-critical").describe("The name of the pods' PriorityClass."),
    ...podExtras(containers),
  };
}

export const waitSeconds = integer(1, 3600)
  .default(120)
  .describe(
    "How long a starting pod waits for each dependency. After that the container fails with the reason, and Kubernetes starts it again.",
  );

export type DaemonSettings = z.output<z.ZodObject<ReturnType<typeof daemonFields<string>>>>;
