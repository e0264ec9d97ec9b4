// One exchange with a server, whatever its status.
import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { buffer } from "node:stream/consumers";
import { TLSSocket } from "node:tls";
import { gunzipSync } from "node:zlib";
import type { Route } from "./route";

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

export interface Outgoing {
  url: URL;
  method: Method;
  headers: http.OutgoingHttpHeaders;
  body?: object;
  signal: AbortSignal;
  isRepeatable: boolean;
}

export interface Incoming {
  status: number;
  headers: http.IncomingHttpHeaders;
  text: string;
}

/** It fails with `Unreachable`. */
export type Transport = (request: Outgoing) => Promise<Incoming>;

export function transportOver(route: Route): Transport {
  return async (request) =>
    read(await responseTo(request, route)).catch((error: unknown) => {
      throw route.failure(request.url, error, true);
    });
}

export async function responseTo(
  { url, method, headers, body, signal, isRepeatable }: Outgoing,
  route: Route,
): Promise<http.IncomingMessage> {
  // A server may close an idle connection just as it is used, and then nobody knows whether the request arrived.
  const options = route.options(url, signal, { isFresh: !isRepeatable });
  const request = (url.protocol === "http:" ? http : https).request(url, { ...options, method, headers });
  let wasSent = false;
  request.on("socket", (socket) => {
    const isSecure = socket instanceof TLSSocket;
    if (request.reusedSocket || !(isSecure || socket.connecting)) wasSent = true;
    else socket.once(isSecure ? "secureConnect" : "connect", () => (wasSent = true));
  });
  // A failure after the headers is reported by the response too.
  request.on("error", () => undefined);
  // Node announces no body for a DELETE by itself.
  if (body) request.setHeader("content-length", Buffer.byteLength(JSON.stringify(body)));
  request.end(JSON.stringify(body));
  try {
    return ((await once(request, "response", { signal })) as [http.IncomingMessage])[0];
  } catch (error) {
    throw route.failure(url, error, wasSent);
  }
}

export async function read(response: http.IncomingMessage): Promise<Incoming> {
  const { statusCode: status = 0, headers } = response;
  const bytes = await buffer(response);
  return { status, headers, text: String(headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes) };
}
