// Holds a step in replacing a CA back until the fleet is ready for it, and waits until the fleet has taken it.
import { setTimeout as sleep } from "node:timers/promises";
import type { KubernetesObject, V1Pod } from "@kubernetes/client-node";
import { mapAtOnce } from "../../lib/at-once";
import { groups } from "../../lib/groups";
import type { Client } from "../../lib/kube/client";
import { isReady, nodeOf } from "../../lib/kube/pods";
import type { Reader } from "../../lib/kube/reader";
import { labels } from "../../lib/labels";
import { authoritiesOf, spellIssuer } from "../../lib/settings/authorities";
import { type IssuerRef, type Purpose, purposes, type Signers } from "../../lib/settings/signers";
import { few } from "../../lib/settings/text";
import { anyFailure, Timeout, until } from "../../lib/wait";
import { libvirtDaemon } from "../libvirt/daemon";
import { conflictWith, lagBehind, trustQuestion, trustReport } from "../libvirt/trust";
import { error, type Finding, notChecked } from "./finding";
import { stopUnlessAllowed } from "./hard-stops";
import { abandonedIssuer, casualties, onlyAdds, overlaps, runbook } from "./hard-stops/authorities";
import type { Facts } from "./hard-stops/memory";
import type { Plan } from "./plan";

type Fleet = Pick<Client, "may" | "nodes" | "pods" | "exec">;

interface Straggler {
  node: string;
  /** Completes a sentence that begins with the node. */
  reason: string;
  /** What its agent says. */
  trouble?: string;
  /** No wait will help. */
  isLeftBehind?: true;
}

export interface Update {
  applied: Facts;
  wanted: Facts;
  isPreview: boolean;
  /** Called only if the update takes such a step. */
  open: () => Promise<{ fleet: Fleet; reader: Pick<Reader, "whole"> }>;
}

const nodesAtOnce = 32;
const pauseSeconds = 5;

/** The hard stops for steps that are in the right order, but that a node or a client is not ready for. */
export async function earlySteps({ settings, hypervisors, advice }: Plan, update: Update): Promise<Finding[]> {
  const steps = purposes.flatMap((purpose) => {
    const name = `issuers.${purpose}`;
    const [old, current] = [update.applied[name], update.wanted[name]];
    return old && current && overlaps(old, current) && !onlyAdds(old, current) ? { purpose, name, old, current } : [];
  });
  if (!hypervisors || steps.length === 0) return [];

  const { fleet, reader } = await update.open();
  if (!(await fleet.may({ verb: "create", resource: "pods", subresource: "exec" }))) {
    const [what, why] = ["whether the nodes are ready for this step of a CA's rotation", "this identity may not exec"];
    return [update.isPreview ? notChecked(what, why) : error(`Cannot tell ${what}, because ${why} in pods.`)];
  }
  const findings = steps.map(async ({ purpose, name, old, current }) => {
    const [behind, clients] = await Promise.all([
      stragglers(fleet, hypervisors[0].issuers, [purpose], conflictWith),
      clientsOf(reader, settings.namespace, abandonedIssuer(purpose, old, current)),
    ]);
    const obstacles = [...describe(behind), ...clients].map((line) => `  ${line}`);
    const remedy = behind.length > 0 ? "Wait for those nodes, mend them or retire them" : "Move those clients first";
    const harm = [
      `${name} changes from ${old} to ${current}.`,
      `It is too early for this step, and ${casualties[purpose]} would fail:`,
      ...obstacles,
      `${remedy}: see ${runbook}. The present step can stay for as long as that takes.`,
    ];
    return obstacles.length > 0 ? stopUnlessAllowed(name, old, harm.join("\n"), settings.allowChangeFrom, advice) : [];
  });
  return (await Promise.all(findings)).flat();
}

export interface Voice {
  progress: (message: string) => void;
  warn: (message: string) => void;
}

/** Ends when every node that can follow the stack's CAs has. It fails once no further node has for `seconds`. */
export async function awaitNodes(
  fleet: Fleet,
  signers: Signers,
  seconds: number,
  voice: Voice,
  signal?: AbortSignal,
): Promise<void> {
  const lead = "The nodes are taking up the stack's CAs";
  let awaited: Set<string> | undefined;
  const look = async (): Promise<Set<string> | string> => {
    const behind = await stragglers(fleet, signers, purposes, lagBehind, awaited);
    for (const line of describe(behind.filter(({ isLeftBehind }) => isLeftBehind))) {
      voice.warn(`Left behind by the change of CAs: ${line}`);
    }
    const following = behind.filter(({ isLeftBehind }) => !isLeftBehind);
    return following.length === awaited?.size
      ? describe(following).join(" ")
      : new Set(following.map(({ node }) => node));
  };
  const report = (message: string): void => {
    voice.progress(`${lead}: ${message}`);
  };
  try {
    while (awaited?.size !== 0)
      awaited = await until(
        { seconds, report, signal, outlasts: anyFailure, pause: () => sleep(pauseSeconds * 1000) },
        look,
      );
  } catch (failure) {
    if (!(failure instanceof Timeout)) throw failure;
    const next = "They keep trying, and `computectl doctor` shows what is wrong. Then run `pulumi up` again.";
    throw new Error(`${lead}, but ${failure.message} ${next}`, { cause: failure });
  }
}

async function stragglers(
  fleet: Fleet,
  signers: Signers,
  asked: readonly Purpose[],
  fault: typeof lagBehind,
  among?: Set<string>,
): Promise<Straggler[]> {
  const [nodes, pods] = await Promise.all([fleet.nodes(), fleet.pods()]);
  const alive = new Set(nodes.filter(isReady).map(({ metadata }) => metadata?.name));
  const examine = async (pod: V1Pod): Promise<Straggler | []> => {
    const node = nodeOf(pod);
    if (!alive.has(node)) return { node, reason: "is not ready, and cannot be asked", isLeftBehind: true };
    try {
      const { container, command } = trustQuestion;
      const { trouble, trust } = trustReport.parse(JSON.parse(await fleet.exec(pod, container, command)));
      if (!trust) {
        return { node, reason: "has a libvirt pod of an earlier release; run `computectl roll`", isLeftBehind: true };
      }
      const [reason] = trust
        .filter(({ purpose }) => asked.includes(purpose))
        .flatMap((held) => fault(authoritiesOf(signers, held.purpose), held) ?? []);
      return reason ? { node, reason, trouble } : [];
    } catch (failure) {
      return { node, reason: "cannot be asked", trouble: (failure as Error).message };
    }
  };
  const ofLibvirt = pods.filter(
    (pod) => pod.metadata?.labels?.[labels.app] === libvirtDaemon.app && (among?.has(nodeOf(pod)) ?? true),
  );
  const found = (await mapAtOnce(nodesAtOnce, ofLibvirt, examine)).flat();
  // A node that changes pool has two pods for a while.
  return [...new Map(found.map((one) => [one.node, one])).values()];
}

/** A sentence for each reason, with the words of the first node that has it. */
function describe(all: Straggler[]): string[] {
  return groups(all, ({ reason }) => reason).map((alike) => {
    const [{ reason, trouble }] = alike;
    const nodes = few(alike.map(({ node }) => node));
    return `${alike.length > 1 ? `Each of ${nodes}` : nodes} ${reason}${trouble ? ` (${trouble})` : ""}.`;
  });
}

interface Certificate extends KubernetesObject {
  spec: { issuerRef: Pick<IssuerRef, "name"> & Partial<IssuerRef>; usages?: string[] };
}

/** Such as the console proxy, or a chart's hypervisor. Only their Certificates show them. */
async function clientsOf(reader: Pick<Reader, "whole">, namespace: string, issuer?: string): Promise<string[]> {
  if (!issuer) return [];
  const all = await reader.whole<Certificate>({ apiVersion: "cert-manager.io/v1", kind: "Certificate", namespace });
  return all
    .filter(({ spec }) => spec.usages?.includes("client auth"))
    .filter(({ spec }) => spellIssuer({ kind: "Issuer", group: "cert-manager.io", ...spec.issuerRef }) === issuer)
    .map(
      ({ metadata, spec }) =>
        `Certificate ${metadata?.name ?? ""} still comes from ${spec.issuerRef.name}. Its client needs the other issuer, and must trust both CAs.`,
    );
}
