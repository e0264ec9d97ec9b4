import { unlessGone } from "../http/refusal";
import {
  type Answers,
  type Hypervisor,
  type Migration,
  type Server,
  type Service,
  toHypervisor,
  toMigration,
  toServer,
  toService,
} from "./nova-answers";
import { list, type Request, type Session, withQuery } from "./session";

export type { Hypervisor, Migration, Server, Service };

export interface NewServer {
  name: string;
  metadata: Record<string, string>;
  host: string;
  image: string;
  flavor: string;
  network?: string;
}

export const isBusy = ({ task, status }: Server): boolean => task !== null || status === "BUILD";

/** The compute API, for an administrator. Wherever a host is named, the scheduler still has to accept it. */
export class Nova {
  constructor(private readonly session: Session) {}

  async services(host?: string): Promise<Service[]> {
    return (await this.list("service", withQuery("os-services", { binary: "nova-compute", host }))).map(toService);
  }

  async disable({ id }: Service, reason: string): Promise<void> {
    const body = { status: "disabled", disabled_reason: reason };
    await this.session("compute", `os-services/${id}`, { method: "PUT", body });
  }

  async enable({ id }: Service): Promise<void> {
    await this.session("compute", `os-services/${id}`, { method: "PUT", body: { status: "enabled" } });
  }

  /** With it go the hypervisor, its place in aggregates and in its cell, and its providers. */
  async deleteService({ id }: Service): Promise<void> {
    await this.session("compute", `os-services/${id}`, { method: "DELETE" }).catch(unlessGone);
  }

  async hypervisors(): Promise<Hypervisor[]> {
    return (await this.list("hypervisor", "os-hypervisors/detail")).map(toHypervisor);
  }

  hypervisor(id: string): Promise<Hypervisor | undefined> {
    return this.get("hypervisor", `os-hypervisors/${encodeURIComponent(id)}`).then(toHypervisor, unlessGone);
  }

  flavors(): Promise<{ id: string; name: string }[]> {
    return list(this.session, "compute", "flavors", "flavors?is_public=None");
  }

  /** Of all projects, but for those that are soft-deleted. */
  async serversOn(host: string): Promise<Server[]> {
    const servers = await this.list("server", withQuery("servers/detail", { all_tenants: "true", host }));
    // nova drops a filter that its policy does not allow, without a word.
    return servers.map(toServer).filter((server) => server.host === host);
  }

  /** Of the caller's project. */
  async ownServers(namePattern: string): Promise<Server[]> {
    return (await this.list("server", withQuery("servers/detail", { name: namePattern }))).map(toServer);
  }

  server(id: string): Promise<Server | undefined> {
    return this.get("server", `servers/${id}`).then(toServer, unlessGone);
  }

  async create({ name, metadata, host, image, flavor, network }: NewServer): Promise<string> {
    const networks = network ? [{ uuid: network }] : "none";
    const body = { server: { name, metadata, host, imageRef: image, flavorRef: flavor, networks } };
    return ((await this.session("compute", "servers", { method: "POST", body })) as Pick<Answers, "server">).server.id;
  }

  async delete(id: string): Promise<void> {
    await this.session("compute", `servers/${id}`, { method: "DELETE" }).catch(unlessGone);
  }

  async forceDelete(id: string): Promise<void> {
    await this.act(id, { forceDelete: null }).catch(unlessGone);
  }

  async consoleOutput(id: string): Promise<string> {
    return ((await this.act(id, { "os-getConsoleOutput": { length: 50 } })) as { output: string }).output;
  }

  async attach(id: string, volumeId: string): Promise<void> {
    const body = { volumeAttachment: { volumeId } };
    await this.session("compute", `servers/${id}/os-volume_attachments`, { method: "POST", body });
  }

  async liveMigrate(id: string, host?: string, check?: Request["check"]): Promise<void> {
    await this.act(id, { "os-migrateLive": { host: host ?? null, block_migration: "auto" } }, check);
  }

  /** This reboots a server that runs. */
  async coldMigrate(id: string, host?: string, check?: Request["check"]): Promise<void> {
    await this.act(id, { migrate: host ? { host } : null }, check);
  }

  /** At this microversion the server keeps its state. From 2.95 nova would leave each one stopped. */
  async evacuate(id: string, host?: string, check?: Request["check"]): Promise<void> {
    await this.act(id, { evacuate: { host } }, check);
  }

  async stop(id: string): Promise<void> {
    await this.act(id, { "os-stop": null });
  }

  async confirmMigration(id: string): Promise<void> {
    await this.act(id, { confirmResize: null });
  }

  /** All that ever led to or from the host. */
  async migrationsOf(host: string): Promise<Migration[]> {
    return (await this.list("migration", withQuery("os-migrations", { host }))).map(toMigration);
  }

  async lastMigration(id: string): Promise<Migration | undefined> {
    const page = await this.session("compute", withQuery("os-migrations", { instance_uuid: id, limit: "1" }));
    return (page as { migrations: Answers["migration"][] }).migrations.map(toMigration)[0];
  }

  /** The server's last action of a kind, such as `live-migration`. */
  async lastAction(id: string, kind: string): Promise<Answers["instanceAction"] | undefined> {
    const path = `servers/${id}/os-instance-actions`;
    const { instanceActions } = (await this.session("compute", path)) as {
      instanceActions: Answers["instanceAction"][];
    };
    const request = instanceActions.find(({ action }) => action === kind)?.request_id;
    return request === undefined ? undefined : this.get("instanceAction", `${path}/${request}`);
  }

  private act(id: string, body: object, check?: Request["check"]): Promise<unknown> {
    return this.session("compute", `servers/${id}/action`, { method: "POST", body, check });
  }

  private async get<Kind extends keyof Answers>(kind: Kind, path: string): Promise<Answers[Kind]> {
    return ((await this.session("compute", path)) as Answers)[kind];
  }

  private list<Kind extends keyof Answers>(kind: Kind, path: string): Promise<Answers[Kind][]> {
    return list(this.session, "compute", `${kind}s`, path);
  }
}
