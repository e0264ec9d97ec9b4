import type { Grant } from "../model/policy";

export const defaultNamespace = "openstack";

export const defaultSelectors = {
  hypervisors: { "openstack-compute-node": "enabled" },
  keepalived: { "openstack-control-plane": "enabled" },
};

/** A grant that follows the grants file's namespace, and its selector of this name. */
export interface BuiltInGrant extends Omit<Grant, "namespace" | "nodeSelector"> {
  nodes: keyof typeof defaultSelectors;
}

export const builtInGrants: Record<string, { byDefault: boolean; grants: BuiltInGrant[] }> = {
  keepalived: {
    byDefault: true,
    grants: [
      {
        workload: "DaemonSet/compute-keepalived",
        nodes: "keepalived",
        containers: ["keepalived"],
        allow: ["hostNetwork", "capability:NET_ADMIN", "capability:NET_RAW"],
        reason: "Adds addresses to the node's interfaces, and speaks VRRP on a raw socket.",
      },
    ],
  },
};
