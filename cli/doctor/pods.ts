// Why a pod is not ready.
import type { V1ContainerStatus, V1Pod } from "@kubernetes/client-node";
import type { Client } from "../../lib/kube/client";
import type { Member } from "../../lib/rollout/fleet";
import type { Problem } from "./problem";

/** How the pods' scripts begin the reason for a wait, and for a refusal. */
const waiting = /^(Waiting|Gave up after \d+ s): /;
const refusal = "Cannot start: ";

/** A container that has run for this long has got over its last crash. */
const recoveredSeconds = 60;

export function isRunning({ status }: V1Pod, container: string): boolean {
  return status?.containerStatuses?.some(({ name, state }) => name === container && state?.running) ?? false;
}

/** `warning` is Kubernetes' latest about the pod. */
export async function whyUnready(client: Client, member: Member, warning?: string): Promise<Problem> {
  const { app, pod } = member;
  const name = pod.metadata?.name ?? "";
  const describe: Problem["next"] = ["kubectl", "describe", "pod", name];
  const containers = [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
  const stuck = containers.find(({ ready }) => !ready);

  if (pod.metadata?.deletionTimestamp) {
    const evidence = warning ?? `its grace period ends at ${pod.metadata.deletionTimestamp.toISOString()}`;
    return { cause: "stopping", summary: `${app} is shutting down`, evidence, next: describe };
  }
  if (containers.length > 0 && !stuck) {
    return {
      cause: "stale-readiness",
      summary: `${app}'s containers are ready, but the pod is not`,
      evidence: "Kubernetes marks pods unready while their node is silent, and the kubelet has not taken that back",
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

/** The container's own words, now or when it last ended. */
async function whatItSays(
  client: Client,
  { app, pod }: Member,
  status: V1ContainerStatus,
): Promise<Problem | undefined> {
  const { name, state, lastState, restartCount } = status;
  const log: Problem["next"] = ["kubectl", "logs", pod.metadata?.name ?? "", "-c", name];
  const hasRecovered = Date.now() - Number(state?.running?.startedAt) > recoveredSeconds * 1000;
  const ended = [state?.terminated, hasRecovered ? undefined : lastState?.terminated].find((end) => end?.exitCode);
  const lastWords = ended?.message?.trim() ?? "";

  if (ended && !waiting.test(lastWords) && !lastWords.startsWith(refusal)) {
    const end = `${name} ended with status ${ended.exitCode} (${ended.reason ?? "no reason"}) after ${restartCount} restarts`;
    const evidence = [end, ...lastWords.split("\n").slice(-5)].join("\n").trim();
    return {
      cause: "crash-loop",
      summary: `${app} crashes`,
      evidence,
      next: state?.running ? [...log, "--previous"] : log,
    };
  }
  const evidence = state?.running ? await complaintOf(client, pod, name) : lastWords;
  if (!evidence) return undefined;
  if (evidence.startsWith(refusal))
    return { cause: "cannot-start", summary: `${app} refuses to start`, evidence, next: log };
  if (!waiting.test(evidence))
    return { cause: "unready", summary: `${app} is running, but not ready`, evidence, next: log };
  return { cause: "waiting", summary: `${app} is waiting`, evidence, next: lookAt(evidence, pod, name) ?? log };
}

/** Runs the readiness probe afresh: Kubernetes drops events that repeat, so the last one may be minutes old. */
async function complaintOf(client: Client, pod: V1Pod, container: string): Promise<string> {
  const probe = pod.spec?.containers.find(({ name }) => name === container)?.readinessProbe;
  if (probe?.tcpSocket) return `nothing listens on its port ${probe.tcpSocket.port}`;
  const command = probe?.exec?.command ?? ["cat", "/termination-log"];
  const run = 'timeout 10 "$@" 2>&1 || (($? != 124)) || echo "its probe gets no answer in 10 s"';
  return (await client.exec(pod, container, ["bash", "-c", run, "probe", ...command])).trim();
}

/** The command that shows the thing for which a pod waits. */
function lookAt(reason: string, { metadata }: V1Pod, container: string): Problem["next"] | undefined {
  const [, selector] = /no network agent \((\S+)\)/.exec(reason) ?? [];
  if (selector) return ["kubectl", "get", "pods", "-l", selector, "-o", "wide"];
  const [, agent] = /the network agent (\S+)/.exec(reason) ?? [];
  if (agent) return ["kubectl", "describe", "pod", agent];
  const [, service] = /Service (\S+)/.exec(reason) ?? [];
  if (service) return ["kubectl", "describe", "service", service];
  if (!/\binterface\b/.test(reason)) return undefined;
  return ["kubectl", "exec", metadata?.name ?? "", "-c", container, "--", "ip", "address"];
}
