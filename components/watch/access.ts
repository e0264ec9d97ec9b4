import { accessFor } from "../../lib/workload/access";
import type { Manifest } from "../../lib/workload/manifest";
import type { Rule } from "../../lib/workload/snapshot";
import type { WatchSettings } from "./schema";

/** Of the Deployment, its account and its ConfigMap. */
export const watchName = "compute-watch";

/** All that `computectl watch` asks of Kubernetes. */
export function watchAccess({ namespace, watch: { dryRun }, bmcSecret }: WatchSettings, record: Manifest): Manifest[] {
  const core = { apiGroups: [""] };
  const leases = { apiGroups: ["coordination.k8s.io"], resources: ["leases"] };
  const follow = ["get", "list", "watch"];
  const rules: Rule[] = [
    { ...core, resources: ["nodes"], verbs: dryRun ? follow : [...follow, "patch"], isClusterWide: true },
    { ...leases, verbs: follow, namespace: "kube-node-lease" },
    // Where Kubernetes keeps those of a Node.
    { ...core, resources: ["events"], verbs: ["create"], namespace: "default" },
    { ...core, resources: ["configmaps"], resourceNames: [record.metadata.name], verbs: ["get"] },
    ...(bmcSecret ? [{ ...core, resources: ["secrets"], resourceNames: [bmcSecret], verbs: ["get"] }] : []),
    { ...core, resources: ["pods"], verbs: ["list", "watch"] },
    { ...core, resources: ["pods/exec"], verbs: ["get", "create"] },
    { apiGroups: ["apps"], resources: ["daemonsets", "controllerrevisions"], verbs: ["list"] },
    // Not by name, since each host that is evacuated has one.
    { ...leases, verbs: ["get", "create", "update"] },
  ];
  return accessFor({ name: watchName }, namespace, rules);
}
