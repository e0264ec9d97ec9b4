import type {
  CoreV1Event,
  V1ControllerRevision,
  V1DaemonSet,
  V1Node,
  V1ObjectMeta,
  V1Pod,
  V1Secret,
} from "@kubernetes/client-node";
import { labels, product } from "../labels";
import { Api } from "./api";
import type { Address } from "./kubeconfig";
import { type Collection, pathOf } from "./paths";
import { isRefusal } from "./refusal";

/** All that the rollout and computectl ask of a cluster. The lists hold only the stack's own objects. */
export interface Client {
  nodes(): Promise<V1Node[]>;
  node(name: string): Promise<V1Node | undefined>;
  daemonSets(): Promise<V1DaemonSet[]>;
  revisions(): Promise<V1ControllerRevision[]>;
  pods(node?: string): Promise<V1Pod[]>;
  /** The server is asked to leave the Secret's data out. */
  secretMetadata(name: string): Promise<V1ObjectMeta | "forbidden" | undefined>;
  /** The warnings about one object or about all, oldest first. A probe's own words end up there. */
  warnings(uid?: string): Promise<CoreV1Event[]>;
  /** What a command prints. It fails if the command does, or takes longer than 20 s. It may be run twice. */
  exec(pod: V1Pod, container: string, command: string[]): Promise<string>;
  deletePod(pod: V1Pod): Promise<void>;
}

export async function connect(address: Address, namespace: string): Promise<Client> {
  const api = await Api.open(address);
  const nodes = { apiVersion: "v1", kind: "Node" };
  const core = (kind: string): Collection => ({ apiVersion: "v1", kind, namespace });
  const ours = { namespace, labelSelector: `${labels.partOf}=${product}` };

  return {
    nodes: () => api.list(nodes),
    node: (name) => api.request<V1Node>(pathOf(nodes, name)).catch(unlessGone),
    daemonSets: () => api.list({ apiVersion: "apps/v1", kind: "DaemonSet", ...ours }),
    revisions: () => api.list({ apiVersion: "apps/v1", kind: "ControllerRevision", ...ours }),
    pods: (node) => api.list({ ...core("Pod"), ...ours, fieldSelector: node && `spec.nodeName=${node}` }),
    secretMetadata: (name) =>
      api.request<V1Secret>(pathOf(core("Secret"), name), { as: "PartialObjectMetadata" }).then(
        ({ metadata }) => metadata,
        (error: unknown) => (isRefusal(error, 403) ? "forbidden" : unlessGone(error)),
      ),
    async warnings(uid) {
      const fieldSelector = `type=Warning${uid ? `,involvedObject.uid=${uid}` : ""}`;
      const events = await api.list<CoreV1Event>({ ...core("Event"), fieldSelector });
      return events.sort((a, b) => Number(a.lastTimestamp ?? a.eventTime) - Number(b.lastTimestamp ?? b.eventTime));
    },
    exec: (pod, container, command) => api.exec(pod, container, command),
    async deletePod({ metadata }) {
      await api.request(pathOf(core("Pod"), metadata?.name ?? ""), { method: "DELETE" }).catch(unlessGone);
    },
  };
}

function unlessGone(error: unknown): undefined {
  if (!isRefusal(error, 404)) throw error;
}
