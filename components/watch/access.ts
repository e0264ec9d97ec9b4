import { accessFor } from "../../lib/workload/access";
import type { Manifest } from "../../lib/workload/manifest";
import type { Rule } from "../../lib/workload/snapshot";
import type { WatchSettings } from "./schema";

/** Of the Deployment, its account, its ConfigMap and its leader's Lease. */
export const watchName = "compute-watch";

/** All that `computectl watch` asks of Kubernetes. */
export function watchAccess({ namespace, watch: { dryRun }, bmcSecret }: WatchSettings, record: Manifest): Manifest[] {
  const core = { apiGroups: [""] };
  const leases = { apiGroups: ["coordination.k8s.io"], resources: ["leases"] };
  const follow = ["get", "list", "watch"];
  const ownLeases = [dryRun ? `${watchName}-dry-run` : watchName, "compute-nodes", "compute-rollout"];
  const rules: Rule[] = [
    { ...core, resources: ["nodes"], verbs: [...follow, "patch"], isClusterWide: true },
    { ...leases, verbs: follow, namespace: "kube-node-lease" },
    // Where Kubernetes keeps those of a Node.
    { ...core, resources: ["events"], verbs: ["create"], namespace: "default" },
    { ...core, resources: ["configmaps"], resourceNames: [record.metadata.name], verbs: ["get"] },
    ...(bmcSecret ? [{ ...core, resources: ["secrets"], resourceNames: [bmcSecret], verbs: ["get"] }] : []),
    { ...core, resources: ["pods"], verbs: ["list", "watch"] },
    { ...core, resources: ["pods/exec"], verbs: ["get", "create"] },
    { apiGroups: ["apps"], resources: ["daemonsets", "controllerrevisions"], verbs: ["list"] },
    { ...leases, resourceNames: ownLeases, verbs: ["get", "update"] },
    // RBAC cannot limit this by name.
    { ...leases, verbs: ["create"] },
  ];
  return accessFor({ name: watchName }, namespace, rules);
}
