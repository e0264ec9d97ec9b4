import { isConfinedTo } from "../model/placement";
import { type Pod, podOf } from "../model/pod";
import type { Policy } from "../model/policy";

export const hypervisorSurge: Policy = {
  name: "hypervisor-surge",
  displayName: "One copy of a daemon on each node",
  description: "An update never runs two copies of a hypervisor's daemon on one node.",
  level: "mandatory",
  severity: "high",
  url: "https://kubernetes.io/docs/tasks/manage-daemon/update-daemon-set/",
  remediationSteps: "Set maxSurge to 0 and maxUnavailable to 1 or more, or use the strategy OnDelete.",
  inspect({ resource, settings, report }) {
    const pod = resource.kind === "DaemonSet" && podOf(resource);
    if (!pod) return;
    const strategy = resource.root.get("spec", "updateStrategy");
    if (strategy.get("type").text() === "OnDelete") return;
    const field = strategy.get("rollingUpdate", "maxSurge");
    if (/^0*%?$/.test(field.text())) return;
    if (resource.isPatch || isConfinedTo(pod, settings.approvedSelectors.hypervisors) || sharesTheHost(pod)) {
      report({ field, problem: "starts a second copy beside the first, on the same sockets and state. Set it to 0." });
    }
  },
};

function sharesTheHost({ spec }: Pod): boolean {
  const volumes = spec.get("volumes").items();
  return (
    ["hostNetwork", "hostPID"].some((key) => spec.get(key).flag()) ||
    volumes.some((volume) => volume.get("hostPath").isSet)
  );
}
