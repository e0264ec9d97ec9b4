import { isDeepStrictEqual } from "node:util";
import { stringify } from "yaml";
import { parseStack, type Plan, planOf } from "../../components/compute-stack/offline";
import { settingsIn } from "../../components/compute-stack/stack-file";
import { UnreadableInput } from "../../lib/input";
import { product } from "../../lib/labels";
import { formatPath, type Problem, SettingsError } from "../../lib/settings/problems";
import type { Notes } from "./notes";

/** Settings as they were read, before the schema has seen them. */
export type Draft = Record<string, unknown>;

function isDraft(value: unknown): value is Draft {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Without the keys that say nothing. An empty list says something. */
export function compact(draft: Draft): Draft {
  const entries = Object.entries(draft).map(([key, value]) => [key, isDraft(value) ? compact(value) : value] as const);
  const isEmpty = (value: unknown): boolean => isDraft(value) && Object.keys(value).length === 0;
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined && !isEmpty(value)));
}

/** What to lay over `base` to get `wanted`. A key that only `base` has is null in it. */
export function difference(base: Draft, wanted: Draft): Draft {
  const changed = Object.keys({ ...base, ...wanted }).filter((key) => !isDeepStrictEqual(base[key], wanted[key]));
  return Object.fromEntries(
    changed.map((key) => {
      const [old, current] = [base[key], wanted[key]];
      return [key, isDraft(old) && isDraft(current) ? difference(old, current) : (current ?? null)];
    }),
  );
}

/** Each value that is no map, with its path. */
export function leavesOf(draft: Draft, parent: string[] = []): [path: string[], value: unknown][] {
  return Object.entries(draft).flatMap(([key, value]) =>
    isDraft(value) ? leavesOf(value, [...parent, key]) : [[[...parent, key], value]],
  );
}

/** Takes from the draft whatever a stack refuses, and says so. The rest is a valid stack, if anything is left. */
export function settle(draft: Draft, notes: Notes): Plan | undefined {
  const told = new Set<string>();
  for (;;) {
    const outcome = attempt(draft);
    if (!Array.isArray(outcome)) return outcome;
    for (const { path, message } of outcome) {
      const subject = formatPath(path);
      // A key that was removed may come back as missing, and then takes its parent along.
      if (!told.has(subject))
        notes.problem(subject, `It ${message}. The stack file leaves out this setting and those that depend on it`);
      told.add(subject);
    }
    const places = outcome.flatMap(({ path }) => placeOf(draft, path.map(String)) ?? []);
    if (places.length === 0) return undefined;
    for (const { map, key } of places) Reflect.deleteProperty(map, key);
  }
}

function attempt(draft: Draft): Plan | Problem[] {
  const hidden = leavesOf(draft).filter(([path]) => path.includes("__proto__"));
  if (hidden.length > 0) return hidden.map(([path]) => ({ path, message: "is a name that no stack file can hold" }));
  try {
    return planOf(parseStack(draft));
  } catch (error) {
    if (error instanceof SettingsError) return error.problems;
    throw error;
  }
}

/** As much of a path as exists, where a list counts as one value. */
function placeOf(map: Draft, [key, ...rest]: string[]): { map: Draft; key: string } | undefined {
  if (key === undefined || !Object.hasOwn(map, key)) return undefined;
  const value = map[key];
  return (isDraft(value) ? placeOf(value, rest) : undefined) ?? { map, key };
}

/** YAML 1.1 quotes all the text that Pulumi would take for a switch, a number or a date. */
export function asStackFile(settings: Draft): string {
  const config = Object.fromEntries(Object.entries(settings).map(([key, value]) => [`${product}:${key}`, value]));
  return stringify({ config }, { compat: "yaml-1.1", lineWidth: 0, aliasDuplicateObjects: false });
}

/** A fleet with an override for each host can outgrow what Pulumi hands to a program. */
export function checkSize(settings: Draft, notes: Notes): void {
  try {
    settingsIn(asStackFile(settings));
  } catch (error) {
    if (!(error instanceof UnreadableInput)) throw error;
    notes.problem("The stack file", `It ${error.message.slice(error.message.indexOf(": ") + 2)}`);
  }
}
