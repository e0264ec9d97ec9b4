// One server, from its creation to its deletion, and what its owner can ask of it.
import assert from "node:assert/strict";
import { waitFor } from "../../../support/wait";
import { guestImages } from "../../cloud/openstack";
import { type Account, cinder, glance, neutron, nova } from "../../cloud/openstack-api";
import type { Report } from "../linux-guest";
import { Server } from "../server";
import { type Request, Watch } from "./watch";

/** Requests that belong together, and leave the server running. */
export type Errand = (life: Life) => Request[];

export class Life {
  readonly watch = new Watch();
  private flavor: "tiny" | "other" = "tiny";
  private lastBoot: Report | undefined;

  constructor(
    private readonly owner: Account,
    private readonly guest: keyof typeof guestImages,
    private readonly network: string,
  ) {}

  create(): Request {
    const server = {
      name: this.owner.name,
      imageRef: guestImages[this.guest].id,
      flavorRef: this.guest === "linux" ? "linux" : this.flavor,
      networks: [{ uuid: this.network }],
    };
    const send = async (): Promise<void> => {
      this.watch.server = (
        await nova.as(this.owner).post<{ server: { id: string } }>("/servers", { server })
      ).server.id;
    };
    return { operation: "create", send, status: "ACTIVE", verify: () => this.booted() };
  }

  delete(): Request {
    return { operation: "delete", send: () => this.send("DELETE", ""), status: "gone" };
  }

  resize(ending: "confirm" | "revert"): Request[] {
    const flavorRef = this.flavor === "tiny" ? "other" : "tiny";
    if (ending === "confirm") this.flavor = flavorRef;
    const verify = async (): Promise<void> => {
      const { server } = await this.send<{ server: { flavor: { original_name: string } } }>("GET", "");
      assert.equal(server.flavor.original_name, this.flavor);
    };
    return [
      this.act("resize", { resize: { flavorRef } }, "VERIFY_RESIZE"),
      { ...this.act(`${ending} resize`, { [`${ending}Resize`]: null }), taskless: ending === "confirm", verify },
    ];
  }

  snapshot(): Request[] {
    let image = "";
    const send = async (): Promise<void> => {
      const createImage = { name: this.owner.name };
      image = (await this.send<{ image_id: string }>("POST", "/action", { createImage })).image_id;
    };
    const active = async (): Promise<boolean> =>
      (await glance.as(this.owner).get<{ status: string }>(`/v2/images/${image}`)).status === "active";
    return [{ operation: "snapshot", send, status: "ACTIVE", verify: () => waitFor("an active image", active, 30) }];
  }

  rebuild(): Request[] {
    return [this.act("rebuild", { rebuild: { imageRef: guestImages[this.guest].id } })];
  }

  reboot(type: "soft" | "hard"): Request[] {
    return [{ ...this.act(`${type} reboot`, { reboot: { type: type.toUpperCase() } }), verify: () => this.booted() }];
  }

  stopAndStart(): Request[] {
    return [this.act("stop", { "os-stop": null }, "SHUTOFF"), this.act("start", { "os-start": null })];
  }

  borrowVolume(): Request[] {
    const volumes = cinder.as(this.owner);
    let volumeId = "";
    const becomes = (expected: string): Promise<unknown> => {
      const status = async (): Promise<string> =>
        (await volumes.get<{ volume: { status: string } }>(`/volumes/${volumeId}`)).volume.status;
      return waitFor(`volume ${volumeId} to be ${expected}`, async () => (await status()) === expected, 60, 1);
    };
    const attach = async (): Promise<void> => {
      volumeId = (await volumes.post<{ volume: { id: string } }>("/volumes", { volume: { size: 1 } })).volume.id;
      await becomes("available");
      await this.send("POST", "/os-volume_attachments", { volumeAttachment: { volumeId } });
    };
    const written = (): Promise<unknown> => becomes("in-use").then(() => this.console.volume(volumeId));
    const detach = (): Promise<unknown> => this.send("DELETE", `/os-volume_attachments/${volumeId}`);
    return [
      { operation: "attach volume", send: attach, status: "ACTIVE", taskless: true, verify: written },
      {
        operation: "detach volume",
        send: detach,
        status: "ACTIVE",
        taskless: true,
        verify: () => becomes("available"),
      },
    ];
  }

  borrowPort(): Request[] {
    let portId = "";
    const attach = async (): Promise<void> => {
      const port = { network_id: this.network };
      portId = (await neutron.as(this.owner).post<{ port: { id: string } }>("/v2.0/ports", { port })).port.id;
      await this.send("POST", "/os-interface", { interfaceAttachment: { port_id: portId } });
    };
    const detach = (): Promise<unknown> => this.send("DELETE", `/os-interface/${portId}`);
    const leases = (count: number) => (): Promise<unknown> =>
      this.console.until(`the guest to have ${count} addresses`, ({ cards }) => cards.length === count, 60);
    return [
      { operation: "attach port", send: attach, status: "ACTIVE", taskless: true, verify: leases(2) },
      { operation: "detach port", send: detach, status: "ACTIVE", taskless: true, verify: leases(1) },
    ];
  }

  private get console(): Server["console"] {
    return new Server(this.watch.server).console;
  }

  /** A guest that is still booting hears no power button, and gives no device back. */
  private async booted(): Promise<void> {
    if (this.guest === "linux") this.lastBoot = await this.console.booted(this.lastBoot);
  }

  private act(operation: Request["operation"], action: object, status = "ACTIVE"): Request {
    return { operation, send: () => this.send("POST", "/action", action), status };
  }

  private send<T>(method: string, path: string, body?: object): Promise<T> {
    return nova.as(this.owner).send(method, `/servers/${this.watch.server}${path}`, body);
  }
}

/** Only what needs an operating system's help is asked of Linux, whose boot is costly under emulation. */
export const errands: Record<keyof typeof guestImages, Errand[]> = {
  linux: [(life) => life.borrowVolume(), (life) => life.borrowPort(), (life) => life.reboot("soft")],
  ticker: [
    (life) => life.resize("confirm"),
    (life) => life.resize("revert"),
    (life) => life.snapshot(),
    (life) => life.rebuild(),
    (life) => life.reboot("hard"),
    (life) => life.stopAndStart(),
  ],
};
