// One attempt at a request or at a command in a pod, with no retry.
import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import type { V1Status } from "@kubernetes/client-node";
import { WebSocket } from "ws";
import { Refusal } from "./refusal";

const channels = { stdout: 1, status: 3 };

export async function exchange(url: URL, options: https.RequestOptions, body?: object): Promise<unknown> {
  const answer = await jsonIn(await responseTo(url, options, body));
  if (answer === undefined) throw new Error(`${url.origin} does not answer in JSON, as an API server would`);
  return withDates(answer);
}

/** Hands over each line of JSON as it arrives, until the server ends its answer. */
export async function stream(url: URL, options: https.RequestOptions, take: (value: unknown) => void): Promise<void> {
  let unfinished = "";
  for await (const text of (await responseTo(url, options)).setEncoding("utf8") as AsyncIterable<string>) {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) take(withDates(JSON.parse(line)));
  }
}

async function responseTo(url: URL, options: https.RequestOptions, body?: object): Promise<http.IncomingMessage> {
  const request = (url.protocol === "http:" ? http : https).request(url, options);
  // A failure after the headers is reported by the response too.
  request.on("error", () => undefined);
  // Node announces no body for a DELETE by itself.
  if (body) request.setHeader("content-length", Buffer.byteLength(JSON.stringify(body)));
  request.end(JSON.stringify(body));
  const [response] = (await once(request, "response", { signal: options.signal })) as [http.IncomingMessage];
  if ((response.statusCode ?? 0) >= 300) throw await refusalIn(url, response);
  return response;
}

/** What a command prints, over Kubernetes' WebSocket protocol: each message starts with its channel's number. */
export async function execute(url: URL, options: https.RequestOptions): Promise<string> {
  const socket = new WebSocket(url, ["v5.channel.k8s.io", "v4.channel.k8s.io"], options);
  const messages: Buffer[] = [];
  socket.on("message", (message: Buffer) => messages.push(message));
  const refused = new Promise<never>((_, reject) => {
    socket.on("error", reject);
    socket.on("unexpected-response", (_request, response) => void refusalIn(url, response).then(reject, reject));
  });
  await Promise.race([once(socket, "close", { signal: options.signal }), refused]).finally(() => socket.terminate());

  const textOn = (channel: number): string =>
    String(Buffer.concat(messages.filter(([first]) => first === channel).map((message) => message.subarray(1))));
  if (!textOn(channels.status)) throw Object.assign(new Error("it hung up"), { code: "ECONNRESET" });
  const { status, message } = JSON.parse(textOn(channels.status)) as V1Status;
  if (status !== "Success") throw new Error(message);
  return textOn(channels.stdout);
}

async function refusalIn({ origin }: URL, response: http.IncomingMessage): Promise<Refusal> {
  const { statusCode = 0, statusMessage = "", headers } = response;
  const said = ((await jsonIn(response)) as V1Status | null | undefined)?.message;
  const reason = statusCode === 401 ? "it does not accept the kubeconfig's credentials" : said;
  const refusal = new Refusal(statusCode, `${origin} answers ${statusCode}: ${reason ?? statusMessage}`);
  refusal.retryAfterSeconds = secondsIn(headers["retry-after"]);
  return refusal;
}

/** Retry-After is a number of seconds or a date. */
function secondsIn(retryAfter = ""): number | undefined {
  const seconds = /^\d+$/.test(retryAfter) ? Number(retryAfter) : (Date.parse(retryAfter) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : seconds;
}

async function jsonIn(response: http.IncomingMessage): Promise<unknown> {
  const bytes = await buffer(response);
  try {
    return JSON.parse(String(response.headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes));
  } catch {
    return undefined;
  }
}

const timeField = /^time(Added)?$|(Time|Timestamp|edAt)$/;

/** Their keys are the user's own, and their values always text. */
const freeMaps = new Set(["labels", "annotations", "data", "fieldsV1", "volumeAttributes"]);

/** Turns times into the Dates that @kubernetes/client-node's types promise, in place. */
function withDates(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const fields = value as Record<string, unknown>;
  for (const [key, field] of Object.entries(fields)) {
    if (typeof field === "string" && timeField.test(key) && /^\d{4}-\d\d-\d\dT\d\d:/.test(field))
      fields[key] = new Date(field);
    else if (!freeMaps.has(key)) withDates(field);
  }
  return value;
}
