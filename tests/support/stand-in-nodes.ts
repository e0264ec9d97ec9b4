import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { V1Pod } from "@kubernetes/client-node";
import { nodeOf } from "../../lib/kube/pods";
import { labels } from "../../lib/labels";
import type { SpareCluster } from "./spare-cluster";

/** Nodes of a real API server, for which this plays the kubelets, and the scheduler if it has none. Their pods run nothing. */
export class StandInNodes {
  /** Each pod that was made, such as `libvirt@node1`, in order. */
  started: string[] = [];
  /** While it is set, new pods do not become ready. */
  broken = false;
  /** The nodes whose kubelet does nothing. */
  readonly dead = new Set<string>();
  /** How long a new pod takes to become ready. */
  startSeconds = 0;
  /** The pods that pulled images, as the server holds them. */
  pullers: V1Pod[] = [];
  /** Is shown all pods, five times a second. */
  observe: (pods: V1Pod[]) => void = () => undefined;
  private running = true;
  private loop?: Promise<void>;

  /** Call it inside `describe`, after the cluster's constructor. */
  constructor(
    private readonly cluster: SpareCluster,
    names: string[],
    nodeLabels: Record<string, string>,
  ) {
    before(async () => {
      for (const name of names) {
        const allocatable = { cpu: "64", memory: "256Gi", pods: "110" };
        const status = { conditions: [{ type: "Ready", status: "True" }], capacity: allocatable, allocatable };
        await this.ask("POST", "nodes", { metadata: { name, labels: nodeLabels }, status });
        await this.ask("PATCH", `nodes/${name}`, { spec: { taints: null } });
      }
      this.loop = this.serve();
    });
    cluster.beforeStop = async () => {
      this.running = false;
      await this.loop;
    };
  }

  private async serve(): Promise<void> {
    while (this.running) {
      const { items } = await this.ask("GET", "pods");
      this.observe(items);
      for (const pod of items) await this.attend(pod);
      await sleep(200);
    }
  }

  private async attend(pod: V1Pod): Promise<void> {
    const { name, namespace, labels: own, creationTimestamp, deletionTimestamp } = pod.metadata ?? {};
    const path = `namespaces/${namespace}/pods/${name}`;
    if (this.dead.has(nodeOf(pod))) return;
    if (deletionTimestamp) return this.ask("DELETE", path, { gracePeriodSeconds: 0 });
    if (pod.spec?.restartPolicy === "Never") return this.pull(pod, path);
    if (!pod.spec?.nodeName) {
      if (this.cluster.options.scheduler) return;
      this.started.push(`${own?.[labels.app]}@${nodeOf(pod)}`);
      await this.ask("POST", `${path}/binding`, { metadata: { name }, target: { name: nodeOf(pod) } });
    }
    const isStarting = Date.now() < Date.parse(String(creationTimestamp)) + this.startSeconds * 1000;
    if (this.broken || isStarting || pod.status?.phase === "Running") return;
    const status = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };
    await this.ask("PATCH", `${path}/status`, { status });
  }

  private async pull(pod: V1Pod, path: string): Promise<void> {
    if (pod.status?.phase === "Succeeded") return;
    this.pullers.push(pod);
    const state = { terminated: { exitCode: 0 } };
    const containerStatuses = pod.spec?.containers.map(({ name, image }) => ({ name, image, state }));
    await this.ask("PATCH", `${path}/status`, { status: { phase: "Succeeded", containerStatuses } });
  }

  private async ask(method: string, path: string, body?: object) {
    const headers = { "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json" };
    const response = await fetch(`${this.cluster.url}/api/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    const answer = await response.json();
    // A pod may go between the list and this.
    assert.ok(response.ok || response.status === 404, answer.message);
    return answer;
  }
}
