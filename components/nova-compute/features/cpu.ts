import { z } from "zod";
import { listOf, section, text, toggle } from "../../../lib/settings/fields";
import { type Problem, report } from "../../../lib/settings/problems";
import type { OsloConf } from "../format";
import { feature } from "./feature";

const term = "(\\^ *)?\\d{1,4}( *- *\\d{1,4})?";

/** The CPUs in a set as nova spells it: ranges and single CPUs, less those after a "^", wherever they stand. */
export function cpusIn(set = ""): number[] {
  const ranges = [...set.matchAll(/(\^ *)?(\d+)(?: *- *(\d+))?/g)].map(([, exclusion, first, last = first]) => ({
    isIn: exclusion ? 0 : 1,
    start: Number(first),
    end: Number(last) + 1,
  }));
  // Filled a range at a time, since a short text can name each CPU a hundred times.
  const cpus = new Uint8Array(Math.max(0, ...ranges.map(({ end }) => end)));
  for (const { isIn, start, end } of ranges.sort((a, b) => b.isIn - a.isIn)) cpus.fill(isIn, start, end);
  return [...cpus.keys()].filter((cpu) => cpus[cpu]);
}

const cpuSet = text(new RegExp(`^(?=.{1,1024}$)${term}( *, *${term})*$`), 'a set of CPUs, such as "4-31,^16"')
  .refine((set) => [...set.matchAll(/(\d+) *- *(\d+)/g)].every(([, first, last]) => Number(first) <= Number(last)), {
    error: "has a range that runs backwards; put the lower CPU first",
    abort: true,
  })
  .refine((set) => cpusIn(set).length > 0, "excludes every CPU that it names; leave at least one");

/** nova passes over empty items. */
export function isCpuSet(set: string): boolean {
  return cpuSet.safeParse(set.replace(/^[ ,]+|[ ,]+$/g, "").replace(/,[ ,]+/g, ",")).success;
}

const cpuFields = section({
  mode: z
    .enum(["host-model", "host-passthrough", "custom", "none"])
    .optional()
    .describe("How guests' CPU model is chosen. By default, `host-model` on KVM."),
  models: listOf(text(/^[\w.-]{1,64}$/, "a CPU model, as `virsh cpu-models` lists it"))
    .default([])
    .describe("The CPU models for the mode `custom`, the oldest first."),
  extraFlags: listOf(text(/^[+-]?\w[\w.-]{0,63}$/, "a CPU flag, such as pcid or -hle"))
    .default([])
    .describe("CPU flags to add to guests' CPU model. A flag that starts with `-` is removed instead."),
  dedicatedSet: cpuSet.optional().describe("The node's CPUs for pinned guests, such as `4-15`."),
  sharedSet: cpuSet.optional().describe("The node's CPUs for guests that are not pinned, such as `16-63`."),
  nested: toggle
    .default(false)
    .describe("Turns on nested virtualization. The node's KVM module must be loaded with `nested=1`."),
});

type Cpu = z.output<typeof cpuFields>;

function problemsOf({ mode, models, extraFlags, dedicatedSet, sharedSet, nested }: Cpu): Problem[] {
  const shared = new Set(cpusIn(sharedSet));
  const overlap = cpusIn(dedicatedSet).filter((cpu) => shared.has(cpu));
  const rules: [broken: boolean, key: string, message: string][] = [
    [mode === "custom" && models.length === 0, "models", "is empty, but the mode is custom; name at least one model"],
    [mode !== "custom" && models.length > 0, "models", "applies only in the mode custom; set that, or make this []"],
    [
      mode === "none" && (nested || extraFlags.length > 0),
      "mode",
      "is none, which takes no flag and no nesting; use host-model",
    ],
    [
      overlap.length > 0,
      "sharedSet",
      `overlaps dedicatedSet in CPU ${overlap.slice(0, 8).join(", ")}; put each CPU in one set`,
    ],
  ];
  return rules.filter(([broken]) => broken).map(([, key, message]) => ({ path: [key], message }));
}

const checked = cpuFields.superRefine(
  (settings, context) => {
    report(context, problemsOf(settings));
  },
  { when: ({ issues }) => issues.length === 0 },
);

function cpuOptions({ mode, models, extraFlags, dedicatedSet, sharedSet, nested }: Cpu): OsloConf {
  return {
    libvirt: {
      cpu_mode: mode,
      cpu_models: models.join(",") || undefined,
      // For nesting, the start script adds the flag of the node's vendor.
      cpu_model_extra_flags: nested || extraFlags.length > 0 ? extraFlags.join(",") : undefined,
    },
    compute: { cpu_dedicated_set: dedicatedSet, cpu_shared_set: sharedSet },
  };
}

export const cpu = feature({
  schema: checked.prefault({}).describe("The CPU that guests see, and the node's CPUs that they run on."),
  owns: { options: /^compute\.cpu_(dedicated|shared)_set$/, setting: "nova.cpu" },
  adds: (settings) => ({
    options: cpuOptions(settings),
    forScripts: {
      cpus: [...cpusIn(settings.dedicatedSet), ...cpusIn(settings.sharedSet)].join(),
      nested: settings.nested ? { flags: settings.extraFlags } : null,
    },
  }),
});
