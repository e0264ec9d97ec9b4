// The SDKs leave out a key that is null, so other languages list what a stack file would take away with null.
import { z } from "zod";
import { listOf, text } from "../lib/settings/fields";
import { type Entries, isMap } from "../lib/settings/layers";
import { parseOrThrow, SettingsError } from "../lib/settings/problems";

/** A key of a path, as `formatPath` spells it. */
const step = /(?:^|(?<!^)\.)([\w-]+)|\["([^"\\]+)"\]/g;

const path = text(
  new RegExp(`^(?:${step.source})+$`),
  'a setting\'s path, such as pools.gpu.nova.vtpm or pools.gpu.nova.podLabels["example.com/team"]',
);

export const unset = listOf(path, 1000)
  .optional()
  .describe(
    "Paths of inherited settings to take away, as `null` does in a stack file, such as `pools.gpu.nova.cpu.dedicatedSet`. The keys are spelt as in YAML, in every language.",
  );

/** The arguments without `unset`, and with null at each of its paths. */
export function withNulls({ unset: listed, ...settings }: Entries): Entries {
  const { unset: paths = [] } = parseOrThrow(z.object({ unset }), { unset: listed });
  return paths.reduce((result, written, index) => {
    const keys = [...written.matchAll(step)].map(([, bare, quoted]) => bare ?? quoted ?? "");
    const refuse = (message: string): never => {
      throw new SettingsError([{ path: ["unset", index], message }]);
    };
    const [section, pool = ""] = keys;
    // A null inside a misspelt pool would make that pool.
    if (section === "pools" && keys.length > 2 && !Object.hasOwn(settings.pools ?? {}, pool))
      refuse(`these arguments have no pool ${pool}; correct the name, or add it to pools, if only as {}`);
    const clash = `takes away ${written}, for which these arguments also give a value; remove one of the two`;
    return nulled(result, keys, () => refuse(clash)) as Entries;
  }, settings);
}

function nulled(value: unknown, [key, ...rest]: string[], refuse: () => never): unknown {
  if (value === null) return null;
  if (key === undefined) return value === undefined ? null : refuse();
  if (value !== undefined && !isMap(value)) return refuse();
  return { ...value, [key]: nulled(new Map(Object.entries(value ?? {})).get(key), rest, refuse) };
}
