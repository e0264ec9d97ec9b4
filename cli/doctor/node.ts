// One node's row of the table, and its problems.
import type { V1DaemonSet, V1Node } from "@kubernetes/client-node";
import type { Plan } from "../../components/compute-stack/offline";
import type { Client } from "../../lib/kube/client";
import { isReady } from "../../lib/kube/pods";
import type { Member } from "../../lib/rollout/fleet";
import { defaultPool } from "../../lib/settings/pools";
import { certificatesOf, guestsOf } from "../reports";
import { daemonsFor, whyAbsent } from "./absences";
import { addressesOf, type Gateway, gatewayOf, type Silence } from "./addresses";
import { certificateProblems, guestProblems, timeOf } from "./hypervisor";
import { isRunning, whyUnready } from "./pods";
import type { Cause, Problem } from "./problem";

export interface Row {
  name: string;
  /** Only a hypervisor has one. */
  pool?: string;
  daemons: Partial<Record<string, { state: "ready" | Cause; outdated: boolean }>>;
  certificateExpires?: string;
  guests?: number;
  addresses: string[];
}

export interface Examination {
  row: Row;
  problems: Problem[];
  gateway: Gateway | Silence;
}

/** What was read once for the whole fleet. */
export interface Context {
  client: Client;
  plan: Plan;
  /** Those in the cluster. */
  daemonSets: V1DaemonSet[];
  /** Kubernetes' latest about each object, by uid. */
  warnings: Map<string, string>;
}

/** Runs at most three commands in a libvirt pod, two in a keepalived pod and one in any other, and none on a dead node. */
export async function examineNode(context: Context, node: V1Node, members: Member[]): Promise<Examination> {
  const name = node.metadata?.name ?? "";
  const apps = new Set([...daemonsFor(context.plan, node), ...members.map(({ app }) => app)]);
  const pool = node.metadata?.labels?.[context.plan.settings.nodes.poolLabel] ?? defaultPool;
  const row: Row = { name, pool: apps.has("libvirt") ? pool : undefined, daemons: {}, addresses: [] };
  const examination: Examination = isReady(node)
    ? { row, problems: [], gateway: "not running" }
    : { row, problems: [silenceOf(node)], gateway: "unknown" };

  for (const app of apps) {
    // While a node changes pool, it has two pods of a daemon.
    const own = members.filter((member) => member.app === app);
    const member = own.find(({ pod }) => !pod.metadata?.deletionTimestamp) ?? own[0];
    const outdated = member?.outdated ?? false;
    if (!isReady(node)) {
      row.daemons[app] = { state: "node-not-ready", outdated };
      continue;
    }
    const trouble = member
      ? await troubleWith(context, member)
      : [whyAbsent(app, node, context.daemonSets, context.warnings)];
    const inside = member ? await lookInside(context, member, examination).catch(notChecked) : [];
    row.daemons[app] = { state: trouble[0]?.cause ?? "ready", outdated };
    examination.problems.push(...[...trouble, ...inside].map((problem) => ({ ...problem, node: name, daemon: app })));
  }
  return { ...examination, problems: withoutSymptoms(examination.problems) };
}

async function troubleWith({ client, warnings }: Context, member: Member): Promise<Problem[]> {
  if (isReady(member.pod)) return [];
  return whyUnready(client, member, warnings.get(member.pod.metadata?.uid ?? "")).then((one) => [one], notChecked);
}

function notChecked(error: unknown): Problem[] {
  const next: Problem["next"] = ["kubectl", "auth", "can-i", "create", "pods", "--subresource=exec"];
  return [{ cause: "not-checked", summary: "a pod cannot be asked", evidence: (error as Error).message, next }];
}

function silenceOf({ metadata, status }: V1Node): Problem {
  const node = metadata?.name ?? "";
  const evidence =
    status?.conditions?.find(({ type }) => type === "Ready")?.message ?? "its kubelet has never reported";
  const next: Problem["next"] = ["kubectl", "describe", "node", node];
  return { cause: "node-not-ready", node, summary: "the node is not ready", evidence, next };
}

/** Fills in what only the pod can tell. */
async function lookInside({ client, plan }: Context, member: Member, examination: Examination): Promise<Problem[]> {
  const { row } = examination;
  const { app, pod, node } = member;
  if (isRunning(pod, "keepalived")) {
    // It stays so if the question fails.
    examination.gateway = "unknown";
    examination.gateway = await gatewayOf(client, member);
    row.addresses = addressesOf(plan.settings.keepalived?.instances ?? {}, examination.gateway);
  }
  if (app !== "libvirt") return [];
  const [certificates, guests] = await Promise.all([
    isRunning(pod, "certificates") ? certificatesOf(client, member) : undefined,
    isRunning(pod, "libvirt") ? guestsOf(client, member) : undefined,
  ]);
  if (certificates?.notAfter) row.certificateExpires = timeOf(certificates.notAfter);
  if (guests) row.guests = guests.length;
  return [...(certificates ? certificateProblems(certificates) : []), ...guestProblems(node, guests ?? [])];
}

/** libvirt waits for its certificates, and nova for libvirt. Only the start of that chain is worth reading. */
function withoutSymptoms(problems: Problem[]): Problem[] {
  const hasNoCertificate = problems.some(({ cause }) => cause === "certificate");
  const hasNoLibvirt = problems.some(({ daemon, cause }) => daemon === "libvirt" && cause !== "old-qemu");
  const explained = [...(hasNoCertificate ? ["certificate"] : []), ...(hasNoLibvirt ? ["libvirt"] : [])];
  return problems.filter(({ awaited }) => !awaited || !explained.includes(awaited.kind));
}
