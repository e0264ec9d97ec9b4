// The out-of-service taint, by which an operator or a tool says that a node's power is off. No kubelet can set it.
import type { V1Node, V1Taint } from "@kubernetes/client-node";
import type { Client } from "../../kube/client";
import { isUnreachable } from "../../kube/pods";

export const outOfService = "node.kubernetes.io/out-of-service";

/** Kubernetes goes by the key alone, so the value can say whose taint it is. */
const ownValue = "computectl";

const isOwn = ({ key, value }: V1Taint): boolean => key === outOfService && value === ownValue;

export const isOutOfService = ({ spec }: V1Node): boolean =>
  spec?.taints?.some(({ key }) => key === outOfService) ?? false;

/** By computectl, which then also takes the taint back. */
export const isFenced = ({ spec }: V1Node): boolean => spec?.taints?.some(isOwn) ?? false;

export const fencedAt = ({ spec }: V1Node): Date | undefined => spec?.taints?.find(isOwn)?.timeAdded;

export const isSwitchedOff = (node: V1Node): boolean => isOutOfService(node) && isUnreachable(node);

/** A node can have only one of a key and an effect, so another's stands in for it. */
export function addOwnTaint(client: Client, node: string): Promise<void> {
  const own = { key: outOfService, value: ownValue, effect: "NoExecute", timeAdded: new Date() };
  return changeTaints(client, node, (taints) =>
    taints.some(({ key }) => key === outOfService) ? taints : [...taints, own],
  );
}

export function removeOwnTaint(client: Client, node: string): Promise<void> {
  return changeTaints(client, node, (taints) => taints.filter((one) => !isOwn(one)));
}

async function changeTaints(client: Client, name: string, change: (taints: V1Taint[]) => V1Taint[]): Promise<void> {
  for (;;) {
    const node = await client.node(name);
    if (!node) throw new Error("its Node object is deleted");
    const taints = node.spec?.taints ?? [];
    const changed = change(taints);
    if (changed.length === taints.length || (await client.setTaints(node, changed))) return;
  }
}
