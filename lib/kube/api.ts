import type { V1Pod } from "@kubernetes/client-node";
import { ask } from "../http/ask";
import { isRefusal, Refusal } from "../http/refusal";
import { type Patience, type Terms, withRetries } from "../http/retries";
import type { Route } from "../http/route";
import { type Method, type Outgoing, transportOver } from "../http/transport";
import { product } from "../labels";
import { type Credentials, credentialsOf } from "./credentials";
import { withDates } from "./dates";
import { errors, execute, stream } from "./exchange";
import { type Address, type Context, readContext } from "./kubeconfig";
import { type Collection, pathOf } from "./paths";
import { routesTo } from "./route";

export interface Request extends Patience {
  method?: Method;
  body?: object;
  /** Has the server leave out all but the metadata, of one object or of each in a list. */
  as?: "PartialObjectMetadata" | "PartialObjectMetadataList";
}

/** A connection shows one certificate for all its life, so new credentials get a new route. */
type Identity = Credentials & { route: Route };

type Call = Terms & Pick<Outgoing, "method" | "headers">;

/** What all requests to a cluster share. */
interface Link {
  readonly address: Address;
  context: Context;
  readonly routeFor: (user: Credentials) => Route;
  /** Held for all, so that an exec plugin prompts once. */
  identity?: Promise<Identity>;
  hasAnswered?: true;
}

/** The API server gives up on a request after as long. */
const requestSeconds = 60;

const opened = new WeakMap<Address, Promise<Api>>();

/**
 * The one way to a cluster. It repeats a request or a command after a fault that may pass, so each must be safe to
 * repeat: a POST only asks, or makes an object by its name. It renews credentials that have expired or are refused.
 */
export class Api {
  private constructor(
    private readonly link: Link,
    private readonly usual: Patience = {},
  ) {}

  /** Callers that pass the same object share one, so the checks and the rollout of a run sign in once. */
  static open(address: Address): Promise<Api> {
    const api = opened.get(address) ?? Api.openAnew(address);
    opened.set(address, api);
    return api;
  }

  private static async openAnew(address: Address): Promise<Api> {
    const context = await readContext(address);
    return new Api({ address, context, routeFor: await routesTo(context.cluster) });
  }

  /** The same cluster, with these defaults for each request. */
  within(patience: Patience): Api {
    return new Api(this.link, { ...this.usual, ...patience });
  }

  async request<T>(path: string, { method = "GET", body, as, ...patience }: Request = {}): Promise<T> {
    const own = {
      ...(as && { accept: `application/json;as=${as};g=meta.k8s.io;v=v1` }),
      "accept-encoding": "gzip",
      ...(method === "PATCH" && { "content-type": "application/merge-patch+json" }),
    };
    const answer = await this.send(path, patience, (call, route) =>
      ask(transportOver(route), { ...call, method, body, errors, headers: { ...own, ...call.headers } }),
    );
    return withDates(answer.body) as T;
  }

  async list<T>(collection: Collection, request?: Request): Promise<T[]> {
    return (await this.request<{ items: T[] | null }>(pathOf(collection), request)).items ?? [];
  }

  /** Reads an answer that goes on, as a watch's does. Each attempt asks for the path anew, to go on from the last. */
  stream(path: () => string, take: (value: unknown) => void, patience: Patience): Promise<void> {
    // A follower must soon hear that it misses changes, so this is as short of patience as a first contact.
    return this.send(path(), patience, (call, route) =>
      withRetries({ ...call, isFirstContact: true, report: undefined }, (signal, begun) => {
        begun();
        return stream({ ...call, url: this.urlOf(path()), signal }, route, take);
      }),
    );
  }

  /** What a command prints. It fails if the command does. */
  async exec({ metadata }: V1Pod, container: string, command: string[], patience: Patience = {}): Promise<string> {
    const [namespace, name] = [metadata?.namespace, metadata?.name ?? ""];
    const query = new URLSearchParams({ container, stdout: "true" });
    for (const word of command) query.append("command", word);
    const path = `${pathOf({ apiVersion: "v1", kind: "Pod", namespace }, name)}/exec?${query.toString()}`;
    try {
      return await this.send(path, patience, (call, route) =>
        withRetries(call, (signal, begun) => execute({ ...call, signal }, route, begun)),
      );
    } catch (error) {
      (patience.signal ?? this.usual.signal)?.throwIfAborted();
      throw new Error(`cannot exec in ${name}: ${(error as Error).message}`, { cause: error });
    }
  }

  private urlOf(path: string): URL {
    return new URL(this.link.context.cluster.server.replace(/\/+$/, "") + path);
  }

  private async send<T>(path: string, patience: Patience, run: (call: Call, route: Route) => Promise<T>): Promise<T> {
    const sendAs = async ({ headers, route }: Identity): Promise<T> => {
      const call: Call = {
        seconds: patience.seconds ?? this.usual.seconds ?? requestSeconds,
        signal: patience.signal ?? this.usual.signal,
        report: patience.report ?? this.usual.report,
        url: this.urlOf(path),
        method: "GET",
        headers: { "user-agent": product, ...headers },
        isRepeatable: true,
        isFirstContact: !this.link.hasAnswered,
      };
      const result = await run(call, route);
      this.link.hasAnswered = true;
      return result;
    };
    const held = this.link.identity ?? this.hold(credentialsOf(this.link.context));
    const identity = await held;
    if (Date.now() < (identity.expires ?? Infinity)) {
      try {
        return await sendAs(identity);
      } catch (error) {
        if (!isRefusal(error, 401)) throw error;
      }
    }
    // Another request may have renewed them meanwhile.
    const newer = this.link.identity === held ? undefined : this.link.identity;
    return sendAs(await (newer ?? this.hold(this.renewed()))).catch((error: unknown) => {
      if (!isRefusal(error, 401)) throw error;
      throw new Refusal(401, `${this.urlOf("").origin} answers 401: it does not accept the kubeconfig's credentials`);
    });
  }

  private hold(credentials: Promise<Credentials>): Promise<Identity> {
    const identity = credentials.then((user) => ({ ...user, route: this.link.routeFor(user) }));
    this.link.identity = identity;
    identity.catch(() => (this.link.identity = undefined));
    return identity;
  }

  /** From the kubeconfig as it is now, unless that is gone or has come to mean another cluster. */
  private async renewed(): Promise<Credentials> {
    const current = await readContext(this.link.address).catch(() => undefined);
    if (current?.cluster.server === this.link.context.cluster.server) this.link.context = current;
    return credentialsOf(this.link.context);
  }
}
