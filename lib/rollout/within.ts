import { setTimeout as sleep } from "node:timers/promises";

/** Repeats `attempt` while it gives a complaint or fails, and throws the last of those at the deadline. */
export async function within<T extends object>(
  seconds: number,
  report: (complaint: string) => void,
  attempt: () => Promise<T | string>,
): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  let reported = "";
  for (;;) {
    // An API server may be away for a moment in a rollout that takes hours.
    const outcome = await attempt().catch((error: unknown) => (error as Error).message);
    if (typeof outcome !== "string") return outcome;
    if (Date.now() >= deadline) throw new Error(`after ${seconds} s, ${outcome}`);
    if (outcome !== reported) report((reported = outcome));
    await sleep(500);
  }
}
