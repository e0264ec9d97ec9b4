import { setTimeout as sleep } from "node:timers/promises";

type Falsy = false | 0 | "" | null | undefined;

/** Polls until `condition` gives a truthy value, and returns it. A throw means "not yet", and is shown on timeout. */
export async function waitFor<T>(
  what: string,
  condition: () => T | Promise<T>,
  seconds = 60,
): Promise<Exclude<T, Falsy>> {
  const deadline = performance.now() + seconds * 1000;
  for (let pause = 50; ; pause = Math.min(pause * 2, 1000)) {
    let failure = "";
    try {
      const value = await condition();
      if (value) return value as Exclude<T, Falsy>;
    } catch (error) {
      failure = `\nThe last attempt failed: ${String(error)}`;
    }
    if (performance.now() > deadline) throw new Error(`Waited ${seconds} s for ${what}.${failure}`);
    await sleep(pause);
  }
}
