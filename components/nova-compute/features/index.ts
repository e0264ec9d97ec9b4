import type { z } from "zod";
import { type Problem, under } from "../../../lib/settings/problems";
import type { Mount } from "../../../lib/workload/mounts";
import type { OsloConf } from "../format";
import { allocationRatios } from "./allocation-ratios";
import { cpu } from "./cpu";
import { disks } from "./disks";
import type { Feature } from "./feature";
import { mediatedDevices } from "./mediated-devices";
import { pci } from "./pci";
import { reservedMemoryMiB } from "./reserved-memory";
import { volumes } from "./volumes";
import { vtpm } from "./vtpm";

/** nova's features, by their keys under `nova`. */
const features = { cpu, reservedMemoryMiB, allocationRatios, pci, mediatedDevices, vtpm, disks, volumes };

type Key = keyof typeof features;
type Schemas = { [K in Key]: (typeof features)[K]["schema"] };

const all = Object.entries(features) as [Key, Feature][];

export const featureSchemas = Object.fromEntries(all.map(([key, { schema }]) => [key, schema])) as Schemas;

export type Features = z.output<z.ZodObject<Schemas>>;

export const ownedByFeatures = all.flatMap(([, { owns }]) => owns ?? []);

export function featureProblems(nova: Features, stack: { ceph: object }): Problem[] {
  return all.flatMap(([key, feature]) => under([key], feature.problems?.(nova[key], stack) ?? []));
}

interface AllAdditions {
  options: OsloConf[];
  mounts: Mount[];
  imagePrograms: string[];
  /** Each with the setting that needs it. */
  nodePrograms: Record<string, string>;
  hostDevices: boolean;
  forScripts: Record<string, unknown>;
}

/** What the features add together, as they are set. */
export function addedBy(nova: Features): AllAdditions {
  const each = all.map(([key, feature]) => ({ setting: `nova.${key}`, ...feature.adds(nova[key]) }));
  return {
    options: each.map(({ options = {} }) => options),
    mounts: each.flatMap(({ mounts = [] }) => mounts),
    imagePrograms: each.flatMap(({ imagePrograms = [] }) => imagePrograms),
    nodePrograms: Object.fromEntries(
      each.flatMap(({ setting, nodePrograms = [] }) => nodePrograms.map((program) => [program, setting])),
    ),
    hostDevices: each.some(({ hostDevices }) => hostDevices),
    forScripts: Object.fromEntries(each.flatMap(({ forScripts = {} }) => Object.entries(forScripts))),
  };
}
