import { podOf } from "../model/pod";
import type { Policy } from "../model/policy";

export const hostNetworkDns: Policy = {
  name: "host-network-dns",
  description: "A pod on the host's network says whose DNS it uses.",
  level: "mandatory",
  inspect({ resource, report }) {
    const spec = podOf(resource)?.spec;
    if (!spec?.get("hostNetwork").flag()) return;
    const field = spec.get("dnsPolicy");
    if (!["", "ClusterFirst"].includes(field.text())) return;
    report({
      field,
      problem:
        "falls back to the node's resolver on the host's network, which knows no Service. " +
        "Set ClusterFirstWithHostNet, or Default if that is what you mean.",
    });
  },
};
