import type { V1Node, V1Pod } from "@kubernetes/client-node";

function hasCondition({ status }: V1Pod | V1Node, type: string): boolean {
  return status?.conditions?.some((condition) => condition.type === type && condition.status === "True") ?? false;
}

export function isReady(item: V1Pod | V1Node): boolean {
  return hasCondition(item, "Ready") && !item.metadata?.deletionTimestamp;
}

/** The control plane has given up on its kubelet, which itself would say only True or False. */
export function isUnreachable({ status }: V1Node): boolean {
  return status?.conditions?.some(({ type, status }) => type === "Ready" && status === "Unknown") ?? false;
}

/** A DaemonSet's pod is meant for one node from the start, but gets its `nodeName` only once it is scheduled. */
export function nodeOf({ spec }: V1Pod): string {
  const terms = spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  return spec?.nodeName ?? terms?.[0]?.matchFields?.[0]?.values?.[0] ?? "";
}

/** Our scripts follow the sentence in a container's status with a line of JSON. Other messages have none. */
export function splitStatus(message: string): { text: string; data?: unknown } {
  const [, text = "", json = ""] = /^(.*)\n(\{"state": .*\})$/s.exec(message.trim()) ?? [];
  try {
    return { text, data: JSON.parse(json) };
  } catch {
    return { text: message.trim() };
  }
}

/** Why the rollout passes a node over, if it does. */
export function skipReasonOf(node: V1Node | undefined): string | undefined {
  if (!node) return "is gone";
  if (!isReady(node)) return "is not ready";
  return node.spec?.unschedulable ? "is cordoned" : undefined;
}
