import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { request, type RequestOptions } from "node:https";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import type { KubernetesObject, V1SelfSubjectAccessReview, VersionInfo } from "@kubernetes/client-node";
import type { LiveCluster } from "./schema";

export interface Collection {
  apiVersion: string;
  kind: string;
  /** All namespaces, if left out. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
}

/** All that the preflight asks of a cluster. Nothing here changes it, and no list is fetched twice. */
export interface Reader {
  version(): Promise<VersionInfo>;
  /** The objects' metadata alone: a Secret's data never leaves the server, and a large fleet's Nodes stay small. */
  metadata(collection: Collection): Promise<KubernetesObject[]>;
  whole<T extends KubernetesObject>(collection: Collection): Promise<T[]>;
  mayPatch(collection: Collection): Promise<boolean>;
}

/** The server's answer, when it is not the one that was asked for. */
export class Refusal extends Error {
  constructor(
    readonly status: number | undefined,
    message: string,
    readonly collection?: Collection,
  ) {
    super(message);
  }
}

const deadlineSeconds = 60;
const asMetadata = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

export function pluralOf(kind: string): string {
  return `${kind.toLowerCase().replace(/y$/, "ie").replace(/s$/, "se")}s`;
}

export async function openReader(cluster: LiveCluster): Promise<Reader> {
  const { server, options } = await routeTo(cluster);

  async function call<T>(path: string, accept: string, collection?: Collection, body?: object): Promise<T> {
    const url = new URL(server.replace(/\/$/, "") + path);
    const own = { accept, "accept-encoding": "gzip", "content-type": "application/json", "user-agent": "preflight" };
    const sent = request(url, {
      ...options,
      method: body ? "POST" : "GET",
      headers: Object.assign(own, options.headers),
      signal: AbortSignal.timeout(deadlineSeconds * 1000),
    });
    const [response] = (await once(sent.end(JSON.stringify(body)), "response")) as [IncomingMessage];
    const { statusCode = 0, statusMessage = "", headers } = response;
    if (statusCode >= 300) {
      response.destroy();
      throw new Refusal(statusCode, `${url.origin} answers ${statusCode} ${statusMessage}`, collection);
    }
    const bytes = await buffer(response);
    return JSON.parse(String(headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes)) as T;
  }

  const lists = new Map<string, Promise<{ items: unknown[] | null }>>();
  async function list<T>(collection: Collection, accept: string): Promise<T[]> {
    const path = pathOf(collection);
    const pending = lists.get(accept + path) ?? call(path, accept, collection);
    lists.set(accept + path, pending);
    return ((await pending).items ?? []) as T[];
  }

  return {
    version: () => call("/version", "application/json"),
    metadata: (collection) => list(collection, asMetadata),
    whole: (collection) => list(collection, "application/json"),
    async mayPatch({ apiVersion, kind, namespace }) {
      const reviews = { apiVersion: "authorization.k8s.io/v1", kind: "SelfSubjectAccessReview" };
      const group = apiVersion.replace(/\/?[^/]*$/, "");
      const review = {
        ...reviews,
        spec: { resourceAttributes: { verb: "patch", group, resource: pluralOf(kind), namespace } },
      };
      const { status } = await call<V1SelfSubjectAccessReview>(pathOf(reviews), "application/json", reviews, review);
      return status?.allowed ?? false;
    },
  };
}

function pathOf({ apiVersion, kind, namespace, labelSelector, fieldSelector }: Collection): string {
  const scope = namespace ? `/namespaces/${namespace}` : "";
  const selectors = new URLSearchParams({
    ...(labelSelector && { labelSelector }),
    ...(fieldSelector && { fieldSelector }),
  });
  const query = selectors.size > 0 ? `?${selectors.toString()}` : "";
  return `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}${scope}/${pluralOf(kind)}${query}`;
}

async function routeTo({ context, kubeconfig }: LiveCluster): Promise<{ server: string; options: RequestOptions }> {
  const { KubeConfig } = await import("@kubernetes/client-node/dist/config.js");
  const config = new KubeConfig();
  if (kubeconfig) config.loadFromFile(kubeconfig);
  else config.loadFromDefault();
  config.setCurrentContext(context);
  const server = config.getCurrentCluster()?.server;
  if (!server) throw new Error("the kubeconfig has no such context");
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  return { server, options };
}
