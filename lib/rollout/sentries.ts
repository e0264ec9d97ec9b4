// `kubectl drain` goes on after a refused cordon, and passes over a DaemonSet's pods. It fails only at an eviction. So with
// the drain guard each hypervisor has a pod that has ended long ago, and is there only for its eviction to be refused.
import type { V1DaemonSet, V1Node, V1Pod } from "@kubernetes/client-node";
import type { Daemon } from "../daemon";
import { drainedMark, sentryApp, sentryPrefix } from "../guard";
import type { Client } from "../kube/client";
import { selects } from "../kube/placement";
import { isReady } from "../kube/pods";
import { labels } from "../labels";
import { idleSpec } from "./pull";

/** Those of the hypervisors among `nodes` that are ready and not drained. */
export function sentriesFor(nodes: V1Node[], daemonSets: V1DaemonSet[], daemons: Daemon[]): V1Pod[] {
  const keeper = daemons.find(({ role }) => role === "virtualization")?.app;
  const keepers = daemonSets.filter(({ metadata }) => metadata?.labels?.[labels.app] === keeper);
  return nodes
    .filter((node) => isReady(node) && node.metadata?.annotations?.[drainedMark] === undefined)
    .flatMap((node) => keepers.filter((set) => selects(set, node)).map((set) => sentryOf(node, set)));
}

export async function missingSentries(client: Client, daemonSets: V1DaemonSet[], daemons: Daemon[]): Promise<V1Pod[]> {
  const posted = new Set((await client.podsOf(sentryApp)).map(({ metadata }) => metadata?.name));
  return sentriesFor(await client.nodes(), daemonSets, daemons).filter(({ metadata }) => !posted.has(metadata?.name));
}

function sentryOf({ metadata: node }: V1Node, { metadata, spec }: V1DaemonSet): V1Pod {
  const template = spec?.template.spec ?? { containers: [] };
  return {
    metadata: {
      name: sentryPrefix + (node?.name ?? ""),
      // Not `partOf`: whoever waits for the stack's pods to leave a node would wait for ever.
      labels: { [labels.app]: sentryApp },
      // It goes with the DaemonSet, which is not its controller.
      ownerReferences: [
        { apiVersion: "apps/v1", kind: "DaemonSet", name: metadata?.name ?? "", uid: metadata?.uid ?? "" },
      ],
    },
    // Kubernetes deletes even a pod that has ended for a taint, such as that of a long reboot.
    spec: {
      ...idleSpec(node?.name ?? "", template, template.containers.slice(0, 1)),
      tolerations: [{ operator: "Exists" }],
    },
  };
}
