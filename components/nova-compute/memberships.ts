// What a pool's pod has if its hosts join a zone or aggregates. No other pod has any of it, so none restarts for it.
import { join } from "node:path";
import type { Site } from "../../lib/settings/site";
import { confined, type Container, helperResources, nobody, nodeIdentity, script } from "../../lib/workload/containers";
import { apiToken, type Files, memory, type Mount } from "../../lib/workload/mounts";
import { readScript, type Rule, snapshot } from "../../lib/workload/snapshot";
import type { NovaComputeSettings } from "./schema";

const scripts = ["aggregates.py", "follow_zone.py", "with_aggregates.py"];
const zoneFile = memory("zone", "/zone");

/** The label that gives a host its availability zone, if the stack manages those. */
export function availabilityZoneLabel({ nodes }: Pick<Site, "nodes">): string | undefined {
  return nodes.availabilityZones ? nodes.zoneLabel : undefined;
}

export function hasMemberships({ nodes, nova }: NovaComputeSettings): boolean {
  return nodes.availabilityZones || nova.aggregates !== undefined;
}

export function membershipFiles(settings: NovaComputeSettings): Files {
  if (!hasMemberships(settings)) return {};
  return Object.fromEntries(scripts.map((name) => [name, readScript(join(__dirname, "scripts/optional", name))]));
}

export function zoneRules({ nodes }: NovaComputeSettings): Rule[] {
  return nodes.availabilityZones
    ? [{ apiGroups: [""], resources: ["nodes"], verbs: ["watch"], isClusterWide: true }]
    : [];
}

/** For the nova-compute container. */
export function zoneMounts({ nodes }: NovaComputeSettings): Mount[] {
  return nodes.availabilityZones ? [{ ...zoneFile, readOnly: true }] : [];
}

/** A container of its own, because none that runs as QEMU's user may have a token. */
export function zoneContainers(settings: NovaComputeSettings, image: string): Container[] {
  const label = availabilityZoneLabel(settings);
  if (!label) return [];
  return [
    {
      name: "zone",
      image,
      command: script("follow_zone.py", label),
      env: nodeIdentity,
      resources: helperResources,
      securityContext: confined(nobody, nobody),
      mounts: [snapshot, zoneFile, apiToken],
    },
  ];
}
