// A clock that jumps to the next timer. node:test's mock keeps the abort listener of each finished sleep, and a night
// has millions.
import assert from "node:assert";
import promises from "node:timers/promises";

/** Timers are rounded up to this, so that many fire together. */
const grainMilliseconds = 50;
const start = Date.UTC(2030, 0, 1, 20);
const longestHours = 2000;

interface Timer {
  fire?: () => void;
  ref: () => Timer;
  unref: () => Timer;
}

function itself(this: Timer): Timer {
  return this;
}

/** Runs `work` with Date and the timers replaced. Timers that it leaves never fire. */
export async function onSimulatedClock<T>(work: () => Promise<T>): Promise<T> {
  const due = new Map<number, Timer[]>();
  let tick = 0;
  const now = (): number => start + tick * grainMilliseconds;
  const after = (fire: () => void, milliseconds = 0): Timer => {
    const at = tick + Math.max(1, Math.ceil(milliseconds / grainMilliseconds));
    const timer = { fire, ref: itself, unref: itself };
    if (!due.get(at)?.push(timer)) due.set(at, [timer]);
    return timer;
  };
  const clear = (timer?: Timer): void => {
    if (timer) timer.fire = undefined;
  };
  const every = (fire: () => void, milliseconds: number): Timer => {
    const handle = { fire, ref: itself, unref: itself } as Timer;
    const again = (): void => {
      if (handle.fire) after(again, milliseconds);
      handle.fire?.();
    };
    after(again, milliseconds);
    return handle;
  };
  const sleep = (milliseconds: number, value?: unknown, { signal }: { signal?: AbortSignal } = {}): Promise<unknown> =>
    new Promise((resolve, reject) => {
      const abort = (): void => reject(new Error("The operation was aborted", { cause: signal?.reason }));
      if (signal?.aborted) abort();
      signal?.addEventListener("abort", abort);
      after(() => {
        signal?.removeEventListener("abort", abort);
        resolve(value);
      }, milliseconds);
    });
  class SimulatedDate extends Date {
    constructor(...given: unknown[]) {
      super(...((given.length > 0 ? given : [now()]) as [number]));
    }
    static override now = now;
  }

  const real = { Date, setTimeout, clearTimeout, setInterval, clearInterval };
  const realSleep = promises.setTimeout;
  const timers = { setTimeout: after, clearTimeout: clear, setInterval: every, clearInterval: clear };
  Object.assign(globalThis, { Date: SimulatedDate, ...timers });
  Object.assign(promises, { setTimeout: sleep });
  try {
    const [outcome, state] = [work(), { hasEnded: false }];
    void Promise.allSettled([outcome]).then(() => (state.hasEnded = true));
    for (;;) {
      await promises.setImmediate();
      if (state.hasEnded) return await outcome;
      if (due.size === 0) continue;
      while (!due.has(++tick));
      assert(now() - start < longestHours * 3_600_000, `the work has not ended in ${longestHours} hours`);
      for (const { fire } of due.get(tick) ?? []) fire?.();
      due.delete(tick);
    }
  } finally {
    Object.assign(globalThis, real);
    Object.assign(promises, { setTimeout: realSleep });
  }
}

export const pass = (seconds: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
