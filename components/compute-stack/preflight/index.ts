import { pluralOf } from "../../../lib/kube/paths";
import { CollectionRefusal, type Reader } from "../../../lib/kube/reader";
import type { LiveCluster } from "../../../lib/kube/schema";
import { absence, error, type Finding, notChecked, warning } from "../finding";
import type { Facts } from "../hard-stops/memory";
import type { Plan } from "../plan";
import { admissionChecks, noAdmissionApi } from "./admission";
import type { Check } from "./check";
import { copierChecks } from "./copier";
import { allDaemonSets, allNodes, nodeChecks, placement } from "./nodes";
import { isOurs, ownershipChecks } from "./ownership";
import { referenceChecks } from "./references";
import { watchChecks } from "./watch";

export interface Preflight {
  findings: Finding[];
  /** Tells clusters apart, however they are reached. */
  clusterId?: string;
  /** What a stack that remembers nothing must take as last applied. */
  inherited: Facts;
  nodeLabels?: Record<string, string>[];
}

const missingAddOns: Record<string, string> = {
  "admissionregistration.k8s.io/v1": noAdmissionApi,
  "cert-manager.io/v1": "cert-manager is missing: the cluster does not serve cert-manager.io/v1. Install it first.",
  "monitoring.coreos.com/v1":
    "The Prometheus operator is missing: the cluster does not serve PodMonitor and PrometheusRule in " +
    "monitoring.coreos.com/v1. Install it first, or turn monitoring.prometheus.enabled off.",
};

const namespaces = { apiVersion: "v1", kind: "Namespace" };

/** Everything that the cluster says against a plan. The calls run together, one for each kind of object. */
export async function preflight(plan: Plan, open: (cluster: LiveCluster) => Promise<Reader>): Promise<Preflight> {
  const { cluster } = plan.settings;
  if (!("context" in cluster)) return { findings: [], inherited: {} };
  const learned: Omit<Preflight, "findings"> = { inherited: {} };
  const checks = [
    ...admissionChecks(plan),
    ...identityChecks(plan, learned),
    namespaceCheck(plan),
    securityCheck(plan),
    ...scraperChecks(plan),
    ...ownershipChecks(plan),
    ...referenceChecks(plan),
    ...nodeChecks(plan),
    ...copierChecks(plan),
    ...watchChecks(plan),
    dryRunCheck(plan),
  ];
  try {
    const reader = await open(cluster);
    const findings = (await Promise.all(checks.map((check) => attempt(check, reader)))).flat();
    return { ...learned, findings: [...new Map(findings.map((finding) => [finding.message, finding])).values()] };
  } catch (failure) {
    const fault = `The cluster of context ${cluster.context} cannot be read: ${(failure as Error).message}.`;
    return { inherited: {}, findings: [absence(`${fault} Check cluster.context, your kubeconfig and your login.`)] };
  }
}

async function attempt(check: Check, reader: Reader): Promise<Finding[]> {
  try {
    return await check.run(reader);
  } catch (failure) {
    if (!(failure instanceof CollectionRefusal)) throw failure;
    const { apiVersion, kind } = failure.collection;
    if (failure.status === 403) return [notChecked(check.what, `this identity may not list ${pluralOf(kind)}`)];
    if (failure.status !== 404) throw failure;
    const upgrade = `The cluster does not serve ${kind} in ${apiVersion}. Upgrade it, or turn that API on.`;
    return [absence(missingAddOns[apiVersion] ?? upgrade)];
  }
}

/** These find nothing themselves. They tell the hard stops what only the cluster knows. */
function identityChecks({ settings, daemonSets }: Plan, learned: Omit<Preflight, "findings">): Check[] {
  const names = new Set(daemonSets.map(({ metadata }) => metadata?.name));
  const cluster: Check = {
    what: "that this is the cluster of the last update",
    async run(reader) {
      const system = (await reader.metadata(namespaces)).find(({ metadata }) => metadata?.name === "kube-system");
      learned.clusterId = system?.metadata?.uid;
      return [];
    },
  };
  const owner: Check = {
    what: "whether another stack made the DaemonSets",
    async run(reader) {
      const live = await reader.metadata({ ...allDaemonSets, namespace: settings.namespace });
      if (live.some((one) => isOurs(one) && names.has(one.metadata?.name))) learned.inherited.owner = "another-stack";
      return [];
    },
  };
  const pools: Check = {
    what: placement,
    async run(reader) {
      learned.nodeLabels = (await reader.metadata(allNodes)).map(({ metadata }) => metadata?.labels ?? {});
      return [];
    },
  };
  return [cluster, owner, pools];
}

function namespaceCheck({ settings: { namespace, createNamespace } }: Plan): Check {
  const enforce = "pod-security.kubernetes.io/enforce";
  return {
    what: `that namespace ${namespace} exists and admits the pods`,
    async run(reader) {
      if (createNamespace) return [];
      const found = (await reader.metadata(namespaces)).find(({ metadata }) => metadata?.name === namespace);
      if (!found) return [absence(`Namespace ${namespace} does not exist. Correct namespace, or set createNamespace.`)];
      const level = found.metadata?.labels?.[enforce] ?? "privileged";
      if (level === "privileged") return [];
      return [error(`Namespace ${namespace} has ${enforce}=${level}, which refuses the pods. Set it to privileged.`)];
    },
  };
}

/** A Prometheus that is shut out says so only as a target that is down. */
function scraperChecks({ settings: { monitoring }, hypervisors }: Plan): Check[] {
  const { enabled, allowFrom } = monitoring.exporter;
  const check: Check = {
    what: "that Prometheus may reach the exporter",
    async run(reader) {
      const existing = (await reader.metadata(namespaces)).map(({ metadata }) => metadata?.name);
      if (allowFrom.some(({ namespace }) => !namespace || existing.includes(namespace))) return [];
      return [
        warning(
          "monitoring.exporter.allowFrom names no namespace that exists, so nothing can scrape the exporter. Name Prometheus' own.",
        ),
      ];
    },
  };
  return hypervisors && enabled && monitoring.prometheus.enabled ? [check] : [];
}

/** So that what a takeover switched off is not forgotten. */
function securityCheck({ settings: { security } }: Plan): Check {
  const off = Object.entries(security).flatMap(([name, isOn]) => (isOn ? [] : `security.${name}`));
  const reminder = warning(`Switched off: ${off.join(", ")}. docs/takeover.md says when to turn each on.`);
  return { what: "what is switched off", run: () => Promise.resolve(off.length > 0 ? [reminder] : []) };
}

/** The provider passes over a dry run that it is refused, so a preview would look as if the server had agreed. */
function dryRunCheck({ settings: { namespace } }: Plan): Check {
  const what = "whether the API server accepts the objects (its dry run)";
  return {
    what,
    run: async (reader) =>
      (await reader.mayPatch({ ...allDaemonSets, namespace })) ? [] : [notChecked(what, "this identity may not write")],
  };
}
