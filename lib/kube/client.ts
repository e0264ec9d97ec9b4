import type {
  CoreV1Event,
  KubernetesObject,
  V1ConfigMap,
  V1ControllerRevision,
  V1DaemonSet,
  V1Lease,
  V1Node,
  V1ObjectMeta,
  V1Pod,
  V1Secret,
  V1SelfSubjectAccessReview,
  V1Taint,
} from "@kubernetes/client-node";
import { isRefusal, unlessGone } from "../http/refusal";
import type { Patience } from "../http/retries";
import { labels, product } from "../labels";
import { Api } from "./api";
import type { Address } from "./kubeconfig";
import { follow, type Follower, listInPages, type Source } from "./lists";
import { type Collection, pathOf } from "./paths";
import { podSlimmer, slimNode, withoutManagedFields, withoutTemplate } from "./slim";

/** What can be followed as it changes, by the name of its list. */
export interface Followed {
  nodes: V1Node;
  pods: V1Pod;
  daemonSets: V1DaemonSet;
  warnings: CoreV1Event;
  nodeLeases: V1Lease;
}

export type MetadataPatch = Partial<Record<"labels" | "annotations", Record<string, string | null>>>;

/** In the stack's namespace, unless it is cluster-wide. */
export interface Right {
  verb: string;
  group?: string;
  resource: string;
  subresource?: string;
  name?: string;
  isClusterWide?: true;
}

/**
 * All that the rollout and computectl ask of a cluster. The lists hold only the stack's own objects, without what
 * slim.ts leaves out.
 */
export interface Client {
  may(right: Right): Promise<boolean>;
  nodes(labelSelector?: string): Promise<V1Node[]>;
  node(name: string): Promise<V1Node | undefined>;
  /** Sets labels and annotations, and removes those that are null. */
  patchNode(name: string, metadata: MetadataPatch, spec?: { unschedulable: boolean }): Promise<void>;
  /** Replaces them all. It gives false if the Node has changed since it was read. */
  setTaints(node: V1Node, taints: V1Taint[]): Promise<boolean>;
  /** The kubelet's heartbeat. */
  nodeLease(name: string): Promise<V1Lease | undefined>;
  createEvent(event: CoreV1Event): Promise<void>;
  daemonSets(): Promise<V1DaemonSet[]>;
  revisions(): Promise<V1ControllerRevision[]>;
  pods(node?: string): Promise<V1Pod[]>;
  /** The namespace's pods with this name in their labels, the stack's own or not. */
  podsOf(app: string): Promise<V1Pod[]>;
  configMap(name: string): Promise<V1ConfigMap | undefined>;
  /** Its values, as text. */
  secret(name: string): Promise<Record<string, string> | undefined>;
  /** The server is asked to leave the data out. */
  metadataOf(kind: "Secret" | "ConfigMap", name: string): Promise<V1ObjectMeta | "forbidden" | undefined>;
  /** The warnings about one object or about all, oldest first. A probe's own words end up there. */
  warnings(uid?: string): Promise<CoreV1Event[]>;
  /** What a command prints. It fails if the command does, or takes longer than 20 s. It may be run twice. */
  exec(pod: V1Pod, container: string, command: string[]): Promise<string>;
  /** Tells the follower of a list and of each change to it, until the signal fires. */
  follow<List extends keyof Followed>(list: List, follower: Follower<Followed[List]>, signal: AbortSignal): void;
  createPod(pod: V1Pod): Promise<void>;
  /** It gives up after `seconds`. */
  deletePod(pod: V1Pod, seconds?: number): Promise<void>;
  lease(name: string): Promise<V1Lease | undefined>;
  /** Creates a Lease, or replaces the version that it names. It gives nothing if another has written it meanwhile. */
  saveLease(lease: V1Lease): Promise<V1Lease | undefined>;
}

/** The signal ends every request but those for a Lease, which must still be given back. */
export async function connect(address: Address, namespace: string, patience: Patience = {}): Promise<Client> {
  const api = (await Api.open(address)).within(patience);
  const leaseApi = api.within({ signal: undefined });
  const nodes = { apiVersion: "v1", kind: "Node" };
  const core = (kind: string): Collection => ({ apiVersion: "v1", kind, namespace });
  const ours = { namespace, labelSelector: `${labels.partOf}=${product}` };

  const leases = { apiVersion: "coordination.k8s.io/v1", kind: "Lease", namespace };
  const sources: { [List in keyof Followed]: Source<Followed[List]> } = {
    nodes: { ...nodes, slim: slimNode },
    pods: { ...core("Pod"), ...ours, slim: podSlimmer() },
    daemonSets: { apiVersion: "apps/v1", kind: "DaemonSet", ...ours, slim: withoutManagedFields },
    warnings: { ...core("Event"), fieldSelector: "type=Warning", slim: withoutManagedFields },
    nodeLeases: { ...leases, namespace: "kube-node-lease", slim: withoutManagedFields },
  };
  const all = async <T>(source: Source<T>): Promise<T[]> => (await listInPages(api, source)).items;

  return {
    async may({ isClusterWide, ...right }) {
      const reviews = { apiVersion: "authorization.k8s.io/v1", kind: "SelfSubjectAccessReview" };
      const body = { ...reviews, spec: { resourceAttributes: { ...right, ...(!isClusterWide && { namespace }) } } };
      const review = await api.request<V1SelfSubjectAccessReview>(pathOf(reviews), { method: "POST", body });
      return review.status?.allowed ?? false;
    },
    nodes: (labelSelector) => all({ ...sources.nodes, labelSelector }),
    node: (name) => api.request<V1Node>(pathOf(nodes, name)).catch(unlessGone),
    async patchNode(name, metadata, spec) {
      await api.request(pathOf(nodes, name), { method: "PATCH", body: { metadata, spec } });
    },
    async setTaints({ metadata: { name = "", resourceVersion } = {} }, taints) {
      const body = { metadata: { resourceVersion }, spec: { taints } };
      return (await api.request(pathOf(nodes, name), { method: "PATCH", body }).catch(unlessConflict)) !== undefined;
    },
    nodeLease: (name) => api.request<V1Lease>(pathOf(sources.nodeLeases, name)).catch(unlessGone),
    async createEvent(body) {
      const events = { ...core("Event"), namespace: body.metadata.namespace };
      await api.request(pathOf(events), { method: "POST", body }).catch(unlessConflict);
    },
    daemonSets: () => all(sources.daemonSets),
    revisions: () => all({ apiVersion: "apps/v1", kind: "ControllerRevision", ...ours, slim: withoutTemplate }),
    pods: (node) => all({ ...sources.pods, fieldSelector: node && `spec.nodeName=${node}` }),
    podsOf: (app) => all({ ...sources.pods, labelSelector: `${labels.app}=${app}` }),
    configMap: (name) => api.request<V1ConfigMap>(pathOf(core("ConfigMap"), name)).catch(unlessGone),
    async secret(name) {
      const found = await api.request<V1Secret>(pathOf(core("Secret"), name)).catch(unlessGone);
      const decoded = Object.entries(found?.data ?? {}).map(([key, data]) => [
        key,
        String(Buffer.from(data, "base64")),
      ]);
      return found && (Object.fromEntries(decoded) as Record<string, string>);
    },
    metadataOf: (kind, name) =>
      api.request<KubernetesObject>(pathOf(core(kind), name), { as: "PartialObjectMetadata" }).then(
        ({ metadata }) => metadata,
        (error: unknown) => (isRefusal(error, 403) ? "forbidden" : unlessGone(error)),
      ),
    async warnings(uid) {
      const fieldSelector = `type=Warning${uid ? `,involvedObject.uid=${uid}` : ""}`;
      const events = await all({ ...sources.warnings, fieldSelector });
      return events.sort((a, b) => Number(a.lastTimestamp ?? a.eventTime) - Number(b.lastTimestamp ?? b.eventTime));
    },
    exec: (pod, container, command) => api.exec(pod, container, command),
    follow: (list, follower, signal) => void follow(api, sources[list], follower, signal),
    async createPod(pod) {
      // An attempt whose answer was lost has made it already.
      await api.request(pathOf(core("Pod")), { method: "POST", body: pod }).catch(unlessConflict);
    },
    async deletePod({ metadata }, seconds) {
      await api.request(pathOf(core("Pod"), metadata?.name ?? ""), { method: "DELETE", seconds }).catch(unlessGone);
    },
    lease: (name) => leaseApi.request<V1Lease>(pathOf(leases, name)).catch(unlessGone),
    saveLease({ metadata, spec }) {
      const times = { acquireTime: microTime(spec?.acquireTime), renewTime: microTime(spec?.renewTime) };
      const body = { metadata, spec: { ...spec, ...times } };
      const saved = metadata?.resourceVersion
        ? leaseApi.request<V1Lease>(pathOf(leases, metadata.name), { method: "PUT", body })
        : leaseApi.request<V1Lease>(pathOf(leases), { method: "POST", body });
      return saved.catch(unlessConflict);
    },
  };
}

/** The server takes a Lease's times only with six decimals. */
function microTime(time: Date | undefined): string | undefined {
  return time?.toISOString().replace("Z", "000Z");
}

function unlessConflict(error: unknown): undefined {
  if (!isRefusal(error, 409)) throw error;
}
