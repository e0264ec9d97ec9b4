import type { KubernetesObject, V1DaemonSet, V1NodeSelectorRequirement } from "@kubernetes/client-node";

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
