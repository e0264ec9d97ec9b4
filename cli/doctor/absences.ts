import { servesGuests } from "../../lib/daemon";
// Daemons that a node should run, and does not.
import type { V1DaemonSet, V1Node } from "@kubernetes/client-node";
import type { Deployed } from "../../lib/hypervisors/deployed";
import { hasLabels, runsOn, selects } from "../../lib/kube/placement";
import { labels } from "../../lib/labels";
import type { PodProblem } from "./problem";

/** A hypervisor should run libvirt and nova even if its label names an undeclared pool. */
export function daemonsFor({ record, daemons }: Deployed, daemonSets: V1DaemonSet[], node: V1Node): string[] {
  const isHypervisor = Object.keys(record.pools).length > 0 && hasLabels(node, record.nodes.selector);
  const own = daemonSets.filter(({ metadata }) => record.daemonSets.includes(metadata?.name ?? ""));
  const declared = own.filter((daemonSet) => selects(daemonSet, node)).map(appOf);
  const essential = daemons.filter((daemon) => servesGuests({ daemon })).map(({ app }) => app);
  return isHypervisor ? [...essential, ...declared] : declared;
}

const appOf = ({ metadata }: V1DaemonSet): string => metadata?.labels?.[labels.app] ?? "";

/** `warnings` has the latest warning Event of each object, by uid. */
export function whyAbsent(
  app: string,
  node: V1Node,
  daemonSets: V1DaemonSet[],
  warnings: Map<string, string>,
): PodProblem {
  const absent = { cause: "no-pod", summary: `${app} has no pod` } as const;
  const daemonSet = daemonSets.find((one) => appOf(one) === app && selects(one, node));
  if (!daemonSet) {
    const evidence = "no DaemonSet selects the node: the stack, or the pool that its label names, is not deployed";
    return { ...absent, evidence, next: ["kubectl", "get", "node", node.metadata?.name ?? "", "--show-labels"] };
  }
  const [name = "", uid = ""] = [daemonSet.metadata?.name, daemonSet.metadata?.uid];
  const taints = node.spec?.taints?.map(({ key, effect }) => `${key}:${effect}`).join(", ");
  const evidence = runsOn(daemonSet, node, ["NoExecute", "NoSchedule"])
    ? (warnings.get(uid) ?? "Kubernetes has not created the pod yet")
    : `${name} does not tolerate all of the node's taints: ${taints ?? ""}`;
  return { ...absent, evidence, next: ["kubectl", "describe", "daemonset", name] };
}
