// Which layers make the fleet's settings and which make a pool's, and so where any setting was written.
import { z } from "zod";
import { didYouMean } from "../suggest";
import { childrenOf, type Entries, inForce, isMap, isNulled, type Layer, layersAt, lineageOf, merge } from "./layers";
import { defaultPool, inheritance, partsPerPool, poolMap, sectionsPerPool } from "./pools";
import { parseOrThrow, type Place, type Problem, report, SettingsError } from "./problems";
import { sortedEntries } from "./text";

const relations = z.object({ pools: poolMap(z.object(inheritance)) }).superRefine(({ pools }, context) => {
  for (const [name, pool] of Object.entries(pools)) report(context, unknownBases(name, pool.extends ?? [], pools));
});

/** Settings before they are checked, from the lowest layer to the highest. */
export class Layered {
  private resolved?: Map<string, Layer[]>;

  constructor(readonly layers: Layer[]) {}

  /** A program's arguments are one layer. */
  static of(input: unknown): Layered {
    return input instanceof Layered ? input : new Layered([{ value: input, path: [] }]);
  }

  /** All settings but `pools`. */
  fleet(): unknown {
    return merge(this.layers.map((layer) => keeping(layer, (key) => key !== "pools")));
  }

  /**
   * The layers of each pool that is not abstract: the fleet's, its bases' and its own.
   * By name, because the engine hands a map over in that order.
   */
  pools(): Map<string, Layer[]> {
    return (this.resolved ??= poolLayers(this.layers));
  }

  /** All settings, unchecked, and each pool with all that it inherits. */
  merged(): Entries {
    const pools = [...this.pools()].map(([name, layers]) => [name, merge(layers)] as const);
    return { ...(this.fleet() as Entries), pools: Object.fromEntries(pools) };
  }

  /** The layer that gives a setting, such as `pools.gpu.nova.vtpm`, its value. None, for a default. */
  writerOf(path: PropertyKey[]): Layer | undefined {
    const [first, name, ...rest] = path;
    const pool = first === "pools" ? this.resolved?.get(String(name)) : undefined;
    return (pool ? layersAt(pool, rest) : layersAt(this.layers, path)).at(-1);
  }

  /** Where a setting was written or, if it is missing, where it belongs. */
  placeOf(path: PropertyKey[]): Place | undefined {
    if (path.length === 0) return undefined;
    const writer = this.writerOf(path);
    return writer ? writer.placeOf?.(writer.path) : this.placeOf(path.slice(0, -1));
  }

  /** Runs `work`. If that finds problems in the settings, each of them names its file and line. */
  locating<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw error instanceof SettingsError ? this.located(error) : error;
    }
  }

  located({ problems, isPartial }: SettingsError): SettingsError {
    const withPlace = (problem: Problem): Problem => ({
      ...problem,
      place: problem.place ?? this.placeOf(problem.path),
    });
    return new SettingsError(problems.map(withPlace), isPartial);
  }
}

function poolLayers(layers: Layer[]): Map<string, Layer[]> {
  const { pools } = parseOrThrow(relations, { pools: declared(layersAt(layers, ["pools"])) });
  const written = [...childrenOf(layersAt(layers, ["pools"]))];
  const isSetting = (key: string): boolean => !Object.hasOwn(inheritance, key);
  const own = new Map(written.map(([name, all]) => [name, inForce(all).map((layer) => keeping(layer, isSetting))]));
  const fleet = inheritedFrom(layers);
  const resolved = new Map<string, Layer[]>();
  for (const [name, { abstract }] of sortedEntries(pools)) {
    const lineage = lineageOf(name, (one) => pools[one]?.extends ?? [], refuseCircle);
    if (!abstract) resolved.set(name, [...fleet, ...lineage.flatMap((one) => own.get(one) ?? [])]);
  }
  return resolved;
}

/** The map of pools. Unlike any other entry, a pool stays though all of its own settings are taken away. */
function declared(pools: Layer[]): unknown {
  if (!isMap(pools.at(-1)?.value)) return isNulled(pools) ? {} : merge(pools);
  const kept = [...childrenOf(pools)].filter(([, pool]) => !isNulled(pool));
  return Object.fromEntries(kept.map(([name, pool]) => [name, merge(pool)]));
}

/** As much of the fleet's layers as a pool may set. */
function inheritedFrom(layers: Layer[]): Layer[] {
  const narrowed = ({ value, ...layer }: Layer): Layer => {
    const whole = pick(value, (key) => sectionsPerPool.some((section) => section === key)) as Entries;
    const parts = Object.entries(partsPerPool).map(([section, { shape }]) => [
      section,
      pick((value as Entries)[section], (key) => Object.hasOwn(shape, key)),
    ]);
    return { ...layer, value: { ...whole, ...(Object.fromEntries(parts) as Entries) } };
  };
  // A pool's `tolerations` stand for the fleet's `nodes.tolerations`.
  const nodes = inForce(layersAt(layers, ["nodes"])).filter(({ value }) => isMap(value));
  return [...layers.map(narrowed), ...nodes.map((layer) => keeping(layer, (key) => key === "tolerations"))];
}

function keeping(layer: Layer, isKept: (key: string) => boolean): Layer {
  return { ...layer, value: pick(layer.value, isKept) };
}

function pick(value: unknown, isKept: (key: string) => boolean): unknown {
  return isMap(value) ? Object.fromEntries(Object.entries(value).filter(([key]) => isKept(key))) : value;
}

function unknownBases(name: string, bases: string[], pools: object): Problem[] {
  return bases.flatMap((base, index) => {
    if (Object.hasOwn(pools, base)) return [];
    const guess = didYouMean(
      base,
      Object.keys(pools).filter((other) => other !== name),
    );
    const message =
      base === defaultPool
        ? "names the top-level settings, which every pool inherits already; remove it"
        : `names no pool; ${guess ? `did you mean "${guess}"?` : "add it to pools, or remove it here"}`;
    return { path: ["pools", name, "extends", index], message };
  });
}

function refuseCircle(chain: string[]): never {
  const message = `leads in a circle (${chain.join(" extends ")}); remove one of them`;
  throw new SettingsError([{ path: ["pools", chain[0] ?? "", "extends"], message }]);
}
