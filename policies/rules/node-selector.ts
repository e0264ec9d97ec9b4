import { formatLabels, isConfinedToAny, setsPlacement } from "../model/placement";
import { type Pod, podOf } from "../model/pod";
import type { Policy } from "../model/policy";
import type { Resource } from "../model/resource";

export const nodeSelector: Policy = {
  name: "node-selector",
  displayName: "Workloads run on approved nodes",
  description: "Every workload is confined to nodes with an approved set of labels.",
  level: "mandatory",
  severity: "high",
  url: "https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/",
  remediationSteps:
    "Give the pod a nodeSelector with every label of an approved selector, or approve its labels in the grants file.",
  inspect({ resource, settings, report, attempt }) {
    const pod = podOf(resource);
    if (!pod) return;

    attempt("nodeName", () => {
      const field = pod.spec.get("nodeName");
      // In a pod that was read back from a cluster, the scheduler wrote the name.
      const wasScheduled = resource.kind === "Pod" && resource.root.has("status", "phase");
      if (field.text() && !wasScheduled) {
        report({ check: "nodeName", field, problem: "bypasses the scheduler. Select the node by its labels instead." });
      }
    });

    attempt("nodeSelector", () => {
      const field = pod.spec.get("nodeSelector");
      const leavesPlacementAlone = resource.isPatch && !setsPlacement(pod) && !canCreate(resource, pod);
      const approved = Object.values(settings.approvedSelectors);
      if (leavesPlacementAlone || isConfinedToAny(pod, approved)) return;
      report({
        check: "nodeSelector",
        field,
        problem:
          `does not confine the pod to approved nodes. Select ${[...new Set(approved.map(formatLabels))].join(" or ")}, ` +
          `or add its own labels to "node-selector".approved.`,
      });
    });
  },
};

/** Pulumi creates the object of a patch if there is none, provided that the patch has all that Kubernetes requires. */
function canCreate({ group, root }: Resource, { spec }: Pod): boolean {
  return spec.get("containers").isSet && (group !== "apps" || root.get("spec", "selector").isSet);
}
