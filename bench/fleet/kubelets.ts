// The scheduler and the kubelets of stand-in nodes. They follow a watch, and their pods run nothing.
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { V1Pod } from "@kubernetes/client-node";
import type { Client } from "../../lib/kube/client";
import { nodeOf } from "../../lib/kube/pods";
import type { Front } from "./front";
import { statusOf } from "./objects";

const renewSeconds = 10;

export class Kubelets {
  /** The nodes that renew no Lease any more. */
  readonly silent = new Set<string>();
  /** How long the pod that is made as the nth takes to become ready. */
  startSeconds: (nth: number) => number = () => 0;
  /** When each pod was made, in order. */
  starts: number[] = [];
  /** The most pods that were starting together. */
  mostStarting = 0;
  private starting = 0;
  private readonly handled = new Set<string>();

  constructor(
    client: Client,
    private readonly front: Front,
    private readonly signal: AbortSignal,
  ) {
    const changed = (pod: V1Pod): void => this.inBackground(this.attend(pod));
    const ignore = (): void => undefined;
    const listed = (pods: V1Pod[]): void => pods.forEach(changed);
    client.follow("pods", { listed, changed, deleted: ignore, interrupted: ignore }, signal);
  }

  /** From now on, each at a time of its own. */
  async renewLeases(nodes: string[]): Promise<void> {
    const { front, signal } = this;
    setMaxListeners(0, signal);
    const leases = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases";
    const renewed = (): object => ({ renewTime: new Date().toISOString().replace("Z", "000Z") });
    const keepRenewing = async (name: string, index: number): Promise<void> => {
      for (let pause = (renewSeconds * index) / nodes.length; ; pause = renewSeconds) {
        await sleep(pause * 1000, undefined, { signal });
        if (!this.silent.has(name)) await front.ask("PATCH", `${leases}/${name}`, { spec: renewed() });
      }
    };
    for (const [index, name] of nodes.entries()) {
      const spec = { holderIdentity: name, leaseDurationSeconds: 4 * renewSeconds, ...renewed() };
      await front.ask("POST", leases, { metadata: { name }, spec });
      this.inBackground(keepRenewing(name, index));
    }
  }

  private inBackground(work: Promise<void>): void {
    void work.catch((error: unknown) => {
      if (!this.signal.aborted) throw error;
    });
  }

  private async attend(pod: V1Pod): Promise<void> {
    const { name = "", namespace = "", deletionTimestamp } = pod.metadata ?? {};
    const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
    const task = `${deletionTimestamp ? "stop" : "start"} ${name}`;
    if (this.handled.has(task) || (pod.spec?.nodeName && !deletionTimestamp)) return;
    this.handled.add(task);
    if (deletionTimestamp) await this.front.ask("DELETE", path, { gracePeriodSeconds: 0 });
    else await this.start(pod, path);
  }

  private async start(pod: V1Pod, path: string): Promise<void> {
    const startedAt = new Date();
    const isReady = sleep(this.startSeconds(this.starts.length) * 1000);
    this.starts.push(startedAt.getTime());
    this.mostStarting = Math.max(this.mostStarting, ++this.starting);
    const binding = { metadata: { name: pod.metadata?.name }, target: { name: nodeOf(pod) } };
    await this.front.ask("POST", `${path}/binding`, binding);
    await this.front.ask("PATCH", `${path}/status`, { status: statusOf(pod, startedAt) });
    await isReady;
    this.starting--;
    await this.front.ask("PATCH", `${path}/status`, { status: statusOf(pod, startedAt, new Date()) });
  }
}
