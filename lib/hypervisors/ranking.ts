// Finds the best of many. A night ranks a thousand hosts for each of tens of thousands of guests, and nearly always
// takes the first. So once a host has no drawback, only those with more room are asked about.

export interface Ranking<T> {
  isAllowed: (one: T) => boolean;
  /** The gravest first. None is below 0. */
  drawbacks: (one: T) => number[];
  /** It decides among those with the same drawbacks, and is cheap to ask. */
  room: (one: T) => number;
  /** Has a drawback that is cheap to see. */
  isPlainlyWorse: (one: T) => boolean;
}

/** Those that are allowed, the best first. Equals keep their order. */
export function* ranked<T>(all: T[], { isAllowed, drawbacks, room, isPlainlyWorse }: Ranking<T>): Generator<T> {
  const entryOf = (one: T): Entry<T> => ({ one, drawbacks: drawbacks(one), room: room(one) });
  let best: Entry<T> | undefined;
  let roomToBeat: number | undefined;
  for (const one of all) {
    if (roomToBeat !== undefined && (room(one) <= roomToBeat || isPlainlyWorse(one))) continue;
    if (!isAllowed(one)) continue;
    const entry = entryOf(one);
    if (!best || compare(entry, best) < 0) best = entry;
    if (!entry.drawbacks.some(Boolean)) roomToBeat = entry.room;
  }
  if (!best) return;
  const { one: first } = best;
  yield first;

  const rest = all.filter((one) => one !== first && isAllowed(one)).map(entryOf);
  for (const { one } of rest.sort(compare)) yield one;
}

interface Entry<T> {
  one: T;
  drawbacks: number[];
  room: number;
}

function compare<T>(a: Entry<T>, b: Entry<T>): number {
  return a.drawbacks.map((own, index) => own - (b.drawbacks[index] ?? 0)).find(Boolean) ?? b.room - a.room;
}
