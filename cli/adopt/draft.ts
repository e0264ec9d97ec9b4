import { isDeepStrictEqual } from "node:util";
import { parseStack, type Settings } from "../../components/compute-stack/schema";
import { formatPath, SettingsError } from "../../lib/settings/problems";
import type { Notes } from "./report";

/** Settings as they were read, before the schema has seen them. */
export type Draft = Record<string, unknown>;

function isDraft(value: unknown): value is Draft {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Without the keys that say nothing. */
export function compact(draft: Draft): Draft {
  const entries = Object.entries(draft).map(([key, value]) => [key, isDraft(value) ? compact(value) : value] as const);
  const isEmpty = (value: unknown): boolean => typeof value === "object" && Object.keys(value ?? {}).length === 0;
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined && !isEmpty(value)));
}

/** What to lay over `base` to get `wanted`. A key that only `base` has is undefined in it. */
export function difference(base: Draft, wanted: Draft): Draft {
  const changed = Object.keys({ ...base, ...wanted }).filter((key) => !isDeepStrictEqual(base[key], wanted[key]));
  return Object.fromEntries(
    changed.map((key) => {
      const [old, current] = [base[key], wanted[key]];
      return [key, isDraft(old) && isDraft(current ?? {}) ? difference(old, (current ?? {}) as Draft) : current];
    }),
  );
}

/** Each value that is no map, with its path. */
export function leavesOf(draft: Draft, parent: string[] = []): [path: string[], value: unknown][] {
  return Object.entries(draft).flatMap(([key, value]) =>
    isDraft(value) ? leavesOf(value, [...parent, key]) : [[[...parent, key], value]],
  );
}

/** Takes from the draft whatever the schema refuses, and says so. The rest is a valid stack, if anything is left. */
export function settle(draft: Draft, notes: Notes): Settings | undefined {
  const told = new Set<string>();
  for (;;) {
    try {
      return parseStack(draft);
    } catch (error) {
      const [problem] = error instanceof SettingsError ? error.problems : [];
      if (!problem) throw error;
      const path = formatPath(problem.path);
      // A key that was removed may come back as missing, and then takes its parent along.
      if (!told.has(path)) notes.problem(path, `It ${problem.message}. The file has neither it nor what needs it`);
      told.add(path);
      if (!remove(draft, problem.path.map(String))) return undefined;
    }
  }
}

/** Removes as much of a path as exists, and a list as a whole. */
function remove(draft: Draft, [key, ...rest]: string[]): boolean {
  if (key === undefined || !Object.hasOwn(draft, key)) return false;
  const value = draft[key];
  return (isDraft(value) && remove(value, rest)) || Reflect.deleteProperty(draft, key);
}
