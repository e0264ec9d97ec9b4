import { setTimeout as sleep } from "node:timers/promises";

type Falsy = false | 0 | "" | null | undefined;

let stretch = 1;

/** Multiplies every wait's limit and longest pause from now on, for a node that is emulated. */
export function stretchWaits(factor: number): void {
  stretch = factor;
}

/** Polls until `condition` gives a truthy value, and returns it. A throw means "not yet", and is shown on timeout. */
export async function waitFor<T>(
  what: string,
  condition: () => T | Promise<T>,
  seconds = 60,
  firstPauseSeconds = 0.05,
): Promise<Exclude<T, Falsy>> {
  const deadline = performance.now() + seconds * stretch * 1000;
  for (let pause = firstPauseSeconds * 1000; ; pause = Math.min(pause * 2, stretch * 1000)) {
    let failure = "";
    try {
      const value = await condition();
      if (value) return value as Exclude<T, Falsy>;
    } catch (error) {
      failure = `\nThe last attempt failed: ${String(error)}`;
    }
    if (performance.now() > deadline) throw new Error(`Waited ${seconds * stretch} s for ${what}.${failure}`);
    await sleep(pause);
  }
}
