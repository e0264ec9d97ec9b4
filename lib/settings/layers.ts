// The one rule by which settings combine: included files, a stack's own, base pools and pools alike.
import { isOutput } from "./late";
import type { Place } from "./problems";

/** Settings, or a part of them, as one source wrote them. */
export interface Layer {
  value: unknown;
  /** Where `value` stands in its source. */
  path: PropertyKey[];
  /** Absent for a program's arguments. */
  placeOf?: (path: PropertyKey[]) => Place | undefined;
}

export type Entries = Record<string, unknown>;

/** An Output is no map, and so is never looked into. */
export function isMap(value: unknown): value is Entries {
  if (typeof value !== "object" || value === null || isOutput(value)) return false;
  return Object.getPrototypeOf(value) === Object.prototype;
}

/**
 * Lays each layer over those before it. Maps merge, lists and single values replace, and null takes a value away.
 * A map that loses its last value that way goes too, as if it had never been written.
 * A null with nothing under it stays, for the schema to refuse: it is a misspelt key, or a value that was forgotten.
 */
export function merge(layers: Layer[]): unknown {
  const top = layers.at(-1)?.value;
  if (!isMap(top)) return top;
  const kept = [...childrenOf(layers)].filter(([, child]) => !isTakenAway(child));
  return Object.fromEntries(kept.map(([key, child]) => [key, merge(child)]));
}

function isTakenAway(layers: Layer[]): boolean {
  if (!isMap(layers.at(-1)?.value)) return isNulled(layers);
  const children = [...childrenOf(layers).values()];
  return children.length > 0 && children.every(isTakenAway);
}

export function isNulled(layers: Layer[]): boolean {
  return layers.at(-1)?.value === null && layers.some(({ value }) => value !== null);
}

/** The layers that nothing above them has replaced. */
export function inForce(layers: Layer[]): Layer[] {
  const replacing = layers.findLastIndex(({ value }) => !isMap(value));
  return layers.slice(Math.min(replacing + 1, layers.length - 1));
}

/** For each key of a map, or each index of a list, the layers that set it. */
export function childrenOf(layers: Layer[]): Map<string, Layer[]> {
  const children = new Map<string, Layer[]>();
  for (const { value: parent, path, placeOf } of inForce(layers)) {
    for (const [key, value] of isMap(parent) || Array.isArray(parent) ? Object.entries<unknown>(parent) : []) {
      if (value === undefined) continue;
      if (!children.has(key)) children.set(key, []);
      children.get(key)?.push({ value, path: [...path, key], placeOf });
    }
  }
  return children;
}

/** The layers that set a path. The last of them gives its value. */
export function layersAt(layers: Layer[], path: PropertyKey[]): Layer[] {
  return path.reduce((parents, key) => inForce(parents).flatMap((parent) => childOf(parent, String(key))), layers);
}

/** It passes over the siblings, since each of a large map's problems is looked up. */
function childOf({ value: parent, path, placeOf }: Layer, key: string): Layer[] {
  const isThere = (isMap(parent) || Array.isArray(parent)) && Object.prototype.propertyIsEnumerable.call(parent, key);
  const value = isThere ? (parent as Entries)[key] : undefined;
  return value === undefined ? [] : [{ value, path: [...path, key], placeOf }];
}

/** Each value that is no map, or is an empty one, with its path. */
export function leavesOf(value: unknown, path: string[] = []): [path: string[], value: unknown][] {
  const entries = isMap(value) ? Object.entries(value) : [];
  return entries.length > 0 ? entries.flatMap(([key, child]) => leavesOf(child, [...path, key])) : [[path, value]];
}

/** About the length of settings as JSON. An Output counts as nothing. */
export function sizeOf(value: unknown): number {
  if (!isMap(value) && !Array.isArray(value)) return typeof value === "string" ? value.length + 2 : 4;
  return Object.entries<unknown>(value).reduce((sum, [key, child]) => sum + key.length + 4 + sizeOf(child), 2);
}

/**
 * All that `top` builds on, and then `top`: each after its own bases, and only once, so that a base which two others
 * share does not undo the first of them. `circle` gets the chain that leads back to its start, and must throw.
 */
export function lineageOf<T>(top: T, basesOf: (one: T) => T[], circle: (chain: T[]) => never): T[] {
  const [done, open] = [new Set<T>(), new Set<T>()];
  const visit = (one: T): void => {
    if (done.has(one)) return;
    if (open.has(one)) circle([...[...open].slice([...open].indexOf(one)), one]);
    open.add(one);
    basesOf(one).forEach(visit);
    open.delete(one);
    done.add(one);
  };
  visit(top);
  return [...done];
}
