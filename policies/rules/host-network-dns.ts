import { podOf } from "../model/pod";
import type { Policy } from "../model/policy";

export const hostNetworkDns: Policy = {
  name: "host-network-dns",
  displayName: "Pods on the host's network choose their DNS",
  description: "A pod on the host's network sets a dnsPolicy that chooses between the cluster's DNS and the node's.",
  level: "mandatory",
  severity: "low",
  url: "https://kubernetes.io/docs/concepts/services-networking/dns-pod-service/",
  remediationSteps: "Set dnsPolicy to ClusterFirstWithHostNet, or to Default for the node's resolver.",
  inspect({ resource, report }) {
    const spec = podOf(resource)?.spec;
    if (!spec?.get("hostNetwork").flag()) return;
    const field = spec.get("dnsPolicy");
    if (!["", "ClusterFirst"].includes(field.text())) return;
    report({
      field,
      problem:
        "falls back to the node's resolver on the host's network, which cannot resolve Services. " +
        "Set ClusterFirstWithHostNet, or Default if that is what you mean.",
    });
  },
};
