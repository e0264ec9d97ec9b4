// Tells a pod that has failed from one that is slow, and a fault of the node from one of a remote service.
import type { V1ContainerStateTerminated, V1ContainerStatus, V1Pod } from "@kubernetes/client-node";
import { z } from "zod";
import type { Client } from "../kube/client";
import { isReady, splitStatus } from "../kube/pods";
import { hasStarted, type Member } from "./fleet";

/** The gravest first. */
const verdicts = ["failed", "remote", "starting", "ready"] as const;

export interface Health {
  /**
   * - `failed`: it crashes, or says that it cannot work with this node and these settings. Waiting will not help.
   * - `remote`: RabbitMQ, Placement, Ceph or another service is away or refuses it. Nothing on the node is known to be wrong.
   * - `starting`: it is not ready, and time may cure that.
   */
  verdict: (typeof verdicts)[number];
  /** In the pod's or Kubernetes' own words, if they have any. */
  reason?: string;
}

/** A container that has run for this long has recovered from its last crash. */
const recoveredSeconds = 60;

/** The kubelet's waiting reasons that a retry does not change. */
const hopeless = ["InvalidImageName", "ErrImageNeverPull"];

/** From the pod object alone. Kubernetes has a container's words only once it has ended, so see also `askHealth`. */
export function healthOf(pod: V1Pod): Health {
  if (pod.metadata?.deletionTimestamp) return { verdict: "starting", reason: "it is shutting down" };
  const unscheduled = pod.status?.conditions?.find(({ type, status }) => type === "PodScheduled" && status === "False");
  const whole: Health = isReady(pod) ? { verdict: "ready" } : { verdict: "starting", reason: unscheduled?.message };
  return gravest([...containersOf(pod).flatMap((container) => healthOfContainer(container) ?? []), whole]);
}

/** The same, after one command in each container that runs but is not ready. It fails if that command does. */
export async function askHealth(client: Pick<Client, "exec">, pod: V1Pod): Promise<Health> {
  const known = healthOf(pod);
  if (known.verdict === "failed" || pod.metadata?.deletionTimestamp) return known;
  const unready = containersOf(pod).filter(({ ready, state }) => !ready && state?.running);
  const said = await Promise.all(unready.map(async ({ name }) => healthIn(name, await askStatus(client, pod, name))));
  return gravest([...said.filter(({ reason }) => reason), known]);
}

export function containersOf({ status }: V1Pod): V1ContainerStatus[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
}

/** How a container last ended, if it failed recently. */
export function failureOf({ state, lastState }: V1ContainerStatus): V1ContainerStateTerminated | undefined {
  const hasRecovered = Date.now() - Number(state?.running?.startedAt) > recoveredSeconds * 1000;
  const end = state?.terminated ?? (hasRecovered ? undefined : lastState?.terminated);
  // The runtime cannot say how a container ended that was lost with its node's power.
  return end?.exitCode && !end.reason?.endsWith("Unknown") ? end : undefined;
}

/** Our scripts end with status 1 once they have said why. After any other end, their last status is beside the point. */
export function isCrash({ exitCode, message = "" }: V1ContainerStateTerminated): boolean {
  return exitCode !== 1 || statusIn(message).state === "unready";
}

function healthOfContainer(container: V1ContainerStatus): Health | undefined {
  const { name, ready, state, lastState, restartCount } = container;
  const end = failureOf(container);
  if (end) {
    const said = statusIn(end.message ?? "");
    if (!isCrash(end)) return ready ? undefined : healthIn(name, said);
    const how = `${name} ended with status ${end.exitCode} (${end.reason ?? "no reason"})`;
    return { verdict: "failed", reason: [how, lastLines(said.text)].filter(Boolean).join(": ") };
  }
  const { reason = "", message } = state?.waiting ?? {};
  if (!message) return undefined;
  // With no failure to show, it ends with status 0, as when the kubelet stops it for its liveness probe.
  const isLooping = reason === "CrashLoopBackOff" && lastState?.terminated?.exitCode === 0 && restartCount >= 3;
  return { verdict: isLooping || hopeless.includes(reason) ? "failed" : "starting", reason: `${name}: ${message}` };
}

function healthIn(container: string, { state, fault, awaited, text }: Status): Health {
  const reason = text ? `${container}: ${lastLines(text)}` : undefined;
  if (fault === "remote" || awaited?.kind === "service") return { verdict: "remote", reason };
  return { verdict: fault === "local" || state === "cannot-start" ? "failed" : "starting", reason };
}

function lastLines(text: string): string {
  return text.split("\n").slice(-3).join(" ");
}

/** Of equals, the first. */
function gravest(all: Health[]): Health {
  return all.reduce((a, b) => (verdicts.indexOf(b.verdict) < verdicts.indexOf(a.verdict) ? b : a));
}

/** Ready is not enough: it may be between two crashes. */
export const isHealthy = ({ pod }: Member): boolean => healthOf(pod).verdict === "ready";

/** Why the daemon's readiness probe fails right now, if it does. */
export async function failedProbe(client: Client, member: Member): Promise<string | undefined> {
  const { app, pod } = member;
  const command = pod.spec?.containers.find(({ name }) => name === app)?.readinessProbe?.exec?.command;
  if (!command || !hasStarted(member)) return undefined;
  try {
    await client.exec(pod, app, command);
    return undefined;
  } catch (error) {
    // The error has only the exit status. The container knows the cause.
    const status = await askStatus(client, pod, app).catch(() => undefined);
    if (!status) return (error as Error).message;
    return status.text || "it gave no reason";
  }
}

const awaited = z.object({ kind: z.string(), name: z.string() });
const report = z.object({
  state: z.enum(["waiting", "cannot-start", "unready"]),
  awaited: awaited.nullish(),
  /** `local` lasts until the node or its settings change, and `remote` is another service's. Without it, time may tell. */
  fault: z.enum(["local", "remote"]).nullish(),
});

/** `kind` is one of `Awaited` in pod.py. */
export type Awaited = z.output<typeof awaited>;

/** What a container says is wrong with it. lib/workload/scripts/pod.py writes this. */
export interface Status extends z.output<typeof report> {
  text: string;
}

export function statusIn(output: string): Status {
  const { text, data } = splitStatus(output);
  return { text, ...(report.safeParse(data).data ?? { state: "unready" }) };
}

/** A running container's status or else its readiness probe, run afresh: Kubernetes' last event may be minutes old. */
export async function askStatus(client: Pick<Client, "exec">, pod: V1Pod, container: string): Promise<Status> {
  const probe = pod.spec?.containers.find(({ name }) => name === container)?.readinessProbe;
  if (probe?.tcpSocket) return { state: "unready", text: `nothing listens on its port ${probe.tcpSocket.port}` };
  // What a probe prints when it passes is no problem to report.
  const run = `said=$(timeout 10 "$@" 2>&1)
    case $? in 0) ;; 124) echo "its probe gets no answer in 10 s" ;; *) echo "$said" ;; esac`;
  const script = `if [[ -s /termination-log ]]; then cat /termination-log; else ${run}; fi`;
  return statusIn(
    await client.exec(pod, container, ["bash", "-c", script, "probe", ...(probe?.exec?.command ?? ["true"])]),
  );
}
