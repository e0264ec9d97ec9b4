import type { V1ControllerRevision, V1DaemonSet, V1Node, V1Pod } from "@kubernetes/client-node";
import { labels, product } from "../shared/manifest";
import type { LiveCluster } from "./schema";

/** All that the rollout asks of a cluster. The lists hold only the stack's own objects. */
export interface Client {
  nodes(): Promise<V1Node[]>;
  daemonSets(): Promise<V1DaemonSet[]>;
  revisions(): Promise<V1ControllerRevision[]>;
  pods(node?: string): Promise<V1Pod[]>;
  /** The pod's newest warning, which is where a probe's own words end up. */
  latestWarning(pod: V1Pod): Promise<string | undefined>;
  deletePod(pod: V1Pod): Promise<void>;
}

export async function connect({ context, kubeconfig }: LiveCluster, namespace: string): Promise<Client> {
  // Loading it takes most of a second, which a preview should not pay.
  const { KubeConfig, CoreV1Api, AppsV1Api, ApiException } = await import("@kubernetes/client-node");
  const config = new KubeConfig();
  if (kubeconfig) config.loadFromFile(kubeconfig);
  else config.loadFromDefault();
  config.setCurrentContext(context);
  const [core, apps] = [config.makeApiClient(CoreV1Api), config.makeApiClient(AppsV1Api)];
  const ours = { namespace, labelSelector: `${labels.partOf}=${product}` };

  return {
    nodes: async () => (await core.listNode()).items,
    daemonSets: async () => (await apps.listNamespacedDaemonSet(ours)).items,
    revisions: async () => (await apps.listNamespacedControllerRevision(ours)).items,
    pods: async (node) =>
      (await core.listNamespacedPod({ ...ours, fieldSelector: node && `spec.nodeName=${node}` })).items,
    async latestWarning({ metadata }) {
      const fieldSelector = `involvedObject.uid=${metadata?.uid ?? ""},type=Warning`;
      const { items } = await core.listNamespacedEvent({ namespace, fieldSelector });
      return items
        .sort((a, b) => Number(a.lastTimestamp ?? a.eventTime) - Number(b.lastTimestamp ?? b.eventTime))
        .at(-1)?.message;
    },
    async deletePod({ metadata }) {
      try {
        await core.deleteNamespacedPod({ namespace, name: metadata?.name ?? "" });
      } catch (error) {
        if (!(error instanceof ApiException && error.code === 404)) throw error;
      }
    },
  };
}
