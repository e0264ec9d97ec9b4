import { setTimeout as sleep } from "node:timers/promises";

type Report = (message: string) => void;

export interface Patience {
  seconds: number;
  report: Report;
  /** Ends the wait, which then throws the signal's reason. A `look` that is under way is left to finish. */
  signal?: AbortSignal;
  /** Which failures of `look` are reported and tried again. By default, each ends the wait. */
  outlasts?: (error: unknown) => boolean;
  /** What to wait for between two looks, in place of a second. It must end when the signal fires. */
  pause?: () => Promise<unknown>;
  /** Reports only changes: for a log, or where the command repeats its last line by itself. */
  quiet?: boolean;
}

export class Timeout extends Error {}

/** For `outlasts`. */
export const anyFailure = (): boolean => true;

const pollSeconds = 1;
/** The client has tried again by then, and after a 401 each try runs the kubeconfig's exec plugin. */
const afterFailureSeconds = 5;
/** No command may be silent for 10 s, and a timer can be late. */
const heartbeatSeconds = 8;

/** Repeats `look` until it gives an object. A string means "not yet", and says what is awaited. */
export function until<T extends object>(patience: Patience, look: () => Promise<T | string>): Promise<T> {
  if (patience.quiet) return poll(patience, look);
  return withHeartbeat(patience.report, (report) => poll({ ...patience, report }, look));
}

async function poll<T extends object>(patience: Patience, look: () => Promise<T | string>): Promise<T> {
  const { seconds, report, signal, outlasts, pause } = patience;
  const deadline = Date.now() + seconds * 1000;
  const rest = (length: number): Promise<unknown> => sleep(length * 1000, undefined, { signal }).catch(() => undefined);
  let reported = "";
  for (;;) {
    signal?.throwIfAborted();
    let beforeNext = pause ?? (() => rest(pollSeconds));
    const found = await look().catch((error: unknown) => {
      if (!outlasts?.(error)) throw error;
      beforeNext = () => rest(afterFailureSeconds);
      return (error as Error).message;
    });
    if (typeof found !== "string") return found;
    if (Date.now() >= deadline) throw new Timeout(seconds > 0 ? `after ${seconds} s, ${found}` : found);
    if (found !== reported) report((reported = found));
    await beforeNext();
  }
}

/** Runs `work`, and repeats its last report whenever it has been silent for a while, even in a request that hangs. */
async function withHeartbeat<T>(report: Report, work: (report: Report) => Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  let hasEnded = false;
  const repeat = (message: string, since: number): void => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      report(`${message} (${Math.round((Date.now() - since) / 1000)} s so far)`);
      repeat(message, since);
    }, heartbeatSeconds * 1000);
  };
  repeat("waiting for an answer", Date.now());
  try {
    return await work((message) => {
      report(message);
      if (!hasEnded) repeat(message, Date.now());
    });
  } finally {
    hasEnded = true;
    clearTimeout(timer);
  }
}
