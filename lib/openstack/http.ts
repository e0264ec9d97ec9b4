import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly retryAfterSeconds = 0,
  ) {
    super(message);
  }
}

export function unlessGone(error: unknown): undefined {
  if (error instanceof Refusal && error.status === 404) return undefined;
  throw error;
}

export interface Question {
  body?: object;
  /** Runs just before each attempt, and fails if the request is no longer wanted. */
  check?: () => Promise<void>;
}

export interface Answer {
  headers: http.IncomingHttpHeaders;
  /** Only if it is JSON. */
  body: unknown;
}

/** For one attempt, and for the pauses between all of them. */
const patienceSeconds = 120;
const longestPauseSeconds = 15;

/** One call to an OpenStack API, repeated while the service is overloaded or restarting. */
export async function ask(url: URL, options: https.RequestOptions, { body, check }: Question): Promise<Answer> {
  const deadline = Date.now() + patienceSeconds * 1000;
  for (let usual = 0.25; ; usual = Math.min(2 * usual, longestPauseSeconds)) {
    await check?.();
    try {
      return await attempt(url, options, body);
    } catch (error) {
      const pause = 1000 * Math.max(usual, error instanceof Refusal ? error.retryAfterSeconds : 0);
      if (!mayRepeat(error as Error, options.method) || Date.now() + pause > deadline) throw error;
      await sleep(pause);
    }
  }
}

/** After a broken connection or a gateway's error the service may have acted, which only a POST would do twice. */
function mayRepeat(error: Error, method?: string): boolean {
  if (error instanceof Refusal) return [429, 503, ...(method === "POST" ? [] : [502, 504])].includes(error.status);
  return method !== "POST" && (error.cause as NodeJS.ErrnoException | undefined)?.code === "ECONNRESET";
}

/** `fetch` would do, if it could be given a CA. */
async function attempt(url: URL, options: https.RequestOptions, body?: object): Promise<Answer> {
  const headers = Object.assign({ accept: "application/json", "content-type": "application/json" }, options.headers);
  const signal = AbortSignal.timeout(patienceSeconds * 1000);
  const unreachable = (cause: unknown): never => {
    const { message, code } = cause as NodeJS.ErrnoException;
    throw new Error(`${url.origin} cannot be reached: ${message || String(code)}`, { cause });
  };
  const sent = (url.protocol === "http:" ? http : https).request(url, { ...options, headers, signal, agent: false });
  // A failure after the headers is reported by the response too.
  sent.on("error", () => undefined).end(JSON.stringify(body));
  const [response] = (await once(sent, "response").catch(unreachable)) as [http.IncomingMessage];
  const answer = await text(response).catch(unreachable);

  const { statusCode = 0, statusMessage = "" } = response;
  if (statusCode < 300) return { headers: response.headers, body: jsonIn(answer) };
  // Keystone repeats a request that it finds malformed, password and all.
  const mayQuote = !url.pathname.endsWith("/auth/tokens");
  const said = mayQuote ? jsonIn(/"(?:message|detail)": *("(?:[^"\\]|\\.)*")/.exec(answer)?.[1]) : undefined;
  const reason = typeof said === "string" ? said.replace(/\s+/g, " ") : statusMessage;
  const message = `${url.origin}${url.pathname} answers ${statusCode}: ${reason}`;
  throw new Refusal(statusCode, message, Number(response.headers["retry-after"]) || 0);
}

/** The parser's error would quote the text, which may be a secret of Barbican's. */
function jsonIn(answer = ""): unknown {
  try {
    return JSON.parse(answer);
  } catch {
    return undefined;
  }
}
