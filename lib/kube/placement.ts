import type {
  KubernetesObject,
  V1DaemonSet,
  V1Node,
  V1NodeSelectorRequirement,
  V1Taint,
  V1Toleration,
} from "@kubernetes/client-node";

type Labels = Record<string, string | undefined>;

export function hasLabels({ metadata }: KubernetesObject, selector: Labels): boolean {
  return Object.entries(selector).every(([key, value]) => metadata?.labels?.[key] === value);
}

/** Whether a DaemonSet's node selector and required affinity take a node. Taints are not looked at. */
export function selects({ spec }: V1DaemonSet, node: KubernetesObject): boolean {
  const { nodeSelector = {}, affinity } = spec?.template.spec ?? {};
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  return (
    hasLabels(node, nodeSelector) &&
    (terms?.some(
      ({ matchExpressions = [], matchFields = [] }) =>
        matchExpressions.length + matchFields.length > 0 &&
        matchExpressions.every((requirement) => meets(requirement, node.metadata?.labels?.[requirement.key])) &&
        matchFields.every((requirement) => meets(requirement, node.metadata?.name)),
    ) ??
      true)
  );
}

function meets({ operator, values = [] }: V1NodeSelectorRequirement, value: string | undefined): boolean {
  const listed = value !== undefined && values.includes(value);
  const verdicts: Record<string, boolean> = {
    In: listed,
    NotIn: !listed,
    Exists: value !== undefined,
    DoesNotExist: value === undefined,
    Gt: Number(value) > Number(values[0]),
    Lt: Number(value) < Number(values[0]),
  };
  return verdicts[operator] ?? false;
}

/** Whether it also tolerates the node's taints with these effects. */
export function runsOn(daemonSet: V1DaemonSet | undefined, node: V1Node, effects: string[]): boolean {
  if (!daemonSet || !selects(daemonSet, node)) return false;
  const tolerations = daemonSet.spec?.template.spec?.tolerations ?? [];
  return (node.spec?.taints ?? [])
    .filter((taint) => effects.includes(taint.effect) && !isToleratedByDaemons(taint))
    .every((taint) => tolerations.some((toleration) => tolerates(toleration, taint)));
}

/** Kubernetes adds tolerations for its own taints, except that no pod starts on a node that is not ready. */
function isToleratedByDaemons({ key, effect }: V1Taint): boolean {
  const [, reason] = /^node\.kubernetes\.io\/(.*)/.exec(key) ?? [];
  if (reason === "not-ready" || reason === "unreachable") return effect === "NoExecute";
  return reason !== undefined && /-pressure$|^unschedulable$|^network-unavailable$/.test(reason);
}

function tolerates({ key, operator, value = "", effect }: V1Toleration, taint: V1Taint): boolean {
  return (
    (!effect || effect === taint.effect) &&
    (!key || key === taint.key) &&
    (operator === "Exists" || value === (taint.value ?? ""))
  );
}
