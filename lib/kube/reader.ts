import type { KubernetesObject, V1SelfSubjectAccessReview, VersionInfo } from "@kubernetes/client-node";
import { Api, type Request } from "./api";
import type { Address } from "./kubeconfig";
import { type Collection, pathOf, pluralOf } from "./paths";
import { Refusal } from "../http/refusal";

/** All that the preflight asks of a cluster. Nothing here changes it, and no list is fetched twice. */
export interface Reader {
  version(): Promise<VersionInfo>;
  /** The objects' metadata alone: a Secret's data never leaves the server, and a large fleet's Nodes stay small. */
  metadata(collection: Collection): Promise<KubernetesObject[]>;
  whole<T extends KubernetesObject>(collection: Collection): Promise<T[]>;
  mayPatch(collection: Collection): Promise<boolean>;
}

/** It says what was refused, so that the preflight can say which right or add-on is missing. */
export class CollectionRefusal extends Refusal {
  constructor(
    { status, message, details }: Refusal,
    readonly collection: Collection,
  ) {
    super(status, message, details);
  }
}

export async function openReader(address: Address): Promise<Reader> {
  const api = await Api.open(address);
  const lists = new Map<string, Promise<unknown[]>>();
  function list<T>(collection: Collection, as?: Request["as"]): Promise<T[]> {
    const key = [as, pathOf(collection)].join();
    const pending = lists.get(key) ?? about(collection, api.list(collection, { as }));
    lists.set(key, pending);
    return pending as Promise<T[]>;
  }

  return {
    version: () => api.request("/version"),
    metadata: (collection) => list(collection, "PartialObjectMetadataList"),
    whole: (collection) => list(collection),
    async mayPatch({ apiVersion, kind, namespace }) {
      const reviews = { apiVersion: "authorization.k8s.io/v1", kind: "SelfSubjectAccessReview" };
      const group = apiVersion.replace(/\/?[^/]*$/, "");
      const body = {
        ...reviews,
        spec: { resourceAttributes: { verb: "patch", group, resource: pluralOf(kind), namespace } },
      };
      const review = api.request<V1SelfSubjectAccessReview>(pathOf(reviews), { method: "POST", body });
      return (await about(reviews, review)).status?.allowed ?? false;
    },
  };
}

function about<T>(collection: Collection, request: Promise<T>): Promise<T> {
  return request.catch((error: unknown) => {
    throw error instanceof Refusal ? new CollectionRefusal(error, collection) : error;
  });
}
