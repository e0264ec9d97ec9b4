import type { z } from "zod";
import type { ConfigMapRef, SecretRef } from "../../lib/settings/credentials";
import { tolerations } from "../../lib/settings/daemon-settings";
import { integer, nodeSelector, objectName, section, toggle } from "../../lib/settings/fields";
import type { Problem } from "../../lib/settings/problems";
import type { Site } from "../../lib/settings/site";

const credentials = section({
  secret: objectName.describe(
    "A Secret with an administrator's `OS_*` variables as its keys, such as the charts' `keystone-keystone-admin`. No hypervisor's pod may use it.",
  ),
});

export const watch = section({
  enabled: toggle
    .default(false)
    .describe(
      "Deploys `computectl watch`, which drains cordoned hypervisors and evacuates dead ones. It needs `watch.credentials` and `images.watch`.",
    ),
  credentials: credentials.optional().describe("The OpenStack administrator as whom `computectl watch` moves guests."),
  dryRun: toggle.default(false).describe("Makes `computectl watch` only report what it would do."),
  hostsPerHour: integer(1, 1000)
    .default(3)
    .describe("How many dead hosts may be evacuated within an hour before `computectl watch` stands still."),
  nodeSelector: nodeSelector
    .prefault({ "openstack-control-plane": "enabled" })
    .describe("The labels of the nodes that may run `computectl watch`. Among them, it avoids hypervisors."),
  tolerations: tolerations
    .refine(
      (all) => all.every(({ key }) => key !== undefined && !key.startsWith("node.kubernetes.io/")),
      "would keep a pod on a dead or cordoned node; give each a key, and none under node.kubernetes.io/",
    )
    .prefault([{ key: "node-role.kubernetes.io/control-plane", operator: "Exists", effect: "NoSchedule" }])
    .describe("Tolerations for the pods of `computectl watch`."),
  priorityClassName: objectName.default("system-cluster-critical").describe("The name of the pods' PriorityClass."),
}).prefault({});

type Watch = z.output<typeof watch>;

/** It works from a stack's record, so only a ComputeStack makes it. */
export interface WatchSettings extends Pick<Site, "namespace" | "images" | "nodes"> {
  watch: Required<Watch>;
  /** The control plane's. */
  ca?: ConfigMapRef | SecretRef;
  bmcSecret?: string;
  prometheus: { enabled: boolean; labels: Record<string, string> };
}

export function watchProblems({ watch, images }: Pick<Site, "images"> & { watch: Watch }): Problem[] {
  if (!watch.enabled) return [];
  const noCredentials = {
    path: ["watch", "credentials"],
    message: "is missing; set it to { secret: NAME }, a Secret with an administrator's OS_* variables",
  };
  const noImage = {
    path: ["images", "watch"],
    message:
      "is missing, and has no default; build the Containerfile's target watch (docs/images.md), and name it here",
  };
  return [...(watch.credentials ? [] : [noCredentials]), ...(images.watch ? [] : [noImage])];
}
