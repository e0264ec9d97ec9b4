// Why a pod is not ready.
import type { V1ContainerStatus, V1Pod } from "@kubernetes/client-node";
import type { Words } from "../../lib/checkup";
import type { Client } from "../../lib/kube/client";
import type { Member } from "../../lib/rollout/fleet";
import { askStatus, type Awaited, containersOf, failureOf, isCrash, statusIn } from "../../lib/rollout/health";
import type { PodProblem } from "./problem";

const summaries = { waiting: "is waiting", "cannot-start": "refuses to start", unready: "is running, but not ready" };

/** `warning` is the pod's latest warning Event. */
export async function whyUnready(client: Client, member: Member, warning?: string): Promise<PodProblem> {
  const { app, pod } = member;
  const name = pod.metadata?.name ?? "";
  const describe: Words = ["kubectl", "describe", "pod", name];
  const containers = containersOf(pod);
  // One that crashes soon after each start is ready much of the time.
  const stuck = containers.find(({ ready }) => !ready) ?? containers.find(failureOf);

  if (pod.metadata?.deletionTimestamp) {
    const evidence = warning ?? `its grace period ends at ${pod.metadata.deletionTimestamp.toISOString()}`;
    return { cause: "stopping", summary: `${app} is shutting down`, evidence, next: describe };
  }
  if (containers.length > 0 && !stuck) {
    return {
      cause: "stale-readiness",
      summary: `${app}'s containers are ready, but the pod is not`,
      evidence:
        "Kubernetes marks pods unready while their node is unreachable, and the kubelet has not marked this one ready again",
      next: ["kubectl", "delete", "pod", name],
    };
  }
  const [reason = "", message] = [stuck?.state?.waiting?.reason, stuck?.state?.waiting?.message];
  if (/Image|Registry/.test(reason)) {
    return {
      cause: "image-pull",
      summary: `${app}'s image cannot be pulled`,
      evidence: message ?? reason,
      next: describe,
    };
  }
  const spoken = stuck && (await whatItSays(client, member, stuck));
  if (spoken) return spoken;
  if (reason === "CrashLoopBackOff") {
    // The scripts end with status 0 when they are told to.
    const evidence =
      `it ends without an error, as when the kubelet stops it for a failed probe\n${warning ?? ""}`.trim();
    return { cause: "crash-loop", summary: `${app} is restarted again and again`, evidence, next: describe };
  }
  const unmet = pod.status?.conditions?.find(({ type }) => type === "PodScheduled")?.message;
  const evidence = message ?? unmet ?? warning ?? "Kubernetes gives no reason yet";
  return { cause: "pending", summary: `${app} has not started`, evidence, next: describe };
}

/** The container's termination message if it failed, or else its current status. */
async function whatItSays(
  client: Client,
  { app, pod }: Member,
  status: V1ContainerStatus,
): Promise<PodProblem | undefined> {
  const { name, state, restartCount } = status;
  const log: Words = ["kubectl", "logs", pod.metadata?.name ?? "", "-c", name];
  const lastLog: Words = state?.running ? [...log, "--previous"] : log;
  const ended = failureOf(status);
  const lastWords = statusIn(ended?.message ?? "");

  if (ended && isCrash(ended)) {
    const end = `${name} ended with status ${ended.exitCode} (${ended.reason ?? "no reason"}) after ${restartCount} restarts`;
    const evidence = [end, ...lastWords.text.split("\n").slice(-5)].join("\n").trim();
    return { cause: "crash-loop", summary: `${app} crashes`, evidence, next: lastLog };
  }
  // A restarted container says only that it is starting, until it fails for the same reason again.
  if (lastWords.state === "cannot-start") {
    return {
      cause: "cannot-start",
      summary: `${app} ${summaries["cannot-start"]}`,
      evidence: lastWords.text,
      next: lastLog,
    };
  }
  const said = state?.running ? await askStatus(client, pod, name) : lastWords;
  if (!said.text) return undefined;
  const awaited = said.awaited ?? undefined;
  const next = (awaited && lookAt(awaited, pod, name)) ?? log;
  return { cause: said.state, summary: `${app} ${summaries[said.state]}`, evidence: said.text, next, awaited };
}

/** The command that shows the thing for which a pod waits. */
function lookAt({ kind, name }: Awaited, { metadata }: V1Pod, container: string): Words | undefined {
  if (kind === "selector") return ["kubectl", "get", "pods", "-l", name, "-o", "wide"];
  if (kind === "pod" || kind === "service") return ["kubectl", "describe", kind, name];
  if (kind === "evacuation") return ["computectl", "resume", name];
  if (kind === "interface") return ["kubectl", "exec", metadata?.name ?? "", "-c", container, "--", "ip", "address"];
  return undefined;
}
