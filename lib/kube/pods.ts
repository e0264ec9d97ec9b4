import type { V1Node, V1Pod } from "@kubernetes/client-node";

function hasCondition({ status }: V1Pod | V1Node, type: string): boolean {
  return status?.conditions?.some((condition) => condition.type === type && condition.status === "True") ?? false;
}

export function isReady(item: V1Pod | V1Node): boolean {
  return hasCondition(item, "Ready") && !item.metadata?.deletionTimestamp;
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

/** What a pod's own status says about why it is not ready, if it says anything. */
export function troubleOf({ metadata, status }: V1Pod): string | undefined {
  if (metadata?.deletionTimestamp) return "it is shutting down";
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  for (const { name, ready, state, lastState } of containers) {
    const ended = [state?.terminated, lastState?.terminated].find((end) => end?.exitCode);
    const message = ended?.message ?? state?.waiting?.message;
    if (!ready && message) return `${name}: ${splitStatus(message).text.split("\n").slice(-3).join(" ")}`;
  }
  return status?.conditions?.find(({ type, status }) => type === "PodScheduled" && status === "False")?.message;
}

/** Why the rollout passes a node over, if it does. */
export function excuseOf(node: V1Node | undefined): string | undefined {
  if (!node) return "is gone";
  if (!isReady(node)) return "is not ready";
  return node.spec?.unschedulable ? "is cordoned" : undefined;
}
