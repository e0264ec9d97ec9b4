// One attempt at what is more than a request and its answer: a watch, or a command in a pod.
import { once } from "node:events";
import type { V1Status } from "@kubernetes/client-node";
import { WebSocket } from "ws";
import { z } from "zod";
import { refusalIn } from "../http/ask";
import type { Route } from "../http/route";
import { type Outgoing, read, responseTo } from "../http/transport";
import { withDates } from "./dates";

const channels = { stdout: 1, status: 3 };
const commandSeconds = 20;

export const errors = z
  .object({ kind: z.literal("Status"), message: z.string().optional() })
  .transform(({ message }) => message);

/** Hands over each line of JSON as it arrives, until the server ends its answer. */
export async function stream(request: Outgoing, route: Route, take: (value: unknown) => void): Promise<void> {
  const { url } = request;
  const response = await responseTo(request, route);
  let unfinished = "";
  try {
    if (response.statusCode !== 200) throw refusalIn(await read(response), { url, errors });
    for await (const text of response.setEncoding("utf8") as AsyncIterable<string>) {
      const lines = (unfinished + text).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) take(withDates(JSON.parse(line)));
    }
  } catch (error) {
    throw error === response.errored ? route.failure(url, error, true) : error;
  }
}

/** What a command prints, over Kubernetes' WebSocket protocol: each message starts with its channel's number. */
export async function execute({ url, headers, signal }: Outgoing, route: Route, begun: () => void): Promise<string> {
  const protocols = ["v5.channel.k8s.io", "v4.channel.k8s.io"];
  const socket = new WebSocket(url, protocols, { ...route.options(url, signal), headers });
  const messages: Buffer[] = [];
  socket.on("message", (message: Buffer) => messages.push(message));
  let timer: NodeJS.Timeout | undefined;
  const failed = new Promise<never>((_, reject) => {
    const cut = (error: unknown): void => reject(route.failure(url, error, true));
    socket.on("error", cut);
    socket.on("unexpected-response", (_request, response) => {
      read(response).then((answer) => reject(refusalIn(answer, { url, errors })), cut);
    });
    socket.on("open", () => {
      begun();
      timer = setTimeout(() => reject(new Error(`no answer in ${commandSeconds} s`)), commandSeconds * 1000);
    });
  });
  await Promise.race([failed, once(socket, "close", { signal })]).finally(() => {
    clearTimeout(timer);
    socket.terminate();
  });

  const textOn = (channel: number): string =>
    String(Buffer.concat(messages.filter(([first]) => first === channel).map((message) => message.subarray(1))));
  if (!textOn(channels.status)) throw route.failure(url, { message: "it hung up", code: "ECONNRESET" }, true);
  const { status, message } = JSON.parse(textOn(channels.status)) as V1Status;
  if (status !== "Success") throw new Error(message);
  return textOn(channels.stdout);
}
