// A cloud at rest: how a test arranges one, where the scheduler would put a server, and what really runs where.
import assert from "node:assert/strict";
import {
  type FakeAggregate,
  type FakeGroup,
  type FakeHost,
  type FakeMigration,
  type FakeServer,
  type FakeVolume,
  hasOwnDisks,
  isInProgress,
  isUp,
  stage,
  storeOf,
  usedOn,
} from "./model";

interface Record extends Partial<Pick<FakeMigration, "type">> {
  status: string;
  from: string;
  to?: string;
  daysAgo?: number;
}

const day = 86_400_000;

export class FakeHosts {
  readonly hosts: FakeHost[] = [];
  readonly servers = new Map<string, FakeServer>();
  /** The newest first. */
  readonly migrations: FakeMigration[] = [];
  /** By name. A server names its group. */
  readonly groups = new Map<string, FakeGroup>();
  readonly aggregates: FakeAggregate[] = [];
  readonly volumes = new Map<string, FakeVolume>();
  readonly readableSecrets = new Set<string>();
  /** What must never happen to a guest, such as `a runs on node1 and node2`. */
  readonly harm: string[] = [];
  /** Until then the scheduler finds no host for any server. */
  schedulerRefusesUntil = 0;

  addHost(node: string, fields: Partial<FakeHost> = {}): FakeHost {
    const number = Number(/\d+$/.exec(node));
    const host: FakeHost = {
      ...{ node, name: `kvm${number}`, hypervisor: `kvm${number}.example.com`, address: `198.51.100.${number}` },
      ...{ cell: this.hosts[0]?.cell ?? "", zone: "nova", memoryMiB: 8192, traits: [], generation: 1 },
      ...{ up: true, disabled: false, reason: null, shunned: false, writtenAt: Date.now() - day },
      ...{ disks: "local", isStranger: true, allocations: new Map(), domains: new Map(), expectedGroups: new Set() },
      ...fields,
    };
    this.hosts.push(host);
    return host;
  }

  /** Placement has the trait that the scheduler avoids. */
  isHeld(host: FakeHost): boolean {
    return host.shunned;
  }

  host(node: string): FakeHost {
    return this.hosts.find((one) => one.node === node) ?? assert.fail(`there is no host on ${node}`);
  }

  server(id: string): FakeServer {
    return this.servers.get(id) ?? assert.fail(`there is no server ${id}`);
  }

  add(id: string, node: string | null, fields: Partial<FakeServer> = {}): FakeServer {
    const host = node ? this.host(node) : null;
    const usual = { name: id, project: "tenant", state: "ACTIVE", task: null, memoryMiB: 512, volumes: [] };
    const server: FakeServer = { id, host, ...usual, reboots: 0, unplugs: 0, ...fields };
    this.servers.set(id, server);
    for (const volume of server.volumes) {
      if (!this.volumes.has(volume)) this.volumes.set(volume, { status: "in-use", metadata: {} });
    }
    if (!host) return server;
    server.store ??= storeOf(host);
    host.allocations.set(id, server.memoryMiB);
    const runs = ["ACTIVE", "PAUSED", "RESCUE"].includes(server.state) || (server.state === "ERROR" && !server.wasOff);
    host.domains.set(id, runs && host.offSince === undefined ? "running" : "stopped");
    return server;
  }

  /** As a deletion that has ended leaves it. The other end of a migration in flight keeps its domain. */
  remove({ id, host, volumes }: FakeServer): void {
    host?.domains.delete(id);
    for (const { allocations } of this.hosts) allocations.delete(id);
    for (const volume of volumes) Object.assign(this.volumes.get(volume) ?? {}, { status: "available" });
    this.servers.delete(id);
  }

  /** Only the record. Nothing is at work on it. */
  addMigration(server: string, { type = "live-migration", status, from, to, daysAgo = 0 }: Record): FakeMigration {
    const route = { from: this.host(from), to: to === undefined ? undefined : this.host(to) };
    const updatedAt = Date.now() - daysAgo * day;
    const migration = { number: this.migrations.length + 1, server, type, status, ...route, updatedAt, bytesSent: 0 };
    this.migrations.unshift(migration);
    return migration;
  }

  /** nova tells Placement through the host, so not for one that is down. */
  setDisabled(host: FakeHost, disabled: boolean, reason: string | null = null): void {
    Object.assign(host, { disabled, reason, writtenAt: Date.now() });
    void stage(5).then(() => isUp(host) && (host.shunned = host.disabled));
  }

  membersOf(group: string): FakeServer[] {
    return [...this.servers.values()].filter((server) => server.group === group);
  }

  /** The hosts on which a guest really runs. */
  runnersOf(id: string): FakeHost[] {
    return this.hosts.filter(({ domains }) => domains.get(id) === "running");
  }

  protected start(server: FakeServer, host: FakeHost): void {
    host.domains.set(server.id, "running");
    const nodes = this.runnersOf(server.id).map(({ node }) => node);
    if (nodes.length > 1) this.harm.push(`${server.id} runs on ${nodes.join(" and ")}`);
  }

  /** Whether a host would have a server's own disks. A migration copies files to a host that keeps the same kind. */
  protected wouldHaveDisks(server: FakeServer, host: FakeHost, isCopied: boolean): boolean {
    return !hasOwnDisks(server) || server.store === storeOf(host) || (isCopied && server.host?.disks === host.disks);
  }

  /** nova makes a disk that it misses anew, at once or at the next hard reboot. */
  protected land(server: FakeServer, host: FakeHost, isCopied: boolean): void {
    if (!this.wouldHaveDisks(server, host, isCopied)) this.harm.push(`${server.id} has new disks on ${host.node}`);
    if (!this.belongsOn(server, host)) this.harm.push(`${server.id} does not belong on ${host.node}`);
    server.store = storeOf(host);
  }

  protected hasRoom(server: FakeServer, host: FakeHost): boolean {
    return host.memoryMiB - usedOn(host) + (host.allocations.get(server.id) ?? 0) >= server.memoryMiB;
  }

  /** Claims room on a host. It likes the last one best, which in a rollout is the worst choice. */
  protected schedule(server: FakeServer, wanted?: FakeHost, tried: FakeHost[] = []): FakeHost | undefined {
    const { policy, mostOnHost = 1 } = this.groups.get(server.group ?? "") ?? {};
    // The server's own host is among them.
    const groupHosts = policy ? this.membersOf(server.group ?? "").flatMap(({ host }) => host ?? []) : [];
    const found = (wanted ? [wanted] : this.hosts).findLast(
      (one) =>
        Date.now() >= this.schedulerRefusesUntil &&
        one !== server.host &&
        !tried.includes(one) &&
        one.cell === (server.host ?? one).cell &&
        isUp(one) &&
        !one.disabled &&
        !this.isHeld(one) &&
        this.belongsOn(server, one) &&
        this.hasRoom(server, one) &&
        (policy !== "affinity" || groupHosts.length === 0 || groupHosts.includes(one)) &&
        (policy !== "anti-affinity" || groupHosts.filter((host) => host === one).length < mostOnHost),
    );
    found?.allocations.set(server.id, server.memoryMiB);
    return found;
  }

  /** The destination's own, late check. A pod relaxes it for an affinity group that it was told to expect. */
  protected breaksGroup({ id, group = "" }: FakeServer, host: FakeHost): boolean {
    const { policy, mostOnHost = 1 } = this.groups.get(group) ?? {};
    const others = policy ? this.membersOf(group).filter((member) => member.id !== id) : [];
    if (policy === "affinity") {
      const hosts = others.flatMap((member) => member.host ?? []);
      return hosts.length > 0 && !hosts.includes(host) && !host.expectedGroups.has(group);
    }
    const isMoving = ({ id: member }: FakeServer): boolean =>
      this.migrations.some(
        (one) =>
          one.server === member && isInProgress(one) && one.status !== "accepted" && [one.from, one.to].includes(host),
      );
    return (
      policy === "anti-affinity" && others.filter((one) => one.host === host || isMoving(one)).length >= mostOnHost
    );
  }

  /** What only the scheduler checks. */
  private belongsOn({ zone, traits = [], imageTraits = [], project }: FakeServer, host: FakeHost): boolean {
    return (
      host.zone === (zone ?? host.zone) &&
      [...traits, ...imageTraits].every((trait) => host.traits.includes(trait)) &&
      this.aggregates.every((one) => !one.nodes.includes(host.node) || project === (one.project ?? project))
    );
  }
}
