import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "./kubeconfig";
import { Refusal } from "./refusal";

export interface Patience {
  /** For all attempts together. */
  seconds: number;
  signal?: AbortSignal;
}

const passingStatuses = [429, 500, 502, 503, 504];
const passingCodes = ["ECONNRESET", "EPIPE", "ETIMEDOUT", "EAI_AGAIN"];

/** The pauses after a fault that may pass, where the server does not say how long to wait. */
const pauseSeconds = [0.25, 0.5, 1, 2];

/** Repeats an attempt after a passing fault. Its signal fires at the deadline, so that no connection outlives that. */
export async function withRetries<T>(
  { seconds, signal: cancelled }: Patience,
  attempt: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const deadline = AbortSignal.timeout(seconds * 1000);
  const signal = cancelled ? AbortSignal.any([deadline, cancelled]) : deadline;
  for (let failures = 0; ; failures++) {
    try {
      return await attempt(signal);
    } catch (error) {
      // A host with several addresses fails with an error for each, and no message of its own.
      const failure: unknown = error instanceof AggregateError ? error.errors[0] : error;
      cancelled?.throwIfAborted();
      if (deadline.aborted) throw new Error(`no answer in ${seconds} s`, { cause: error });
      const pause = pauseAfter(failure, failures);
      if (pause === undefined) throw failure;
      // Even a pause that outlasts the deadline is begun, or the caller's own next try would come at once.
      await sleep(Math.min(pause, seconds + 1) * 1000, undefined, { signal }).catch(() => {
        cancelled?.throwIfAborted();
        throw failure;
      });
    }
  }
}

function pauseAfter(failure: unknown, earlierFailures: number): number | undefined {
  const usual = pauseSeconds[earlierFailures];
  if (!(failure instanceof Refusal)) return passingCodes.includes(codeOf(failure)) ? usual : undefined;
  if (!passingStatuses.includes(failure.status)) return undefined;
  return failure.retryAfterSeconds === undefined ? usual : Math.max(failure.retryAfterSeconds, usual ?? 1);
}
