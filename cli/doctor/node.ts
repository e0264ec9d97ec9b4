// One node's row of the table, and its problems.
import type { V1DaemonSet, V1Node } from "@kubernetes/client-node";
import { type Checkup, type Examined, type Facts, NotUnderstood, type Patient, type Words } from "../../lib/checkup";
import { daemonOf } from "../../lib/daemon";
import type { Deployed } from "../../lib/hypervisors/deployed";
import { isFenced, isOutOfService, outOfService } from "../../lib/hypervisors/fencing/taint";
import { jobStateOf } from "../../lib/hypervisors/roll/job-state";
import type { Client } from "../../lib/kube/client";
import { isReady } from "../../lib/kube/pods";
import type { Member } from "../../lib/rollout/fleet";
import { healthOf } from "../../lib/rollout/health";
import { defaultPool } from "../../lib/settings/pools";
import { daemonsFor, whyAbsent } from "./absences";
import { asUnreachable, type Heartbeats } from "./heartbeats";
import { whyUnready } from "./pods";
import { type Cause, notChecked, type PodProblem, type Problem } from "./problem";

export interface Row extends Facts {
  name: string;
  /** Only a hypervisor has one. */
  pool?: string;
  daemons: Partial<Record<string, { state: "ready" | Cause; outdated: boolean }>>;
  addresses: string[];
}

export interface Examination {
  /** Its `Ready` is `Unknown` as soon as it is known to be silent. */
  node: V1Node;
  row: Row;
  problems: Problem[];
}

/** What was read once for the whole fleet. */
export interface Context {
  client: Client;
  deployed: Deployed;
  checkups: Checkup[];
  heartbeats: Heartbeats;
  /** Those in the cluster. */
  daemonSets: V1DaemonSet[];
  /** The latest warning Event of each object, by uid. */
  warnings: Map<string, string>;
}

const otherRelease = "other-release";

/** Runs one command in a pod that is not ready, and those of each daemon's checkup. It runs none on a dead node. */
export async function examineNode(context: Context, node: V1Node, members: Member[]): Promise<Examination> {
  const { deployed, daemonSets } = context;
  const name = node.metadata?.name ?? "";
  const apps = [...new Set([...daemonsFor(deployed, daemonSets, node), ...members.map(({ app }) => app)])];
  const pool = node.metadata?.labels?.[deployed.record.nodes.poolLabel] ?? defaultPool;
  const isPooled = apps.some((app) => daemonOf(deployed.daemons, app).pooled);
  const row: Row = { name, pool: isPooled ? pool : undefined, daemons: {}, addresses: [] };
  const problems: Problem[] = isReady(node) ? [] : [silenceOf(node)];
  const pulse = isReady(node) && apps.length > 0 ? await context.heartbeats.ofNode(name) : undefined;
  const asSilent = (): Promise<Examination> => examineNode(context, asUnreachable(node), members);
  if (pulse?.isLate && (await pulse.hasStopped())) return asSilent();
  // The taint explains each pod that is missing or on its way out.
  const taint = isReady(node) && apps.length > 0 && isOutOfService(node) ? leftOverTaint(node) : undefined;
  if (taint) problems.push(taint);

  for (const app of apps) {
    // While a node changes pool, it has two pods of a daemon.
    const own = members.filter((member) => member.app === app);
    const member = own.find(({ pod }) => !pod.metadata?.deletionTimestamp) ?? own[0];
    const isEvicted = taint && (!member || member.pod.metadata?.deletionTimestamp);
    const trouble = isReady(node) && !isEvicted ? await troubleWith(context, app, node, member) : undefined;
    const state = isEvicted ? taint.cause : isReady(node) ? (trouble?.cause ?? "ready") : "node-not-ready";
    row.daemons[app] = { state, outdated: member?.outdated ?? false };

    const { facts, findings = [] } = await lookInside(context, app, node, member);
    Object.assign(row, facts);
    problems.push(...[trouble ?? [], findings].flat().map((problem) => ({ ...problem, node: name, daemon: app })));
    // It may have died a moment ago, and each further question would run into its timeout.
    if (problems.some(({ cause }) => cause === "not-checked") && (await pulse?.hasStopped())) return asSilent();
  }
  // A node in trouble is named already, and its restart is not the next step.
  const isWell = Object.values(row.daemons).every((daemon) => daemon?.state === "ready");
  const left =
    isWell && !problems.some(({ cause }) => cause === otherRelease) ? leftOutdated(context, node, members) : [];
  return { node, row, problems: sparingJob(node, row, [...withoutSymptoms(problems, row), ...left]) };
}

function leftOverTaint(object: V1Node): PodProblem {
  const node = object.metadata?.name ?? "";
  const problem = { cause: "out-of-service", node, summary: "the node runs, and is marked as switched off" } as const;
  return isFenced(object)
    ? { ...problem, evidence: "computectl has fenced it, and it is back", next: ["computectl", "resume", node] }
    : {
        ...problem,
        evidence: `an operator or another tool has set the taint ${outOfService}; remove it once no evacuation is running`,
        next: ["kubectl", "taint", "node", node, `${outOfService}-`],
      };
}

/** A job's command may yet reboot the node that it has cordoned, so only the job may uncordon that. */
function sparingJob(node: V1Node, { name, host }: Row, problems: Problem[]): Problem[] {
  const job = jobStateOf(node);
  // Someone has given the host back by hand, so this cordon is a later one.
  const isEnabled = host !== undefined && !problems.some(({ cause }) => cause === "disabled");
  if (!job?.isCordoned || isEnabled) return problems;
  const evidence = `the job ${job.name} has cordoned it, and uncordons it at its end; if the job has stopped, run it again or give the host back`;
  const next: Words = ["computectl", "roll", "--drain", "--node", name];
  return problems.map((problem) => (problem.next[1] === "uncordon" ? { ...problem, evidence, next } : problem));
}

/** A manual pool's pods are outdated on purpose. */
function leftOutdated({ deployed }: Context, node: V1Node, members: Member[]): Problem[] {
  const left = members.filter(({ outdated, pool }) => outdated && !deployed.rolloutOf(pool).manual);
  if (left.length === 0) return [];
  const name = node.metadata?.name ?? "";
  const apps = left.map(({ app }) => app).sort();
  const problem = { cause: "outdated", node: name, summary: `outdated pods are running: ${apps.join(", ")}` };
  if (node.spec?.unschedulable) {
    const evidence = "rollouts skip a cordoned node; once it is uncordoned, the next `pulumi up` restarts them";
    return [{ ...problem, evidence, next: ["kubectl", "uncordon", name] }];
  }
  const evidence = "no rollout has restarted them yet; unless one is running, the next `pulumi up` does";
  return [{ ...problem, evidence, next: ["computectl", "roll", "--node", name] }];
}

async function troubleWith(
  { client, daemonSets, warnings }: Context,
  app: string,
  node: V1Node,
  member: Member | undefined,
): Promise<PodProblem | undefined> {
  if (!member) return whyAbsent(app, node, daemonSets, warnings);
  if (healthOf(member.pod).verdict === "ready") return undefined;
  const { name = "", uid = "" } = member.pod.metadata ?? {};
  return whyUnready(client, member, warnings.get(uid)).catch((error: unknown) => notChecked(error, describing(name)));
}

function patientOf({ client }: Context, node: V1Node, member: Member | undefined): Patient {
  const pod = (isReady(node) ? member?.pod : undefined) ?? {};
  return {
    node: node.metadata?.name ?? "",
    nodeIsReady: isReady(node),
    pool: member?.pool,
    pod: pod.metadata?.name ?? "",
    isReady: isReady(pod),
    runs: (container) =>
      pod.status?.containerStatuses?.some(({ name, state }) => name === container && state?.running) ?? false,
    ask: (container, command) => client.exec(pod, container, command),
  };
}

async function lookInside(context: Context, app: string, node: V1Node, member: Member | undefined): Promise<Examined> {
  const patient = patientOf(context, node, member);
  try {
    return (await context.checkups.find(({ daemon }) => daemon.app === app)?.examine(patient)) ?? {};
  } catch (error) {
    if (error instanceof NotUnderstood) return { findings: [ofOtherRelease(node, member?.outdated)] };
    return { findings: [notChecked(error, describing(patient.pod))] };
  }
}

/** The one rule for the pods of every other release, which a manual pool may keep for long. */
function ofOtherRelease({ metadata, spec }: V1Node, isOutdated = false): Problem {
  const node = metadata?.name ?? "";
  const problem = { cause: otherRelease, summary: "a pod is of another release, so the doctor cannot check it" };
  if (!isOutdated) {
    const evidence = "the pod is up to date, so use the computectl of the release that deployed the stack";
    return { ...problem, evidence, next: ["computectl", "--version"] };
  }
  return spec?.unschedulable
    ? {
        ...problem,
        evidence: "uncordon the node, which rollouts skip, and roll it",
        next: ["kubectl", "uncordon", node],
      }
    : { ...problem, evidence: "the pod is outdated; roll it first", next: ["computectl", "roll", "--node", node] };
}

function describing(pod: string): Words {
  return ["kubectl", "describe", "pod", pod];
}

function silenceOf({ metadata, status }: V1Node): PodProblem {
  const node = metadata?.name ?? "";
  const evidence =
    status?.conditions?.find(({ type }) => type === "Ready")?.message ?? "its kubelet has never reported";
  const next: Words = ["kubectl", "describe", "node", node];
  return { cause: "node-not-ready", node, summary: "the node is not ready", evidence, next };
}

/** One daemon waits for its certificate, and the next for that daemon. Only the start of such a chain is worth reading. */
function withoutSymptoms(problems: Problem[], { daemons }: Row): Problem[] {
  const inTrouble = Object.keys(daemons).filter((app) => daemons[app]?.state !== "ready");
  const explained = [...inTrouble, ...problems.map(({ cause }) => cause)];
  return problems.filter(({ awaited }) => !awaited || !explained.includes(awaited.kind));
}
