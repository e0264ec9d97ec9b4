// A host that we switch off ourselves. Its BMC's word replaces Kubernetes' and nova's timeouts, but no heartbeat is ignored.
import { isUnreachable } from "../../kube/pods";
import { annotations } from "../../labels";
import type { Service } from "../../openstack/nova";
import type { Lease } from "../../rollout/lease";
import { until } from "../../wait";
import type { CephWatchers } from "../ceph-watchers";
import type { Hypervisors } from "../hypervisors";
import type { Host } from "../identity";
import { secondsSilent, serviceOf } from "../service";
import { type Bmc, bmcFinder } from "./bmc";
import type { Fence } from "./fence";
import { type Heartbeat, overdueSeconds, renewalOf } from "./heartbeat";
import { addOwnTaint, isFenced, isOutOfService } from "./taint";

/** What `computectl watch` brings along. With nobody to look at the host, one that has power must pass stricter checks. */
export interface Unattended {
  /** As it has followed it. */
  kubelet?: Heartbeat;
}

/** For a host that has power: longer than the slowest known profile's heartbeats take. */
const poweredSeconds = 40;

export class BmcFence implements Fence {
  private bmc?: Bmc;
  private kubelet?: Heartbeat;
  private nova?: Heartbeat;
  private isRaised = false;
  /** Once the fence is raised, one is enough for the rest of the run. */
  private signOfLife?: string;

  constructor(
    private readonly site: Hypervisors,
    private readonly host: Host,
    private readonly watchers: CephWatchers,
    private readonly unattended?: Unattended,
  ) {
    this.kubelet = unattended?.kubelet;
  }

  async examine(): Promise<string | undefined> {
    const sign = await this.doubt();
    if (sign) return sign;
    const { client, cloud, nodes } = this.site;
    const [node, service] = await Promise.all([
      client.node(this.host.machine.node),
      serviceOf(cloud.nova, this.host.name),
    ]);
    if (!node) return "its Node object is deleted, so its BMC cannot be told from another's";

    let power;
    try {
      this.bmc ??= await bmcFinder(this.site, nodes)(node);
      power = await this.bmc.power();
    } catch (error) {
      this.site.signal.throwIfAborted();
      return `it cannot be fenced: ${(error as Error).message}`;
    }
    const missed = { byKubernetes: isUnreachable(node), byNova: !service.up && !service.forcedDown };
    if (power === "off") return this.untilSilent(overdueSeconds, missed);

    if (this.unattended) {
      if (isFenced(node)) return "it was fenced, and someone has switched it on again";
      if (!missed.byKubernetes) return "it has power, and Kubernetes has not given it up yet";
      if (service.up) return "it has power, and nova lists it as up, so it may only be cut off from Kubernetes";
      if (!(await cloud.nova.services()).some(({ up }) => up))
        return "it has power, and nova lists no other host as up, as when RabbitMQ is away";
    }
    const doubt =
      (await this.untilSilent(poweredSeconds, missed)) ??
      (await this.watchers.doubtOfHost({ asksFleet: !this.unattended }));
    return doubt ?? (this.unattended && this.watchers.unseenGuests());
  }

  async raise(lease: Lease): Promise<string | undefined> {
    const { site, host, bmc } = this;
    const { node } = host.machine;
    const sign = await this.doubt();
    if (sign !== undefined || !bmc) return sign ?? "its BMC has not been asked";

    await lease.confirm();
    site.report(`node ${node}: switching it off through its BMC ${bmc.host}`);
    await bmc.powerOff();
    // A BMC may say "off" of a host that runs, and the taint would then take its pods and volumes from it.
    const late = await this.doubt();
    if (late) throw new Error(`its BMC says that the power is off, but ${late}`);

    await site.client.patchNode(node, { annotations: { [annotations.forcedDown]: "true" } });
    await addOwnTaint(site.client, node);
    this.isRaised = true;
    await this.write(async () => site.cloud.nova.forceDown(await serviceOf(site.cloud.nova, host.name), true));
    site.report(`node ${node}: its power is off, and Kubernetes and nova are told`);
    return undefined;
  }

  /** Each heartbeat counts once, and its silence then begins anew. */
  async doubt(): Promise<string | undefined> {
    const { client, cloud } = this.site;
    const { name, machine } = this.host;
    const [lease, service, node] = await Promise.all([
      client.nodeLease(machine.node),
      serviceOf(cloud.nova, name),
      this.isRaised ? client.node(machine.node) : undefined,
    ]);
    if (this.isRaised && !isOutOfService(node ?? {})) return "someone has removed its taint";
    if (!lease) return "its Node has no Lease, so it is not known whether its kubelet reports";

    let reporter: string | undefined;
    if (this.nova?.last !== service.updatedAt) {
      if (this.nova) reporter = "nova-compute";
      this.nova = await this.heartbeatOf(service);
    }
    if (this.kubelet?.last !== renewalOf(lease)) {
      if (this.kubelet) reporter = "kubelet";
      this.kubelet = { last: renewalOf(lease), since: Date.now() };
    }
    const sign = reporter && `its ${reporter} still reports. \`computectl drain\` empties a host that is alive`;
    return this.isRaised ? (this.signOfLife ??= sign) : sign;
  }

  async write(change: () => Promise<void>): Promise<void> {
    // Or the write would hide a heartbeat.
    const sign = await this.doubt();
    if (sign) throw new Error(`the host is no longer certain to be dead: ${sign}`);
    await change();
    this.nova = { last: (await serviceOf(this.site.cloud.nova, this.host.name)).updatedAt, since: Date.now() };
  }

  private async heartbeatOf(service: Service): Promise<Heartbeat> {
    const seconds = await secondsSilent(this.site.cloud.nova, service);
    return { last: service.updatedAt, since: Date.now() - seconds * 1000 };
  }

  private async untilSilent(
    seconds: number,
    missed: Record<"byKubernetes" | "byNova", boolean>,
  ): Promise<string | undefined> {
    const { report, signal } = this.site;
    const isSilent = (one?: Heartbeat): boolean => one !== undefined && Date.now() - one.since >= seconds * 1000;
    const patience = {
      seconds: Infinity,
      signal,
      report: (line: string) => report(`node ${this.host.machine.node}: ${line}`),
    };
    const { sign } = await until(patience, async () => {
      // First, so that the look that follows covers all of that time.
      const isOver = (missed.byKubernetes || isSilent(this.kubelet)) && (missed.byNova || isSilent(this.nova));
      const sign = await this.doubt();
      return sign !== undefined || isOver
        ? { sign }
        : `listening for a heartbeat, until it has been silent for ${seconds} s`;
    });
    return sign;
  }
}
