// A pool's settings as its pods get them, each with where it came from.
import { isDeepStrictEqual } from "node:util";
import { isCredential, type Plan } from "../../components/compute-stack/offline";
import { UnreadableInput } from "../../lib/input";
import { isOutput } from "../../lib/settings/late";
import type { Layered } from "../../lib/settings/layered";
import { leavesOf } from "../../lib/settings/layers";
import { defaultPool, resolvePools, writtenAt } from "../../lib/settings/pools";
import { formatPath, formatPlace, type Place } from "../../lib/settings/problems";
import { few } from "../../lib/settings/text";

export interface Setting extends Partial<Place> {
  path: string;
  value: unknown;
  /** The pool under which it was written, unless that was at the top level. */
  pool?: string;
  /** Other settings have changed it, as PCI devices turn `libvirt.hostDevices` on. */
  derived?: true;
}

export function settingsOfPool(name: string, { settings, hypervisors }: Plan, layers: Layered): Setting[] {
  const found = hypervisors?.find(({ pool }) => pool.name === name);
  if (!found && name !== defaultPool) {
    const known = few([defaultPool, ...Object.keys(settings.pools)], 20);
    throw new UnreadableInput(`The pool ${name} is abstract, or does not exist. The stack's pools are ${known}.`);
  }
  // In the Plan, a pool's issuers and Ceph entries are what was made of the settings.
  const resolved = { ...settings, ...found, issuers: settings.issuers, ceph: settings.ceph };
  const parsed = resolvePools(settings).find(({ pool }) => pool.name === name);
  const asParsed = new Map(leavesOf(parsed).map(([path, value]) => [formatPath(path), value]));
  return leavesOf({ ...resolved, include: undefined, pools: undefined, pool: undefined })
    .filter(([, value]) => value !== undefined)
    .map(([path, value]): Setting => {
      const writer = layers.writerOf(writtenAt(name, path));
      const isSecret = isOutput(value) || isCredential(path, value);
      const shown = { path: formatPath(path), value: isSecret ? "<secret>" : value };
      if (!isDeepStrictEqual(value, asParsed.get(shown.path))) return { ...shown, derived: true };
      return {
        ...shown,
        ...writer?.placeOf?.(writer.path),
        pool: writer?.path[0] === "pools" ? String(writer.path[1]) : undefined,
      };
    });
}

/** Lines such as `nova.vtpm: true  # shared/base.yaml:12`, with the comments in a column. */
export function asText(settings: Setting[]): string {
  const line = (one: Setting): string => `${one.path}: ${JSON.stringify(one.value)}`.padEnd(70);
  return settings.map((one) => `${line(one)} # ${originOf(one)}\n`).join("");
}

function originOf({ file, line, pool, derived }: Setting): string {
  if (derived) return "follows from other settings";
  return file ? formatPlace({ file, line }) + (pool ? `, pool ${pool}` : "") : "default";
}
