import { isRefusal, unlessGone } from "../http/refusal";
import {
  type Aggregate,
  type Answers,
  type Hypervisor,
  type LiveMigration,
  type Migration,
  type Server,
  type ServerGroup,
  type Service,
  toAggregate,
  toHypervisor,
  toLiveMigration,
  toMigration,
  toServer,
  toServerGroup,
  toService,
} from "./nova-answers";
import { list, type Request, type Session, withQuery } from "./session";

export type { Aggregate, Hypervisor, Migration, Server, ServerGroup, Service };

export interface NewServer {
  name: string;
  metadata: Record<string, string>;
  host: string;
  image: string;
  flavor: string;
  network?: string;
}

interface MoveRequest extends Pick<Request, "check"> {
  host?: string;
  /** Past the scheduler. */
  isForced?: boolean;
}

/** The last microversion that allows it. */
const forcing = { microversion: "2.67" };
/** nova's default for the most that it gives at once. */
const groupsOnPage = 1000;

export const isBusy = ({ task, status }: Server): boolean => task !== null || status === "BUILD";

/** nova looks for a hypervisor or a service in one cell after another, and catches no database's error. */
export const isCellDown = (error: unknown): boolean => isRefusal(error, 500, 504);

/** The compute API, for an administrator. A host that is named still has to pass the scheduler, unless it is forced. */
export class Nova {
  constructor(private readonly session: Session) {}

  /** But for those of a cell that is down, of which nova knows only the names. */
  async services(host?: string): Promise<Service[]> {
    const services = await this.list("service", withQuery("os-services", { binary: "nova-compute", host }));
    return services.filter(({ status }) => status !== "UNKNOWN").map(toService);
  }

  /** Only an administrator may ask, and the answer is empty however large the fleet is. */
  async checkAccess(): Promise<void> {
    await this.services("computectl.invalid");
  }

  disable(service: Service, reason: string): Promise<void> {
    return this.updateService(service, "disable-log-reason", { disabled_reason: reason }, "disabled");
  }

  enable(service: Service): Promise<void> {
    return this.updateService(service, "enable", {}, "enabled");
  }

  /** nova then evacuates its servers at once, and counts it as down whatever its heartbeats. */
  forceDown(service: Service, isDown: boolean): Promise<void> {
    return this.updateService(service, "force-down", { forced_down: isDown });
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

  async aggregates(): Promise<Aggregate[]> {
    return (await this.list("aggregate", "os-aggregates")).map(toAggregate);
  }

  /**
   * nova cannot show one that has a member in a cell that is down. Such a group spans cells, so it has no affinity,
   * and the scheduler still keeps its members apart.
   */
  async serverGroup(id: string): Promise<ServerGroup | undefined> {
    try {
      return await this.get("server_group", `os-server-groups/${id}`).then(toServerGroup, unlessGone);
    } catch (error) {
      const services = isCellDown(error) ? await this.list("service", "os-services") : [];
      if (!services.some(({ status }) => status === "UNKNOWN")) throw error;
      return undefined;
    }
  }

  /** Of all projects. This list has no link to its next page. */
  async serverGroups(): Promise<ServerGroup[]> {
    const found = new Map<string, ServerGroup>();
    for (let offset = -1; offset < found.size;) {
      offset = found.size;
      const query = { all_projects: "true", limit: String(groupsOnPage), offset: String(offset) };
      const page = await this.list("server_group", withQuery("os-server-groups", query));
      for (const group of page) found.set(group.id, toServerGroup(group));
    }
    return [...found.values()];
  }

  flavors(): Promise<{ id: string; name: string }[]> {
    return list(this.session, "compute", "flavors", "flavors?is_public=None");
  }

  /** Of all projects, but for those that are soft-deleted. It is empty if the cell is slow, so it proves no host empty. */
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

  async isPinnedToZone(id: string): Promise<boolean> {
    const { server } = (await this.session("compute", `servers/${id}`, { microversion: "2.96" })) as Answers;
    return server.pinned_availability_zone !== null;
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

  async liveMigrate(id: string, { host, isForced, check }: MoveRequest = {}): Promise<void> {
    const asked = { host: host ?? null, block_migration: "auto", ...(isForced && { force: true }) };
    await this.act(id, { "os-migrateLive": asked }, { check, ...(isForced && forcing) });
  }

  /** The one that is under way, if there is one. */
  async liveMigrationOf(id: string): Promise<LiveMigration | undefined> {
    const { migrations } = (await this.session("compute", `servers/${id}/migrations`)) as {
      migrations: Answers["counters"][];
    };
    // An older one is a record that nova has never closed.
    const last = migrations.sort((a, b) => a.id - b.id).at(-1);
    return last && toLiveMigration(last);
  }

  async abortLiveMigration(id: string, number: number): Promise<void> {
    await this.session("compute", `servers/${id}/migrations/${number}`, { method: "DELETE" });
  }

  /** This reboots a server that runs. */
  async coldMigrate(id: string, { host, check }: MoveRequest = {}): Promise<void> {
    await this.act(id, { migrate: host ? { host } : null }, { check });
  }

  /** At these microversions the server keeps its state. From 2.95 nova would leave each one stopped. */
  async evacuate(id: string, { host, isForced, check }: MoveRequest = {}): Promise<void> {
    await this.act(id, { evacuate: { host, ...(isForced && { force: true }) } }, { check, ...(isForced && forcing) });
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

  /** `time` is in milliseconds, by nova's clock. */
  async migrationsChangedSince(time: number, type?: Migration["type"]): Promise<Migration[]> {
    const query = { "changes-since": new Date(time).toISOString(), migration_type: type };
    return (await this.list("migration", withQuery("os-migrations", query))).map(toMigration);
  }

  async lastMigration(id: string): Promise<Migration | undefined> {
    const page = await this.session("compute", withQuery("os-migrations", { instance_uuid: id, limit: "1" }));
    return (page as { migrations: Answers["migration"][] }).migrations.map(toMigration)[0];
  }

  /** Or was asked to. Unlike a list of migrations, this answer is never partial. */
  async hasEverMoved(id: string): Promise<boolean> {
    const actions = await this.list("instanceAction", `servers/${id}/os-instance-actions`);
    return actions.some(({ action }) => ["live-migration", "migrate", "resize", "evacuate"].includes(action));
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

  /** Before 2.53 a service is named by its host, which leads straight to its cell. */
  private async updateService({ id, host }: Service, action: string, fields: object, status?: string): Promise<void> {
    try {
      await this.session("compute", `os-services/${id}`, { method: "PUT", body: { status, ...fields } });
    } catch (error) {
      if (!isCellDown(error)) throw error;
      const body = { host, binary: "nova-compute", ...fields };
      await this.session("compute", `os-services/${action}`, { method: "PUT", body, microversion: "2.52" });
    }
  }

  private act(id: string, body: object, request?: Request): Promise<unknown> {
    return this.session("compute", `servers/${id}/action`, { method: "POST", body, ...request });
  }

  private async get<Kind extends keyof Answers>(kind: Kind, path: string): Promise<Answers[Kind]> {
    return ((await this.session("compute", path)) as Answers)[kind];
  }

  private list<Kind extends keyof Answers>(kind: Kind, path: string): Promise<Answers[Kind][]> {
    return list(this.session, "compute", `${kind}s`, path);
  }
}
