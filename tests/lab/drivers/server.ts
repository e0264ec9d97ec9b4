import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { waitFor } from "../../support/wait";
import { guestNetwork, type Port } from "../cloud/neutron";
import { services } from "../machine/host";
import { GuestConsole, GuestShell } from "./linux-guest";
import type { Volume } from "./volume";
import { Guest } from "./guest";
import { schedulable } from "./hypervisors";
import { type Node, nodes } from "../machine/node";
import { type flavors, guestImages } from "../cloud/openstack";
import { nova } from "../cloud/openstack-api";

type Flavor = keyof typeof flavors;

interface Details {
  status: string;
  image: { id: string };
  flavor: { original_name: string };
  addresses: { guests?: [{ addr: string }] };
  fault?: { message: string };
  "OS-EXT-STS:task_state": string | null;
  "OS-EXT-SRV-ATTR:hypervisor_hostname": string;
  "OS-EXT-SRV-ATTR:instance_name": string;
}

/** A guest that nova made. */
export class Server {
  /** For the Linux guest. It is read on the node, so it needs none of our pods. */
  readonly console = new GuestConsole(async () => this.consoleOn(await this.node()));

  constructor(readonly id: string) {}

  private get consoleLog(): string {
    return `/var/lib/nova/instances/${this.id}/console.log`;
  }

  static async boot(node: Node, flavor: Flavor = "tiny"): Promise<Server> {
    return Server.create((await schedulable(node)).service.host, flavor);
  }

  /** Boots on one of nova's hosts, whoever runs its daemons, or without one where the scheduler chooses. */
  static async create(
    host: string | undefined,
    flavorRef: Flavor = "tiny",
    fields: object = {},
    group?: string,
  ): Promise<Server> {
    const request = {
      name: `${flavorRef}-${host ?? "anywhere"}`,
      imageRef: guestImages.ticker.id,
      flavorRef,
      networks: "none",
      host,
    };
    const { server } = await nova.post<{ server: { id: string } }>("/servers", {
      server: { ...request, ...fields },
      ...(group && { "os:scheduler_hints": { group } }),
    });
    const booted = new Server(server.id);
    await booted.settle("ACTIVE");
    return booted;
  }

  /** Boots the Linux guest on the guests' network, and waits until it runs. `fields` go into nova's request. */
  static async bootLinux(node: Node, fields: object = {}, group?: string): Promise<Server> {
    const linux = { imageRef: guestImages.linux.id, networks: [{ uuid: await guestNetwork() }] };
    const { host } = (await schedulable(node)).service;
    const server = await Server.create(host, "linux", { ...linux, ...fields }, group);
    await server.console.booted();
    return server;
  }

  static async all(): Promise<Server[]> {
    const { servers } = await nova.get<{ servers: { id: string }[] }>("/servers?all_tenants=true");
    return servers.map(({ id }) => new Server(id));
  }

  static async deleteAll(): Promise<void> {
    for (const { id } of await Server.all()) await nova.send("DELETE", `/servers/${id}`);
    await waitFor("nova to delete every server", async () => (await Server.all()).length === 0, 180);
  }

  async details(): Promise<Details> {
    return (await nova.get<{ server: Details }>(`/servers/${this.id}`)).server;
  }

  async node(): Promise<Node> {
    const [name] = (await this.details())["OS-EXT-SRV-ATTR:hypervisor_hostname"].split(".");
    const node = nodes.find((one) => one.name === name);
    assert.ok(node, "the server is on no node");
    return node;
  }

  async domain(): Promise<string> {
    return (await this.details())["OS-EXT-SRV-ATTR:instance_name"];
  }

  /** The domain that runs the boot sector now. */
  async guest(): Promise<Guest> {
    return Guest.find(await this.node(), await this.domain(), this.consoleLog);
  }

  /** Of its first port. */
  async address(): Promise<string> {
    const { guests } = (await this.details()).addresses;
    assert.ok(guests, "the server has no port");
    return guests[0].addr;
  }

  async shell(): Promise<GuestShell> {
    return new GuestShell(services, await this.address());
  }

  /** Attaches a volume, and waits until the Linux guest writes to it. */
  async attachVolume(volume: Volume): Promise<void> {
    await nova.post(`/servers/${this.id}/os-volume_attachments`, { volumeAttachment: { volumeId: volume.id } });
    await volume.settle("in-use");
    await this.console.volume(volume.id);
  }

  /** Attaches a port, and waits until the Linux guest answers there. */
  async attachPort({ id, fixed_ips: [{ ip_address }] }: Port): Promise<void> {
    await nova.post(`/servers/${this.id}/os-interface`, { interfaceAttachment: { port_id: id } });
    await waitFor(`server ${this.id} to answer at ${ip_address}`, () => services.sh(`ping -c 1 -W 1 ${ip_address}`));
  }

  /** The console's log on a node's disk, which may have no power. */
  consoleOn(node: Node): Promise<string> {
    return readFile(node.file(this.consoleLog), "utf8");
  }

  async consoleOutput(): Promise<string> {
    return (await this.act<{ output: string }>({ "os-getConsoleOutput": {} })).output;
  }

  async liveMigrate(target: Node): Promise<void> {
    const { host } = (await schedulable(target)).service;
    await this.act({ "os-migrateLive": { host, block_migration: "auto" } });
    await this.settle("ACTIVE");
    // The source cleans up after the task has ended, and that voids every console's URL.
    await waitFor("the migration's record to be closed", async () => {
      const { migrations } = await nova.get<{ migrations: unknown[] }>(`/servers/${this.id}/migrations`);
      return migrations.length === 0;
    });
  }

  /** Resizes to a host of the scheduler's choice, and leaves the resize confirmed. */
  async resize(flavor: Flavor): Promise<void> {
    await this.act({ resize: { flavorRef: flavor } });
    await this.settle("VERIFY_RESIZE");
    await this.act({ confirmResize: null });
    await waitFor("the resize to be confirmed", async () => (await this.details()).status === "ACTIVE");
  }

  act<T>(action: object): Promise<T> {
    return nova.post(`/servers/${this.id}/action`, action);
  }

  /** Waits until nova has no task for the server, and checks where that left it. */
  async settle(expected: string): Promise<void> {
    const idle = async (): Promise<Details | false> => {
      const details = await this.details();
      return details["OS-EXT-STS:task_state"] === null && details.status !== "BUILD" && details;
    };
    const { status, fault } = await waitFor(`server ${this.id} to become ${expected}`, idle, 240);
    assert.equal(
      status,
      expected,
      `the server is ${status}, not ${expected}: ${fault?.message ?? "no fault is recorded"}`,
    );
  }
}
