import { setTimeout as sleep } from "node:timers/promises";

export interface Pace {
  /** Ends the wait, with the last complaint. */
  signal?: AbortSignal;
  /** What to wait for before the next attempt. */
  pause?: () => Promise<unknown>;
}

const pollMilliseconds = 1000;
/** The client has tried again by then, and after a 401 each try runs the kubeconfig's exec plugin. */
const afterFailureMilliseconds = 5000;

/** Repeats `attempt` while it gives a complaint or fails, and throws the last of those at the deadline. */
export async function within<T extends object>(
  seconds: number,
  report: (complaint: string) => void,
  attempt: () => Promise<T | string>,
  { signal, pause }: Pace = {},
): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  const rest = (milliseconds: number): Promise<unknown> => sleep(milliseconds, undefined, { signal }).catch(() => 0);
  let reported = "";
  while (!signal?.aborted) {
    let wait = pause ?? (() => rest(pollMilliseconds));
    // An API server may be away for a moment in a rollout that takes hours.
    const outcome = await attempt().catch((error: unknown) => {
      wait = () => rest(afterFailureMilliseconds);
      return (error as Error).message;
    });
    if (typeof outcome !== "string") return outcome;
    if (Date.now() >= deadline) throw new Error(`after ${seconds} s, ${outcome}`);
    if (outcome !== reported) report((reported = outcome));
    await wait();
  }
  throw new Error(reported || "it was interrupted");
}
