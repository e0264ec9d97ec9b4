// Whether the stack's `computectl watch` is at work.
import type { V1Lease, V1Pod } from "@kubernetes/client-node";
import { watchLease } from "../../lib/hypervisors/watch/watch";
import type { Client } from "../../lib/kube/client";
import { nameOf } from "../../lib/kube/mirror";
import { isReady } from "../../lib/kube/pods";
import { labels } from "../../lib/labels";
import { healthOf } from "../../lib/rollout/health";
import type { Heartbeats } from "./heartbeats";
import type { Problem } from "./problem";

const app = "watch";
const selector = `${labels.app}=${app}`;
const consequence = "so no host is drained or recovered unattended";

export interface WatchState {
  problems: Problem[];
  /** The Nodes' annotations are up to date. A dry run writes none. */
  notesBmcFaults: boolean;
}

export async function examineWatch(client: Client, heartbeats: Heartbeats): Promise<WatchState> {
  const pods = await client.podsOf(app);
  const ready = pods.find(isReady);
  if (!ready) return { problems: [noReadyPod(pods)], notesBmcFaults: false };

  const words = ready.spec?.containers.flatMap(({ command = [], args = [] }) => [...command, ...args]);
  const isDryRun = words?.includes("--dry-run") ?? false;
  const name = isDryRun ? `${watchLease}-dry-run` : watchLease;
  const read = async (): Promise<V1Lease> => (await client.lease(name)) ?? {};
  const pulse = heartbeats.pulseOf(await read(), read);
  if (!pulse.isLate || !(await pulse.hasStopped())) return { problems: [], notesBmcFaults: !isDryRun };
  const problem: Problem = {
    cause: "watch-leaderless",
    summary: `no pod of watch leads, ${consequence}`,
    evidence: `nobody renews the Lease ${name}; a pod that stands by takes it within a minute`,
    next: ["kubectl", "logs", "-l", selector, "--prefix"],
  };
  return { problems: [problem], notesBmcFaults: false };
}

function noReadyPod(pods: V1Pod[]): Problem {
  const reasons = pods.map((pod) => {
    const unmet = pod.status?.conditions?.find(({ status, message }) => status !== "True" && message)?.message;
    return `${nameOf(pod)}: ${healthOf(pod).reason ?? unmet ?? "it is not ready"}`;
  });
  return {
    cause: "watch-unready",
    summary: `watch has no ready pod, ${consequence}`,
    evidence: reasons.join("\n") || "it has no pod at all",
    next:
      pods.length > 0
        ? ["kubectl", "describe", "pods", "-l", selector]
        : ["kubectl", "describe", "deployment", "compute-watch"],
  };
}
