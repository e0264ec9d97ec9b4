// The form in which a stack remembers facts. Names and values are frozen: states hold them.
import { defaultPool } from "../../../lib/settings/pools";

/** What guests and virtual addresses depend on, mostly under the path of its setting. */
export type Facts<Value = string> = Record<string, Value>;

/** The value of a setting that is left out, and of an empty list. */
export const none = "none";

/** What a preview has in place of a value that only the update will know. */
export const notKnown = "a new one";

export function spellList(items: string[]): string {
  return [...new Set(items)].sort().join(",") || none;
}

export function itemsIn(list: string): string[] {
  return list === none ? [] : list.split(",");
}

/** A pool has facts of its own only where it differs from the fleet, so one change to the fleet is one hard stop. */
export function byPool<Value>(pools: Record<string, Facts<Value>>): Facts<Value | string> {
  const fleet = pools[defaultPool] ?? {};
  const own = Object.entries(pools).flatMap(([pool, facts]): [string, Value | string][] => [
    [`pools.${pool}`, "deployed"],
    ...Object.entries(facts)
      .filter(([fact, value]) => value !== fleet[fact])
      .map(([fact, value]): [string, Value] => [`pools.${pool}.${fact}`, value]),
  ]);
  return { ...fleet, ...Object.fromEntries(own) };
}

/** Takes `pools.gpu.nova.disks` apart. A fact of the fleet has no pool. */
export function partsOf(name: string): { pool?: string; fact: string } {
  const [, pool, fact = name] = /^(pools\.[^.]+)\.(.+)$/.exec(name) ?? [];
  return { pool, fact };
}

/** A fact, which a pool that exists inherits from the fleet. */
export function valueOf(facts: Facts, name: string): string | undefined {
  const { pool, fact } = partsOf(name);
  return facts[name] ?? (pool && pool in facts ? facts[fact] : undefined);
}
