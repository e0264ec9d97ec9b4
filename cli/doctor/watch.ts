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

export async function watchProblems(client: Client, heartbeats: Heartbeats): Promise<Problem[]> {
  const pods = await client.podsOf(app);
  if (!pods.some(isReady)) return [noReadyPod(pods)];

  const read = async (): Promise<V1Lease> => (await client.lease(watchLease)) ?? {};
  const pulse = heartbeats.pulseOf(await read(), read);
  if (!pulse.isLate || !(await pulse.hasStopped())) return [];
  return [
    {
      cause: "watch-leaderless",
      summary: `no pod of watch leads, ${consequence}`,
      evidence: `nobody renews the Lease ${watchLease}; a pod that stands by takes it within a minute`,
      next: ["kubectl", "logs", "-l", selector, "--prefix"],
    },
  ];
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
