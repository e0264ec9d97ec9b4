// A host that someone else has switched off. Each of these signs alone is also true of some host that runs.
import type { V1Node } from "@kubernetes/client-node";
import { isReady, isUnreachable } from "../../kube/pods";
import type { Service } from "../../openstack/nova";
import type { CephWatchers } from "../ceph-watchers";
import type { Host } from "../identity";
import { secondsSilent, serviceOf } from "../service";
import type { Site } from "../site";
import type { Fence } from "./fence";
import { isOutOfService, outOfService } from "./taint";

/** Twice nova's default service_down_time, and four heartbeats of the slowest known profile. */
const silenceSeconds = 120;

export class TaintFence implements Fence {
  /** A last write to the service that is known to be no sign of life. */
  private lastWrite?: number;

  constructor(
    private readonly site: Site,
    private readonly host: Host,
    private readonly watchers: CephWatchers,
  ) {}

  async examine(): Promise<string | undefined> {
    return (await this.doubt()) ?? this.watchers.doubtOfHost();
  }

  raise(): Promise<string | undefined> {
    return this.doubt();
  }

  async doubt(): Promise<string | undefined> {
    const { client, cloud } = this.site;
    const ofKubernetes = this.doubtOfKubernetes(await client.node(this.host.machine.node));
    return ofKubernetes ?? this.doubtOfNova(await serviceOf(cloud.nova, this.host.name));
  }

  async write(change: () => Promise<void>): Promise<void> {
    await change();
    this.lastWrite = (await serviceOf(this.site.cloud.nova, this.host.name)).updatedAt;
  }

  private doubtOfKubernetes(node: V1Node | undefined): string | undefined {
    if (!node) return "its Node object is deleted, so no taint confirms that its power is off";
    if (!isUnreachable(node)) {
      const state = isReady(node) ? "it is ready" : "it is not ready, but its kubelet still reports";
      return `${state}, so its guests may be running. \`computectl drain\` empties a host that is alive, and --wait waits until Kubernetes has missed a dead one`;
    }
    if (isOutOfService(node)) return undefined;
    const taint = `kubectl taint node ${this.host.machine.node} ${outOfService}=nodeshutdown:NoExecute`;
    const byBmc = this.site.deployed.record.bmc ? ". --fence does all that through its BMC" : "";
    return `nothing says that its power is off. Switch it off, make sure of that, and run \`${taint}\`${byBmc}`;
  }

  private async doubtOfNova(service: Service): Promise<string | undefined> {
    const { host, up, forcedDown, updatedAt } = service;
    if (up) {
      return `nova lists ${host} as up, so it may only be cut off from Kubernetes. After a power cut nova takes its service_down_time to notice, and --wait waits for that`;
    }
    if (!forcedDown || updatedAt === this.lastWrite) return undefined;
    if ((await secondsSilent(this.site.cloud.nova, service)) >= silenceSeconds) {
      this.lastWrite = updatedAt;
      return undefined;
    }
    return `${host} is forced down in nova, and its record has changed in the last ${silenceSeconds} s, so it may still be reporting. --wait waits until it has not`;
  }
}
