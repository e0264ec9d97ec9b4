import { once } from "node:events";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import type {
  CoreV1Event,
  Exec,
  V1ControllerRevision,
  V1DaemonSet,
  V1Node,
  V1ObjectMeta,
  V1Pod,
  V1Status,
} from "@kubernetes/client-node";
import { labels, product } from "../labels";
import type { LiveCluster } from "./schema";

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
  /** What a command prints. It fails if the command does, or takes longer than 20 s. */
  exec(pod: V1Pod, container: string, command: string[]): Promise<string>;
  deletePod(pod: V1Pod): Promise<void>;
}

const metadataOnly = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
const answerSeconds = 120;
const commandSeconds = 20;

export async function connect({ context, kubeconfig }: LiveCluster, namespace: string): Promise<Client> {
  // Loading it takes most of a second, which a rendered stack should not pay.
  const k8s = await import("@kubernetes/client-node");
  const config = new k8s.KubeConfig();
  if (kubeconfig) config.loadFromFile(kubeconfig);
  else config.loadFromDefault();
  config.setCurrentContext(context);
  if (!config.getCurrentCluster()) throw new Error(`the kubeconfig has no context "${context}"`);
  const [core, apps] = [config.makeApiClient(k8s.CoreV1Api), config.makeApiClient(k8s.AppsV1Api)];
  const ours = { namespace, labelSelector: `${labels.partOf}=${product}` };

  /** `refusals` has the answer for each HTTP status that is no failure. */
  async function ask<T, Refusal = never>(
    request: Promise<T>,
    refusals: Record<number, Refusal> = {},
  ): Promise<T | Refusal> {
    try {
      return await inTime(request, answerSeconds);
    } catch (error) {
      if (!(error instanceof k8s.ApiException)) throw error;
      if (error.code in refusals) return refusals[error.code] as Refusal;
      throw new Error(`the API server answered ${error.code}: ${String(error.body).trim()}`, { cause: error });
    }
  }
  const list = async <T>(request: Promise<{ items: T[] }>): Promise<T[]> => (await ask(request)).items;

  return {
    nodes: () => list(core.listNode()),
    node: (name) => ask(core.readNode({ name }), { 404: undefined }),
    daemonSets: () => list(apps.listNamespacedDaemonSet(ours)),
    revisions: () => list(apps.listNamespacedControllerRevision(ours)),
    pods: (node) => list(core.listNamespacedPod({ ...ours, fieldSelector: node && `spec.nodeName=${node}` })),
    secretMetadata(name) {
      const secret = core.readNamespacedSecret({ namespace, name }, k8s.setHeaderOptions("Accept", metadataOnly));
      const metadata = secret.then((partial) => partial.metadata);
      return ask(metadata, { 403: "forbidden" as const, 404: undefined });
    },
    async warnings(uid) {
      const fieldSelector = `type=Warning${uid ? `,involvedObject.uid=${uid}` : ""}`;
      const events = await list(core.listNamespacedEvent({ namespace, fieldSelector }));
      return events.sort((a, b) => Number(a.lastTimestamp ?? a.eventTime) - Number(b.lastTimestamp ?? b.eventTime));
    },
    exec: (pod, container, command) => outputOf(new k8s.Exec(config), pod, container, command),
    async deletePod({ metadata }) {
      await ask(core.deleteNamespacedPod({ namespace, name: metadata?.name ?? "" }), { 404: undefined });
    },
  };
}

async function outputOf(runner: Exec, { metadata }: V1Pod, container: string, command: string[]): Promise<string> {
  const [namespace, name] = [metadata?.namespace ?? "", metadata?.name ?? ""];
  const stdout = new PassThrough();
  const output = text(stdout);
  let status: V1Status | undefined;
  const socket = await inTime(
    runner.exec(namespace, name, container, command, stdout, null, null, false, (last) => (status = last)),
    commandSeconds,
  ).catch((event: unknown) => {
    // A WebSocket fails with an event, not with an error.
    throw new Error(`cannot exec in ${name}: ${(event as Error).message}`);
  });
  await inTime(once(socket, "close"), commandSeconds).finally(() => socket.terminate());
  if (status?.status !== "Success") throw new Error(`cannot exec in ${name}: ${status?.message ?? "it hung up"}`);
  return output;
}

/** The client itself would wait for ever on a connection that has gone silent. */
function inTime<T>(request: Promise<T>, seconds: number): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`no answer in ${seconds} s`)), seconds * 1000);
    void request.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
