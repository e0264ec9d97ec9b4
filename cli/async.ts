import { setTimeout as sleep } from "node:timers/promises";

export interface Patience {
  seconds: number;
  report: (message: string) => void;
  signal?: AbortSignal;
}

export class Timeout extends Error {}

const pollMilliseconds = 1000;

/** Repeats `look` while it says what it waits for. Unlike the rollout's `within`, it ends when `look` fails. */
export async function until<T extends object>(
  { seconds, report, signal }: Patience,
  look: () => Promise<T | string>,
): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  let reported = "";
  for (;;) {
    signal?.throwIfAborted();
    const found = await look();
    if (typeof found !== "string") return found;
    if (Date.now() >= deadline) throw new Timeout(seconds > 0 ? `after ${seconds} s, ${found}` : found);
    if (found !== reported) report(found);
    reported = found;
    await sleep(pollMilliseconds);
  }
}

/** Like `map`, with up to `limit` at work. A slow one holds up no other, and a failure waits for those at work. */
export async function mapAtOnce<T, R>(limit: number, items: T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const failures: unknown[] = [];
  const queue = items.entries();
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) {
      if (failures.length > 0) return;
      results[index] = await work(item);
    }
  };
  await Promise.all(Array.from({ length: limit }, () => worker().catch((error: unknown) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}
