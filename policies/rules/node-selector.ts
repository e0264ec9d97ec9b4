import { formatLabels, isConfinedToAny } from "../model/placement";
import { podOf } from "../model/pod";
import type { Policy } from "../model/policy";

export const nodeSelector: Policy = {
  name: "node-selector",
  description: "Every workload is confined to nodes with an approved set of labels.",
  level: "mandatory",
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
      const leavesPlacementAlone = resource.isPatch && !field.isSet && !pod.spec.get("affinity", "nodeAffinity").isSet;
      const approved = Object.values(settings.approvedSelectors);
      if (leavesPlacementAlone || isConfinedToAny(pod, approved)) return;
      report({
        check: "nodeSelector",
        field,
        problem:
          `does not confine the pod to approved nodes. Select ${approved.map(formatLabels).join(" or ")}, ` +
          `or add its own labels to "node-selector".approved.`,
      });
    });
  },
};
