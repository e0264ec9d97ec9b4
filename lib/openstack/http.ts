import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { text } from "node:stream/consumers";

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export interface Answer {
  headers: http.IncomingHttpHeaders;
  body: unknown;
}

const deadlineSeconds = 120;

/** One call to an OpenStack API. `fetch` would do, if it could be given a CA. */
export async function ask(url: URL, options: https.RequestOptions, body?: object): Promise<Answer> {
  const headers = Object.assign({ accept: "application/json", "content-type": "application/json" }, options.headers);
  const signal = AbortSignal.timeout(deadlineSeconds * 1000);
  const sent = (url.protocol === "http:" ? http : https).request(url, { ...options, headers, signal, agent: false });
  const [response] = (await once(sent.end(JSON.stringify(body)), "response").catch((error: unknown) => {
    throw new Error(`${url.origin} cannot be reached: ${(error as Error).message}`);
  })) as [http.IncomingMessage];

  const { statusCode = 0, statusMessage = "" } = response;
  const answer = await text(response);
  if (statusCode < 300) return { headers: response.headers, body: answer ? JSON.parse(answer) : undefined };
  // Keystone repeats a request that it finds malformed, password and all.
  const mayQuote = !url.pathname.endsWith("/auth/tokens");
  const [, reason = statusMessage] = (mayQuote ? /"message": *"((?:[^"\\]|\\.)*)"/.exec(answer) : null) ?? [];
  throw new Refusal(statusCode, `${url.origin}${url.pathname} answers ${statusCode}: ${reason}`);
}
