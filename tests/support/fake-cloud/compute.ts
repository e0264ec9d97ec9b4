// What nova does behind its API, after its source of 2025.2. Each stage takes a second, so that callers meet every
// window between two of its writes: a task without a record, a record that outlives the task, a reason that comes last.
import { setTimeout as sleep } from "node:timers/promises";
import type { Domain } from "../../../lib/hypervisors/domains";
import { Refusal } from "../../../lib/http/refusal";

export interface FakeHost {
  node: string;
  host: string;
  memoryMiB: number;
  up: boolean;
  forcedDown?: boolean;
  disabled: boolean;
  reason: string | null;
  /** COMPUTE_STATUS_DISABLED in Placement: a copy of `disabled`, or the node's own hold. */
  shunned: boolean;
  /** Its other traits. */
  traits: string[];
  generation: number;
  /** Where it keeps guests' own disks. Not known of a host that is not the stack's, which refuses nothing. */
  disks?: string;
  domains: Set<string>;
  /** The kind of action that fails here. */
  breaks?: "create" | "console" | "port" | "attach_volume" | "leaving" | "arriving" | "delete";
}

export interface FakeServer {
  id: string;
  name: string;
  project: string;
  host: string | null;
  state: string;
  task: string | null;
  memoryMiB: number;
  /** In ERROR, it was stopped before. */
  wasOff?: boolean;
  locked?: boolean;
  metadata?: object;
  fault?: string;
  hasPort?: boolean;
  bootsFromVolume?: boolean;
  ephemeralGiB?: number;
  hasConfigDrive?: boolean;
  /** A host has made its disks anew. */
  lostDisks?: boolean;
  volumes: string[];
  domain?: Partial<Domain>;
  /** Where the scheduler has claimed room for it. */
  claim?: string;
  reboots: number;
  seconds?: number;
}

interface FakeMigration {
  uuid: string;
  instance_uuid: string;
  migration_type: string;
  status: string;
  source_compute: string | null;
  dest_compute: string | null;
}

interface Event {
  result: string | null;
  details?: string;
}

export const stage = (seconds = 1): Promise<void> => sleep(seconds * 1000);

export function refuse(status: number, message: string): never {
  throw new Refusal(status, `answers ${status}: ${message}`);
}

const noValidHost = "No valid host was found.";

const hasOwnDisks = (server: FakeServer): boolean =>
  !server.bootsFromVolume || Boolean(server.ephemeralGiB) || Boolean(server.hasConfigDrive);

export class FakeCompute {
  readonly hosts: FakeHost[] = [];
  readonly servers = new Map<string, FakeServer>();
  /** The newest first. */
  readonly migrations: FakeMigration[] = [];
  readonly actions: { server: string; action: string; request_id: string; events: Event[] }[] = [];
  readonly volumes = new Map<string, { status: string; name?: string; metadata: object; encryption_key_id?: string }>();
  readonly readableSecrets = new Set<string>();
  mostInFlight = 0;

  addHost(node: string, disks?: string): FakeHost {
    const fresh = { memoryMiB: 8192, up: true, disabled: false, reason: null, shunned: false, generation: 1 };
    const host = { node, host: `${node}.example.com`, disks, ...fresh, traits: [], domains: new Set<string>() };
    this.hosts.push(host);
    return host;
  }

  host(name: string | null): FakeHost {
    return this.hosts.find(({ node, host }) => name === node || name === host) ?? refuse(400, `no host ${name}`);
  }

  add(id: string, node: string | null, fields: Partial<FakeServer> = {}): FakeServer {
    const host = node ? this.host(node) : undefined;
    const usual = { name: id, project: "tenant", state: "ACTIVE", task: null, memoryMiB: 512, volumes: [], reboots: 0 };
    const server = { id, host: host?.host ?? null, ...usual, ...fields };
    host?.domains.add(id);
    this.servers.set(id, server);
    return server;
  }

  holdersOn({ host }: FakeHost): FakeServer[] {
    return [...this.servers.values()].filter((server) => server.host === host || server.claim === host);
  }

  freeOn(host: FakeHost): number {
    return this.holdersOn(host).reduce((free, { memoryMiB }) => free - memoryMiB, host.memoryMiB);
  }

  setDisabled(host: FakeHost, disabled: boolean, reason: string | null = null): void {
    Object.assign(host, { disabled, reason });
    void stage(5).then(() => (host.shunned = host.disabled));
  }

  async build(server: FakeServer, wanted: string): Promise<void> {
    const host = this.schedule(server, wanted);
    await stage(3);
    Object.assign(server, { task: null, claim: undefined });
    if (!host || host.breaks === "create") {
      Object.assign(server, { state: "ERROR", fault: host ? "Permission denied" : noValidHost });
      return;
    }
    Object.assign(server, { state: "ACTIVE", host: host.host });
    host.domains.add(server.id);
  }

  async liveMigrate(server: FakeServer, wanted?: string): Promise<void> {
    const { event, migration, source, target } = await this.begin(server, "live-migration", wanted);
    if (!target) return;
    migration.status = "running";
    target.domains.add(server.id);
    event.result = "Success";
    await stage(server.seconds ?? 3);
    const fails = source.breaks === "leaving" || target.breaks === "arriving";
    (fails ? target : source).domains.delete(server.id);
    Object.assign(server, { task: null, claim: undefined, host: fails ? source.host : target.host });
    await stage(2);
    migration.status = fails ? "failed" : "completed";
  }

  async coldMigrate(server: FakeServer, wanted?: string, type = "migration"): Promise<void> {
    const { event, migration, target } = await this.begin(server, type, wanted);
    if (!target) return;
    migration.status = "migrating";
    if (server.state === "ACTIVE") server.reboots++;
    await stage();
    Object.assign(server, { host: target.host, claim: undefined, task: "resize_finish" });
    await stage();
    const keys = [server.domain?.tpmSecret, ...server.volumes.map((id) => this.volumes.get(id)?.encryption_key_id)];
    const fails = target.breaks === "arriving" || keys.some((key) => key && !this.readableSecrets.has(key));
    Object.assign(event, fails ? { result: "Error", details: "KeyManagerError" } : { result: "Success" });
    migration.status = fails ? "error" : "finished";
    if (!fails) target.domains.add(server.id);
    Object.assign(server, { task: null, state: fails ? "ERROR" : `VERIFY_RESIZE/${server.state}` });
  }

  /** It asks nothing about the server's task, so a second one starts a second copy. */
  async evacuate(server: FakeServer, wanted?: string): Promise<void> {
    const event = this.record(server, "evacuate");
    const route = { source_compute: server.host, dest_compute: wanted ?? null };
    const names = { uuid: `migration-${this.migrations.length}`, instance_uuid: server.id };
    const migration = { ...names, migration_type: "evacuation", status: "accepted", ...route };
    this.migrations.unshift(migration);
    server.task = "rebuilding";
    await stage();
    const target = this.schedule(server, wanted);
    if (target) Object.assign(migration, { status: "pre-migrating", dest_compute: target.host });
    await stage(2);
    const source = this.host(server.host);
    const lacksDisks = hasOwnDisks(server) && !(source.disks?.startsWith("ceph") && source.disks === target?.disks);
    const refuses = lacksDisks && target?.disks && !source.traits.includes("CUSTOM_EVACUATE_WITH_DISK_LOSS");
    if (!target || refuses || target.breaks === "arriving") {
      migration.status = target ? "failed" : "error";
      await stage();
      const wasOff = server.wasOff ?? server.state === "SHUTOFF";
      const fault = refuses ? "its disk is not here" : target ? "libvirtError" : noValidHost;
      Object.assign(server, { task: null, claim: undefined }, !refuses && { state: "ERROR", wasOff, fault });
      event.result = "Error";
      return;
    }
    target.domains.add(server.id);
    server.lostDisks = lacksDisks;
    const state = server.state === "SHUTOFF" ? "SHUTOFF" : "ACTIVE";
    Object.assign(server, { state, task: null, wasOff: undefined, fault: undefined, reboots: server.reboots + 1 });
    await stage();
    Object.assign(server, { host: target.host, claim: undefined });
    [migration.status, event.result] = ["done", "Success"];
  }

  /** No task shows this. */
  async confirm(server: FakeServer, migration: FakeMigration): Promise<void> {
    migration.status = "confirming";
    await stage();
    this.host(migration.source_compute).domains.delete(server.id);
    migration.status = "confirmed";
    await stage(2);
    server.state = server.state.replace("VERIFY_RESIZE/", "");
  }

  record(server: FakeServer, action: string): Event {
    const event = { result: null };
    this.actions.unshift({ server: server.id, action, request_id: `req-${this.actions.length}`, events: [event] });
    return event;
  }

  private async begin(server: FakeServer, type: string, wanted?: string) {
    const isLive = type === "live-migration";
    const source = this.host(server.host);
    server.task = isLive ? "migrating" : "resize_prep";
    const inFlight = [...this.servers.values()].filter(({ task }) => /migrating|resize/.test(task ?? ""));
    this.mostInFlight = Math.max(this.mostInFlight, inFlight.length);
    const event = this.record(server, isLive ? type : "migrate");
    await stage();
    const migration: FakeMigration = {
      uuid: `migration-${this.migrations.length}`,
      instance_uuid: server.id,
      migration_type: type,
      status: isLive ? "accepted" : "pre-migrating",
      source_compute: source.host,
      dest_compute: null,
    };
    this.migrations.unshift(migration);
    // After a destination's refusal the scheduler tries the next host. The source's ends the migration.
    const accepts = ({ disks = source.disks }: FakeHost) => !hasOwnDisks(server) || disks === source.disks;
    const chosen = isLive && server.domain?.hasDevice ? undefined : this.schedule(server, wanted, accepts);
    const target = !isLive && hasOwnDisks(server) && !chosen?.disks ? undefined : chosen;
    server.claim = target?.host;
    await stage();
    if (target) migration.dest_compute = target.host;
    else {
      server.task = null;
      await stage();
      migration.status = "error";
      void stage(2).then(() => Object.assign(event, { result: "Error", details: noValidHost }));
    }
    return { event, migration, source, target };
  }

  /** It likes the last host best, which in a rollout is the worst choice. */
  private schedule(server: FakeServer, wanted?: string, accepts?: (host: FakeHost) => boolean): FakeHost | undefined {
    const found = this.hosts.findLast(
      (one) =>
        one.host === (wanted ?? one.host) &&
        one.host !== server.host &&
        one.up &&
        !one.disabled &&
        !one.shunned &&
        (accepts?.(one) ?? true) &&
        this.freeOn(one) >= server.memoryMiB,
    );
    server.claim = found?.host;
    return found;
  }
}
