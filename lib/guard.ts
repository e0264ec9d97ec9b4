// What the admission policy of nodes.drainGuard, and the commands that work with it, must agree on.
import { product } from "./labels";
import { commandLine } from "./shell";

/** The annotation of a Node that may be cordoned or lose its hypervisor's labels. Its value is only for people. */
export const drainedMark = `${product}/drained`;

/** The way past the guard for nodes that have guests. */
export function markByHand(nodes: string[]): string {
  return commandLine(["kubectl", "annotate", "--overwrite", "node", ...nodes, `${drainedMark}=no`]);
}

/** Of the pod on each hypervisor whose eviction is refused. Its name is this prefix and the node's. */
export const guardPodApp = "drain-guard";
export const guardPodPrefix = `compute-${guardPodApp}-`;
