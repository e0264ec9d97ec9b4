import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import { Guest } from "./guest";
import { schedulable } from "./hypervisors";
import { type Node, nodes } from "../machine/node";
import { type flavors, guestImageId } from "../cloud/openstack";
import { nova } from "../cloud/openstack-api";

type Flavor = keyof typeof flavors;

interface Details {
  status: string;
  fault?: { message: string };
  "OS-EXT-STS:task_state": string | null;
  "OS-EXT-SRV-ATTR:hypervisor_hostname": string;
  "OS-EXT-SRV-ATTR:instance_name": string;
}

/** A guest that nova made. */
export class Server {
  private constructor(readonly id: string) {}

  static async boot(node: Node, flavor: Flavor = "tiny"): Promise<Server> {
    return Server.create((await schedulable(node)).service.host, flavor);
  }

  /** Boots on one of nova's hosts, whoever runs its daemons. */
  static async create(host: string, flavor: Flavor = "tiny"): Promise<Server> {
    const request = {
      name: `${flavor}-${host}`,
      imageRef: guestImageId,
      flavorRef: flavor,
      networks: "none",
      host,
    };
    const { server } = await nova.post<{ server: { id: string } }>("/servers", { server: request });
    const booted = new Server(server.id);
    await booted.settle("ACTIVE");
    return booted;
  }

  static async all(): Promise<Server[]> {
    const { servers } = await nova.get<{ servers: { id: string }[] }>("/servers");
    return servers.map(({ id }) => new Server(id));
  }

  static async deleteAll(): Promise<void> {
    for (const { id } of await Server.all()) await nova.send("DELETE", `/servers/${id}`);
    await waitFor("nova to delete every server", async () => (await Server.all()).length === 0, 180);
  }

  async details(): Promise<Details> {
    return (await nova.get<{ server: Details }>(`/servers/${this.id}`)).server;
  }

  /** The domain that runs the server now. */
  async guest(): Promise<Guest> {
    const details = await this.details();
    const node = nodes.find(({ name }) => details["OS-EXT-SRV-ATTR:hypervisor_hostname"].split(".")[0] === name);
    assert.ok(node, "the server is on no node");
    return Guest.find(node, details["OS-EXT-SRV-ATTR:instance_name"], `/var/lib/nova/instances/${this.id}/console.log`);
  }

  async consoleOutput(): Promise<string> {
    return (await this.act<{ output: string }>({ "os-getConsoleOutput": {} })).output;
  }

  async liveMigrate(target: Node): Promise<void> {
    const { host } = (await schedulable(target)).service;
    await this.act({ "os-migrateLive": { host, block_migration: "auto" } });
    await this.settle("ACTIVE");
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
