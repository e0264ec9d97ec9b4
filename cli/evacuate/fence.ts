// Two copies of a guest on one disk destroy it. Each of these signs alone is also true of some host that runs.
import type { V1Node } from "@kubernetes/client-node";
import type { Service } from "../../lib/openstack/nova";

export const outOfService = "node.kubernetes.io/out-of-service";

export const isOutOfService = ({ spec }: V1Node): boolean =>
  spec?.taints?.some(({ key }) => key === outOfService) ?? false;

/** Why Kubernetes does not take the node for switched off, if it does not. */
export function doubtOfKubernetes(node: V1Node | undefined): string | undefined {
  if (!node) return "its Node object is deleted, so no taint confirms that its power is off";
  const ready = node.status?.conditions?.find(({ type }) => type === "Ready")?.status;
  // Only a kubelet that runs says True or False. The control plane says Unknown of one that is silent.
  if (ready !== "Unknown") {
    const state = ready === "True" ? "it is ready" : "it is not ready, but its kubelet still reports";
    return `${state}, so its guests may be running. \`computectl drain\` empties a host that is alive`;
  }
  if (isOutOfService(node)) return undefined;
  const taint = `kubectl taint node ${node.metadata?.name ?? ""} ${outOfService}=nodeshutdown:NoExecute`;
  return `nothing says that its power is off. Switch it off, make sure of that, and run \`${taint}\``;
}

/** Why nova does not, if it does not. */
export function doubtOfNova({ host, up, forcedDown }: Service): string | undefined {
  if (forcedDown) {
    const undo = `openstack compute service set --up ${host} nova-compute`;
    return `${host} is forced down in nova, which hides whether it still reports. Run \`${undo}\``;
  }
  if (!up) return undefined;
  return `nova lists ${host} as up, so it may only be cut off from Kubernetes. After a power cut, nova takes its service_down_time to notice`;
}
