export type Group<T> = [T, ...T[]];

/** The items that share a key. Node 20 has no `Map.groupBy`. */
export function groups<T>(items: T[], keyOf: (item: T) => string): Group<T>[] {
  const found = new Map<string, Group<T>>();
  for (const item of items) {
    const group = found.get(keyOf(item));
    if (group) group.push(item);
    else found.set(keyOf(item), [item]);
  }
  return [...found.values()];
}
