import type { types } from "@pulumi/kubernetes";
import { sortedEntries } from "../settings/text";

/** For a pod with credentials that a hypervisor's kubelet should not see, if there is another node for it. */
export function offHypervisors(selector: Record<string, string>): types.input.core.v1.Affinity {
  const preferences = sortedEntries(selector).map(([key, value]) => ({
    weight: 100,
    preference: { matchExpressions: [{ key, operator: "NotIn", values: [value] }] },
  }));
  return { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: preferences } };
}
