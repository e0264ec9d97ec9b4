// Parses a fleet's settings, and each pool's as the whole that it runs, by the options of its own release.
import type { z } from "zod";
import { Layered } from "./layered";
import { merge, sizeOf } from "./layers";
import { type Fleet, inPool, type OwnSettings, poolSchema } from "./pools";
import { check, formatPath, mostProblems, type Problem, report, SettingsError, under } from "./problems";
import { perRelease, type Release } from "./releases";
import { releaseOf } from "./site";

/** Of all pools together, each with what it inherits. It bounds the time that a small file can take. */
const largestMiB = 4;
/** Each pool meets the faults that it inherits anew, and that takes time too. */
const mostFaultsMet = 10 * mostProblems;

const tooLarge: Problem = {
  path: ["pools"],
  message: `are larger than ${largestMiB} MiB together, each with all that it inherits; remove some pools or options`,
};

type SchemaFor<Settings> = (release: Release) => z.ZodType<Settings> & { shape: z.ZodRawShape };

/** Those between sections. They are applied to the fleet, and to each pool. */
type Rules<Settings> = (settings: Settings, of: "fleet" | "pool") => Problem[];

/** Throws all problems together, each with its place. */
export function parseFleet<Settings extends Fleet>(
  schemaFor: SchemaFor<Settings>,
  input: unknown,
  rules: Rules<Settings>,
): Settings {
  const layered = Layered.of(input);
  return layered.locating(() => parseLayers(schemaFor, layered, rules));
}

function parseLayers<Settings extends Fleet>(
  schemaFor: SchemaFor<Settings>,
  layered: Layered,
  rules: Rules<Settings>,
): Settings {
  const written = layered.fleet();
  const schema = schemaFor(releaseOf(written)).superRefine((settings, context) => {
    report(context, rules(settings, "fleet"));
  });
  const { data: fleet, problems } = check(schema, written);
  if (problems.length > mostProblems) throw new SettingsError(eachOnce(problems, layered), true);

  const schemaOfPool = perRelease((release) =>
    (poolSchema(schemaFor(release).shape) as z.ZodType<OwnSettings>).superRefine((pool, context) => {
      if (fleet) report(context, rules(inPool(fleet, pool), "pool"));
    }),
  );

  const pools: Fleet["pools"] = {};
  for (const [name, settings] of writtenPools(layered, problems)) {
    if (problems.length > mostFaultsMet) throw new SettingsError(eachOnce(problems, layered), true);
    const pool = check(schemaOfPool(releaseOf(settings)), settings);
    if (pool.data) pools[name] = pool.data;
    problems.push(...under(["pools", name], pool.problems));
  }
  if (!fleet || problems.length > 0) throw new SettingsError(eachOnce(problems, layered));
  return { ...fleet, pools };
}

/** Each pool with all that it inherits. If that cannot be said, none, and `problems` gains the reason. */
function writtenPools(layered: Layered, problems: Problem[]): [name: string, settings: unknown][] {
  let size = 0;
  try {
    return [...layered.pools()].map(([name, layers]) => {
      const settings = merge(layers);
      size += sizeOf(settings);
      if (size > largestMiB * 2 ** 20) throw new SettingsError([tooLarge]);
      return [name, settings];
    });
  } catch (error) {
    if (!(error instanceof SettingsError)) throw error;
    problems.push(...error.problems);
    return [];
  }
}

/** A pool inherits faults with its settings. Each is reported once: for the fleet, or for the first pool that has it. */
function eachOnce(problems: Problem[], layered: Layered): Problem[] {
  const seen = new Set<string>();
  return problems.filter(({ path, message }) => {
    const identify = (at: PropertyKey[]): string => `${formatPath(at.map(String))}: ${message}`;
    const asWritten = identify(layered.writerOf(path)?.path ?? path);
    const isRepeat = seen.has(asWritten) || (path[0] === "pools" && seen.has(`fleet ${identify(path.slice(2))}`));
    seen.add(asWritten).add(`fleet ${identify(path)}`);
    return !isRepeat;
  });
}
