// Two copies of a guest on one disk destroy it. Each of these signs alone is also true of some host that runs.
import type { V1Node } from "@kubernetes/client-node";
import type { Service } from "../openstack/nova";
import type { Host } from "./identity";
import { serviceOf } from "./service";
import type { Site } from "./site";

export const outOfService = "node.kubernetes.io/out-of-service";

/** Twice nova's default service_down_time, and four heartbeats of the slowest known profile. */
const silenceSeconds = 120;

export const isOutOfService = ({ spec }: V1Node): boolean =>
  spec?.taints?.some(({ key }) => key === outOfService) ?? false;

export class Fence {
  /** A last write to the service that is known to be no sign of life. */
  private lastWrite?: number;

  constructor(
    private readonly site: Site,
    private readonly host: Host,
  ) {}

  /** Why the host is not certain to be dead, if it is not. */
  async doubt(): Promise<string | undefined> {
    const { client, cloud } = this.site;
    const ofKubernetes = doubtOfKubernetes(await client.node(this.host.machine.node));
    return ofKubernetes ?? this.doubtOfNova(await serviceOf(cloud.nova, this.host.name));
  }

  /** Call it after a change to the service, which nova dates as it does a heartbeat. */
  async noteOwnWrite(): Promise<void> {
    this.lastWrite = (await serviceOf(this.site.cloud.nova, this.host.name)).updatedAt;
  }

  private async doubtOfNova({ host, up, forcedDown, updatedAt }: Service): Promise<string | undefined> {
    if (up) {
      return `nova lists ${host} as up, so it may only be cut off from Kubernetes. After a power cut, nova takes its service_down_time to notice`;
    }
    if (!forcedDown || updatedAt === this.lastWrite) return undefined;
    // By the control plane's clock, which this machine's may not match.
    const now = Math.max(...(await this.site.cloud.nova.services()).map((one) => one.updatedAt || 0));
    const silence = Math.floor((now - updatedAt) / 1000);
    if (silence >= silenceSeconds) {
      this.lastWrite = updatedAt;
      return undefined;
    }
    return `${host} is forced down in nova, and its record changed ${silence} s ago, so it may still be reporting. Run this again when that is ${silenceSeconds} s`;
  }
}

export const isSwitchedOff = (node: V1Node): boolean => doubtOfKubernetes(node) === undefined;

/** Why Kubernetes does not take the node for switched off, if it does not. */
export function doubtOfKubernetes(node: V1Node | undefined): string | undefined {
  if (!node) return "its Node object is deleted, so no taint confirms that its power is off";
  const ready = node.status?.conditions?.find(({ type }) => type === "Ready")?.status;
  if (ready !== "Unknown") {
    const state = ready === "True" ? "it is ready" : "it is not ready, but its kubelet still reports";
    return `${state}, so its guests may be running. \`computectl drain\` empties a host that is alive`;
  }
  if (isOutOfService(node)) return undefined;
  const taint = `kubectl taint node ${node.metadata?.name ?? ""} ${outOfService}=nodeshutdown:NoExecute`;
  return `nothing says that its power is off. Switch it off, make sure of that, and run \`${taint}\``;
}
