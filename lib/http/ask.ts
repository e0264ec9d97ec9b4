// One call to a JSON API: its attempts, its redirects, and what its answer means.
import { type IncomingHttpHeaders, type OutgoingHttpHeaders, STATUS_CODES } from "node:http";
import { z } from "zod";
import { Refusal } from "./refusal";
import { nameOf, type Terms, withRetries } from "./retries";
import type { Incoming, Method, Outgoing, Transport } from "./transport";

export interface Question extends Terms {
  method: Method;
  headers: OutgoingHttpHeaders;
  body?: object;
  /** The form of the service's own errors, which gives their reason. */
  errors: z.ZodType<string | undefined>;
  /** The server's words may hold a secret, so no message repeats them. */
  isSecret?: boolean;
  /** One more that is no refusal. */
  alsoStatus?: number;
}

export interface Answer {
  headers: IncomingHttpHeaders;
  /** Only if it is JSON. */
  body: unknown;
}

const mostRedirects = 5;
const json = "application/json";

/** Keystone's form, which its middleware uses in front of any service. */
const commonError = z
  .object({ error: z.object({ code: z.number(), message: z.string().optional() }) })
  .transform(({ error }) => error.message);

export function ask(transport: Transport, question: Question): Promise<Answer> {
  const { method, body, isRepeatable } = question;
  const headers = { accept: json, ...(body && { "content-type": json }), ...question.headers };
  return withRetries(question, async (signal) => {
    const { url, answer } = await followed(transport, {
      url: question.url,
      method,
      headers,
      body,
      signal,
      isRepeatable,
    });
    if (answer.status >= 300 && answer.status !== question.alsoStatus) throw refusalIn(answer, { ...question, url });
    const value = jsonIn(answer.text);
    if (value === undefined && answer.status === 200 && String(headers.accept).startsWith(json)) {
      throw new Error(`${nameOf(url)} does not answer in JSON; check the address, and any gateway on the way`);
    }
    return { headers: answer.headers, body: value };
  });
}

async function followed(transport: Transport, request: Outgoing): Promise<{ url: URL; answer: Incoming }> {
  for (let [url, redirects] = [request.url, 0]; ; redirects++) {
    const answer = await transport({ ...request, url });
    const { location = "" } = answer.headers;
    // After a 303 the server has acted.
    const moves = [301, 302, 307, 308, ...(request.method === "GET" ? [303] : [])];
    if (!moves.includes(answer.status) || !location || !URL.canParse(location, url.href)) return { url, answer };
    const next = new URL(location, url);
    const isUpgrade = url.protocol === "http:" && next.protocol === "https:" && next.hostname === url.hostname;
    if (next.origin !== url.origin && !isUpgrade) {
      const fault = `${nameOf(url)} redirects to ${nameOf(next)}, and credentials go to no other origin`;
      throw new Refusal(answer.status, `${fault}; if that address is right, configure it in place of the first`);
    }
    if (redirects === mostRedirects) throw new Refusal(answer.status, `${nameOf(request.url)} redirects without end`);
    url = next;
  }
}

export function refusalIn(
  { status, headers, text }: Incoming,
  { url, errors, isSecret }: Pick<Question, "url" | "errors" | "isSecret">,
): Refusal {
  const body = jsonIn(text);
  const own = errors.or(commonError).safeParse(body);
  const said = own.data ?? z.object({ message: z.string() }).safeParse(body).data?.message;
  const reason = (isSecret ? undefined : said?.replace(/\s+/g, " ").trim()) ?? STATUS_CODES[status] ?? "no reason";
  const doubt = status === 404 && !own.success ? " (not in the service's own form: a gateway, or a wrong address)" : "";
  return new Refusal(status, `${nameOf(url)} answers ${status}: ${reason}${doubt}`, {
    retryAfterSeconds: secondsIn(headers["retry-after"]),
    isForeign: !own.success,
    // Envoy answers 503, not 502, when the service hangs up on a request that it has got.
    ...(/reset reason: (connection termination|remote reset)/.test(text) && { mayHaveActed: true }),
  });
}

/** Retry-After is a number of seconds or a date. */
function secondsIn(retryAfter = ""): number | undefined {
  const seconds = /^\d+$/.test(retryAfter) ? Number(retryAfter) : (Date.parse(retryAfter) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : seconds;
}

/** The parser's error would quote the text, which may be a secret. */
function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
