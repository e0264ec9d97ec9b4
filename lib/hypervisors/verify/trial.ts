// The steps that prove one hypervisor. Each fails with its reason.
import type { Cloud } from "../../openstack/cloud";
import type { Server } from "../../openstack/nova";
import { type Patience, until } from "../../wait";
import type { Host } from "../identity";
import { atRest, whyFailed } from "../migration";
import { labelsFor } from "./leftovers";
import type { Materials } from "./materials";

export class Trial {
  private constructor(
    private readonly cloud: Cloud,
    private readonly host: Host,
    private readonly materials: Materials,
    private readonly patience: Patience,
    private readonly id: string,
  ) {}

  static async boot(cloud: Cloud, host: Host, materials: Materials, patience: Patience): Promise<Trial> {
    const { image, flavor, network } = materials;
    const request = { ...labelsFor(host.machine.node), host: host.name, image, flavor, network };
    const trial = new Trial(cloud, host, materials, patience, await cloud.nova.create(request));
    const server = await trial.running();
    if (server.host !== request.host) throw new Error(`nova has put the server on ${server.host ?? "no host"}`);
    return trial;
  }

  /** nova calls a server active as soon as QEMU has started. Only output shows that the guest got any further. */
  async readConsole(): Promise<void> {
    await until(this.patience, async () =>
      (await this.cloud.nova.consoleOutput(this.id)).trim()
        ? {}
        : "the guest has written nothing to its serial console yet",
    );
  }

  async checkPort(): Promise<void> {
    const { host } = await this.running();
    await until(this.patience, async () => {
      const [port] = await this.cloud.neutron.portsOf(this.id);
      if (!port) throw new Error("the server has no port");
      const boundTo = port["binding:host_id"];
      return port.status === "ACTIVE" && boundTo === host ? {} : `port ${port.id} is ${port.status} on ${boundTo}`;
    });
  }

  async attachVolume(): Promise<void> {
    const { nova, cinder } = this.cloud;
    const { zone } = await this.running();
    const id = await cinder.create({ ...labelsFor(this.host.machine.node), type: this.materials.volumeType, zone });
    const settled = (): Promise<{ status: string }> =>
      until(this.patience, async () => {
        const { status = "deleted" } = (await cinder.volume(id)) ?? {};
        return ["creating", "reserved", "attaching", "detaching"].includes(status)
          ? `volume ${id} is ${status}`
          : { status };
      });

    if ((await settled()).status !== "available") {
      throw new Error(`Cinder could not make a volume, which is no fault of this node; look for ${id} in its logs`);
    }
    await nova.attach(this.id, id);
    if ((await settled()).status !== "in-use") throw new Error(await whyFailed(nova, this.id, "attach_volume"));
  }

  migrateAway(): Promise<void> {
    return this.migrate();
  }

  migrateBack(): Promise<void> {
    return this.migrate(this.host.name);
  }

  private async migrate(destination?: string): Promise<void> {
    const { nova } = this.cloud;
    const before = await this.running();
    await nova.liveMigrate(this.id, { host: destination });
    const { server, migration } = await atRest(nova, this.id, this.patience);
    if (migration?.status !== "completed" || server?.host === before.host) {
      const route = `from ${before.host ?? ""} to ${migration?.destination ?? destination ?? "any host"}`;
      throw new Error(`${route}: ${await whyFailed(nova, this.id, "live-migration")}`);
    }
    await this.running();
    if (!this.materials.network) return;
    await this.refreshPortStatus();
    await this.checkPort();
  }

  /**
   * Neutron marks a migrated port DOWN, and waits for OVN to report a change. OVN reports none if the port changed hosts
   * faster than ovn-northd looked. Enabling the port makes Neutron read OVN's state again, and repairs nothing else.
   */
  private async refreshPortStatus(): Promise<void> {
    const { neutron } = this.cloud;
    const [port] = await neutron.portsOf(this.id);
    const drivers = Object.values(port?.["binding:vif_details"]?.bound_drivers ?? {});
    if (port?.status !== "DOWN" || !drivers.includes("ovn")) return;
    this.patience.report(`port ${port.id} is DOWN; disabling and enabling it, so that Neutron asks OVN again`);
    await neutron.setAdminState(port.id, false);
    await neutron.setAdminState(port.id, true);
  }

  private async running(): Promise<Server> {
    const { server } = await atRest(this.cloud.nova, this.id, this.patience);
    if (server?.status === "ACTIVE") return server;
    const fault = server?.fault ? `: ${server.fault.replace(/\s+/g, " ").trim()}` : "";
    throw new Error(`server ${this.id} is ${server?.status ?? "deleted"}${fault}`);
  }
}
