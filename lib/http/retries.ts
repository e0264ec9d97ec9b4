// When a request is tried again, and for how long.
import { setTimeout as sleep } from "node:timers/promises";
import { mayHaveActed, Refusal, Unreachable } from "./refusal";

export interface Patience {
  /** For all attempts together. */
  seconds?: number;
  /** Ends the request and any pause, with its reason. */
  signal?: AbortSignal;
  /** Gets a line for each retry, and for as long as an answer is overdue. */
  report?: (line: string) => void;
}

/** For a question that the work can do without. */
export const briefly: Patience = { seconds: 10 };

export interface Terms extends Patience {
  /** Names the request in messages. */
  url: URL;
  /** Whether it does no harm if the server acts on it twice. */
  isRepeatable: boolean;
  /** Nothing has answered yet, so a fault in connecting most likely means a wrong address. */
  isFirstContact?: boolean;
  /** Runs just before each attempt, and fails if the request is no longer wanted. */
  check?: () => Promise<void>;
}

/** The signal ends its connection. It calls `begun` if its answer has begun, and may take all the time that is left. */
type Attempt<T> = (signal: AbortSignal, begun: () => void) => Promise<T>;

const usualSeconds = 120;
const longestPauseSeconds = 5;
const overdueSeconds = 8;
/** The first attempts' limits. The second outlasts the 60 s for which nova waits for a cell. */
const hungSeconds = [20, 70];
/** How long the pauses may be in all. A restart ends by itself, while a 500 is as likely a bug. */
const retrySeconds = { restart: 60, error: 15, firstContact: 5 };
const passingCodes = /^E(CONN(REFUSED|RESET|ABORTED)|PIPE|TIMEDOUT|(HOST|NET)UNREACH|AI_AGAIN|NOTFOUND)$/;

export async function withRetries<T>(terms: Terms, attempt: Attempt<T>): Promise<T> {
  const { seconds = usualSeconds, signal, report, isRepeatable, check } = terms;
  let [spent, paused, hangs] = [0, 0, 0];
  for (let usual = 0.25; ; usual = Math.min(2 * usual, longestPauseSeconds)) {
    signal?.throwIfAborted();
    await check?.();
    const [start, left] = [Date.now(), seconds - spent];
    const limit = (isRepeatable ? hungSeconds[hangs] : undefined) ?? left;
    try {
      return await watched(terms, { limit, left }, attempt);
    } catch (failure) {
      signal?.throwIfAborted();
      if (failure instanceof Hung) hangs++;
      const pause = Math.max(usual, (failure instanceof Refusal ? failure.details.retryAfterSeconds : 0) ?? 0);
      paused += pause;
      spent += pause + (Date.now() - start) / 1000;
      if (paused > retrySecondsAfter(failure, terms) || spent >= seconds) throw failure;
      report?.(`${(failure as Error).message}; trying again in ${Number(pause.toFixed(2))} s`);
      // Through a signal of its own, since Node warns of a leak when many listen to one.
      const ended = AbortSignal.any(signal ? [signal] : []);
      await sleep(pause * 1000, undefined, { signal: ended }).catch(() => undefined);
    }
  }
}

function retrySecondsAfter(failure: unknown, { isRepeatable, isFirstContact }: Terms): number {
  if (!isRepeatable && mayHaveActed(failure)) return 0;
  if (failure instanceof Refusal) {
    if (failure.status === 500) return retrySeconds.error;
    return [429, 502, 503, 504].includes(failure.status) ? retrySeconds.restart : 0;
  }
  if (!(failure instanceof Unreachable && passingCodes.test(failure.code))) return 0;
  return isFirstContact ? retrySeconds.firstContact : retrySeconds.restart;
}

class Hung extends Unreachable {
  constructor(url: URL, seconds: number) {
    super(`${nameOf(url)} gives no answer in ${Math.ceil(seconds)} s`, { code: "ETIMEDOUT", wasSent: true });
  }
}

/** One attempt, which no connection outlives. */
async function watched<T>(
  { url, signal: cancelled, report }: Terms,
  { limit, left }: { limit: number; left: number },
  attempt: Attempt<T>,
): Promise<T> {
  const hung = new AbortController();
  const signal = AbortSignal.any([hung.signal, ...(cancelled ? [cancelled] : [])]);
  signal.throwIfAborted();
  const after = (seconds: number): NodeJS.Timeout =>
    setTimeout(() => hung.abort(new Hung(url, seconds)), seconds * 1000);
  const [deadline, silence] = [after(left), after(limit)];
  let waited = 0;
  const overdue = setInterval(
    () => report?.(`${nameOf(url)} has not answered in ${(waited += overdueSeconds)} s; still waiting`),
    overdueSeconds * 1000,
  );
  let end = (): void => undefined;
  const ended = new Promise<never>((_, reject) => (end = () => reject(signal.reason as Error)));
  signal.addEventListener("abort", end);
  try {
    return await Promise.race([ended, attempt(signal, () => clearTimeout(silence))]);
  } finally {
    signal.removeEventListener("abort", end);
    clearTimeout(deadline);
    clearTimeout(silence);
    clearInterval(overdue);
  }
}

/** Without the query, which may be a whole script, and without a user's name and password. */
export function nameOf({ origin, pathname }: URL): string {
  return origin + pathname;
}
