import type { RequestOptions } from "node:https";
import type { V1Pod } from "@kubernetes/client-node";
import { product } from "../labels";
import { type Credentials, credentialsOf } from "./credentials";
import { exchange, execute, stream } from "./exchange";
import { type Address, type Context, readContext } from "./kubeconfig";
import { type Collection, pathOf } from "./paths";
import { isRefusal } from "./refusal";
import { type Patience, withRetries } from "./retries";
import { type Route, routeTo } from "./route";

export interface Request extends Partial<Patience> {
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  body?: object;
  /** Has the server leave out all but the metadata, of one object or of each in a list. */
  as?: "PartialObjectMetadata" | "PartialObjectMetadataList";
}

/** The API server gives up on a request after as long. */
const requestSeconds = 60;
const commandSeconds = 20;

const opened = new WeakMap<Address, Promise<Api>>();

/**
 * The one way to a cluster. It repeats a request or a command after a fault that may pass, so each must be safe to
 * repeat, and it renews credentials that have expired or are refused.
 */
export class Api {
  /** Shared by all requests, so that an exec plugin prompts once. */
  private credentials?: Promise<Credentials>;

  private constructor(
    private readonly address: Address,
    private context: Context,
    private readonly route: Route,
  ) {}

  /** Callers that pass the same object share one, so the checks and the rollout of a run sign in once. */
  static open(address: Address): Promise<Api> {
    const api = opened.get(address) ?? Api.openAnew(address);
    opened.set(address, api);
    return api;
  }

  private static async openAnew(address: Address): Promise<Api> {
    const context = await readContext(address);
    return new Api(address, context, await routeTo(context.cluster));
  }

  request<T>(path: string, { method, body, as, seconds = requestSeconds, signal }: Request = {}): Promise<T> {
    const own = {
      accept: as ? `application/json;as=${as};g=meta.k8s.io;v=v1` : "application/json",
      "accept-encoding": "gzip",
      ...(body && { "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json" }),
    };
    return this.send({ seconds, signal }, own, (options) =>
      exchange(this.urlOf(path), { ...options, method }, body),
    ) as Promise<T>;
  }

  async list<T>(collection: Collection, request?: Request): Promise<T[]> {
    return (await this.request<{ items: T[] | null }>(pathOf(collection), request)).items ?? [];
  }

  /** Reads an answer that goes on, as a watch's does. Each attempt asks for the path anew, to go on from the last. */
  stream(path: () => string, take: (value: unknown) => void, patience: Patience): Promise<void> {
    return this.send(patience, { accept: "application/json" }, (options) => stream(this.urlOf(path()), options, take));
  }

  /** What a command prints. It fails if the command does. */
  async exec({ metadata }: V1Pod, container: string, command: string[], patience?: Partial<Patience>): Promise<string> {
    const [namespace, name] = [metadata?.namespace, metadata?.name ?? ""];
    const query = new URLSearchParams({ container, stdout: "true" });
    for (const word of command) query.append("command", word);
    const url = this.urlOf(`${pathOf({ apiVersion: "v1", kind: "Pod", namespace }, name)}/exec?${query.toString()}`);
    try {
      return await this.send({ seconds: commandSeconds, ...patience }, {}, (options) => execute(url, options));
    } catch (error) {
      throw new Error(`cannot exec in ${name}: ${(error as Error).message}`, { cause: error });
    }
  }

  private urlOf(path: string): URL {
    return new URL(this.context.cluster.server.replace(/\/+$/, "") + path);
  }

  private async send<T>(patience: Patience, own: object, attempt: (options: RequestOptions) => Promise<T>): Promise<T> {
    const sendWith = ({ cert, key, headers }: Credentials): Promise<T> =>
      withRetries(patience, (signal) =>
        attempt({ ...this.route(signal), cert, key, headers: { "user-agent": product, ...own, ...headers } }),
      );
    const held = this.credentials ?? this.hold(credentialsOf(this.context));
    const credentials = await held;
    if (Date.now() < (credentials.expires ?? Infinity)) {
      try {
        return await sendWith(credentials);
      } catch (error) {
        if (!isRefusal(error, 401)) throw error;
      }
    }
    // Another request may have renewed them meanwhile.
    const newer = this.credentials === held ? undefined : this.credentials;
    return sendWith(await (newer ?? this.hold(this.renewed())));
  }

  private hold(credentials: Promise<Credentials>): Promise<Credentials> {
    this.credentials = credentials;
    credentials.catch(() => (this.credentials = undefined));
    return credentials;
  }

  /** From the kubeconfig as it is now, unless that is gone or has come to mean another cluster. */
  private async renewed(): Promise<Credentials> {
    const current = await readContext(this.address).catch(() => undefined);
    if (current?.cluster.server === this.context.cluster.server) this.context = current;
    return credentialsOf(this.context);
  }
}
