// The containers that follow Kubernetes' objects and leave what they see in a file for nova.
// They are apart from it, because no container that runs as QEMU's user may have a token.
import type { Site } from "../../lib/settings/site";
import { confined, type Container, helperResources, nobody, nodeIdentity, script } from "../../lib/workload/containers";
import { apiToken, memory, type Mount } from "../../lib/workload/mounts";
import { gateFor, type Rule, snapshot } from "../../lib/workload/snapshot";

type Settings = Pick<Site, "namespace" | "network" | "nodes">;

interface Watcher {
  /** Of its container, and of the folder that has its file. */
  name: string;
  command: string[];
  rule: Rule;
}

/** The label that gives a host its availability zone, if the stack manages those. */
export function availabilityZoneLabel({ nodes }: Pick<Site, "nodes">): string | undefined {
  return nodes.availabilityZones ? nodes.zoneLabel : undefined;
}

function watchersOf(settings: Settings): Watcher[] {
  const watchers: Watcher[] = [];
  const label = availabilityZoneLabel(settings);
  const { agent, agentNamespace } = gateFor(settings);
  if (label) {
    const rule: Rule = { apiGroups: [""], resources: ["nodes"], verbs: ["watch"], isClusterWide: true };
    watchers.push({ name: "zone", command: script("follow_zone.py", label), rule });
  }
  if (agent) {
    // The gate's rule lets it list them.
    const rule = { apiGroups: [""], resources: ["pods"], verbs: ["watch"], namespace: agentNamespace };
    watchers.push({ name: "network", command: script("follow_agent.py"), rule });
  }
  return watchers;
}

const folderOf = ({ name }: Watcher): Mount => memory(name, `/${name}`);

export function watcherRules(settings: Settings): Rule[] {
  return watchersOf(settings).map(({ rule }) => rule);
}

/** For the nova-compute container. */
export function watcherMounts(settings: Settings): Mount[] {
  return watchersOf(settings).map((watcher) => ({ ...folderOf(watcher), readOnly: true }));
}

export function watcherContainers(settings: Settings, image: string): Container[] {
  return watchersOf(settings).map((watcher) => ({
    name: watcher.name,
    image,
    command: watcher.command,
    env: nodeIdentity,
    resources: helperResources,
    securityContext: confined(nobody, nobody),
    mounts: [snapshot, folderOf(watcher), apiToken],
  }));
}
