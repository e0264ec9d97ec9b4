// Hosts that reboot and guests that move, as nova and Placement have them. Nothing here scans the guests of the fleet.
import assert from "node:assert";
import { EventEmitter } from "node:events";
import type { ServerGroup } from "../../lib/openstack/nova";
import { pass } from "./clock";
import type { GuestSpec, HostSpec } from "./fleets";

/** `silent` is down, before Kubernetes has noticed. `starting` has a kubelet, and pods that are not ready. */
export type Phase = "healthy" | "silent" | "down" | "starting";

export class Host {
  readonly name: string;
  readonly zone: string;
  readonly guests = new Set<Guest>();
  /** In Placement. During a move the guest has the destination's, and its migration the source's. */
  readonly claims = new Map<Guest | Migration, Guest>();
  /** The memory of the guests' own claims, by their size. */
  readonly ownedGiB = new Map<number, number>();
  /** All that led to or from it, the oldest first. */
  readonly migrations: Migration[] = [];
  /** From the scheduler's choice until the guest is here. */
  readonly arriving = new Set<Migration>();
  /** The affinity groups that it was told to let through. */
  readonly expected = new Set<string>();
  freeGiB: number;
  phase: Phase = "healthy";
  phaseSince = 0;
  boots = 0;
  /** Of its service, if that is disabled. */
  reason: string | null = null;
  isCordoned = false;
  /** Placement has the trait that the scheduler avoids. */
  isHeld = false;
  /** nova hears its heartbeats. */
  isUp = true;
  /** Its last heartbeat before a reboot. */
  heardAt = 0;
  copying = 0;
  readonly queue: (() => void)[] = [];

  constructor(readonly spec: HostSpec) {
    ({ name: this.name, zone: this.zone, gib: this.freeGiB } = spec);
  }

  get takesServers(): boolean {
    return this.isUp && this.reason === null && !this.isHeld;
  }

  /** By whatever sign, and whether or not anyone has noticed. */
  get isOut(): boolean {
    return this.reason !== null || this.isCordoned || this.phase !== "healthy";
  }

  claim(consumer: Guest | Migration, guest: Guest): void {
    this.claims.set(consumer, guest);
    this.count(consumer, guest, 1);
  }

  release(consumer: Guest | Migration): void {
    this.count(consumer, this.claims.get(consumer) ?? assert.fail(), -1);
    this.claims.delete(consumer);
  }

  private count(consumer: Guest | Migration, guest: Guest, times: number): void {
    this.freeGiB -= times * guest.gib;
    if (consumer === guest) this.ownedGiB.set(guest.gib, (this.ownedGiB.get(guest.gib) ?? 0) + times * guest.gib);
  }
}

export interface Group extends Pick<ServerGroup, "id" | "policy"> {
  members: Guest[];
}

export interface Guest extends Omit<GuestSpec, "group"> {
  host: Host;
  group?: Group;
  task: string | null;
  /** Its cold migration waits to be confirmed. */
  isResized: boolean;
  migrations: Migration[];
}

export interface Migration {
  number: number;
  guest: Guest;
  status: string;
  from: Host;
  to?: Host;
  createdAt: number;
  updatedAt: number;
}

interface Events {
  /** Something that Kubernetes shows has changed. */
  node: [Host];
  /** It may have gone out of service, or come back. */
  service: [Host];
  reboot: [Host];
  scheduled: [Migration];
  landed: [Guest];
}

export const migrationsAtOnce = 4;
const schedulerSeconds = 1;
const cleanUpSeconds = 2;
const confirmSeconds = 3;
/** Until Placement has the trait, or no longer has it. */
const traitSeconds = 5;
const shutDownSeconds = 2;
/** Kubernetes' node-monitor-grace-period, and nova's service_down_time. */
const [graceSeconds, serviceDownSeconds] = [40, 60];

export class World extends EventEmitter<Events> {
  readonly hosts: Host[];
  readonly guests = new Map<string, Guest>();
  readonly groups = new Map<string, Group>();
  readonly migrations: Migration[] = [];
  /** Without those that had long ended at the last question. */
  private recent: Migration[] = [];
  private readonly byName: Map<string, Host>;

  constructor(fleet: HostSpec[]) {
    super();
    this.hosts = fleet.map((spec) => new Host(spec));
    this.byName = new Map(this.hosts.map((host) => [host.name, host]));
    for (const host of this.hosts) {
      for (const { group: named, ...spec } of host.spec.guests) {
        const group = named && (this.groups.get(named.id) ?? { ...named, members: [] });
        const guest: Guest = { ...spec, host, group, task: null, isResized: false, migrations: [] };
        if (group) this.groups.set(group.id, group);
        group?.members.push(guest);
        this.guests.set(guest.id, guest);
        host.guests.add(guest);
        host.claim(guest, guest);
      }
    }
  }

  find(name: string): Host | undefined {
    return this.byName.get(name);
  }

  host(name: string): Host {
    return this.find(name) ?? assert.fail(`there is no host ${name}`);
  }

  changedSince(time: number): Migration[] {
    this.recent = this.recent.filter(
      (one) => one.from.claims.has(one) || one.updatedAt > Math.min(time, Date.now() - 60_000),
    );
    return this.recent.filter((one) => writtenAt(one) >= time);
  }

  /** Without a reason, it enables the host. */
  disable(host: Host, reason: string | null): void {
    host.reason = reason;
    this.changed(host);
  }

  cordon(host: Host, isCordoned: boolean): void {
    host.isCordoned = isCordoned;
    this.changed(host);
  }

  /** The operator's command. It asks for a reboot, and returns just before that begins. */
  async command(host: Host): Promise<void> {
    await pass(host.spec.commandSeconds);
    void this.reboot(host);
  }

  async reboot(host: Host): Promise<void> {
    const { rebootSeconds, startSeconds } = host.spec;
    await pass(shutDownSeconds);
    this.emit("reboot", host);
    host.heardAt = Date.now();
    this.enter(host, "silent");
    await pass(graceSeconds);
    this.enter(host, "down");
    await pass(serviceDownSeconds - graceSeconds);
    host.isUp = false;
    await pass(rebootSeconds - serviceDownSeconds);
    host.boots++;
    this.enter(host, "starting");
    await pass(startSeconds);
    host.isUp = true;
    this.enter(host, "healthy");
  }

  /** Live, or cold for a guest that is stopped. It ends when nova has. */
  async migrate(guest: Guest, wanted?: Host, isForced = false): Promise<void> {
    const { host: from, isStopped } = guest;
    const [status, createdAt] = [isStopped ? "pre-migrating" : "accepted", Date.now()];
    const migration = { number: this.migrations.length + 1, guest, status, from, createdAt, updatedAt: createdAt };
    for (const list of [this.migrations, this.recent, guest.migrations, from.migrations]) list.push(migration);
    guest.task = isStopped ? "resize_prep" : "migrating";
    from.release(guest);
    from.claim(migration, guest);
    if (!isForced) await pass(schedulerSeconds);

    const to = from.isUp ? this.schedule(guest, wanted ? [wanted] : this.hosts, isForced) : undefined;
    if (to) await this.carry(migration, to);
    else {
      from.release(migration);
      from.claim(guest, guest);
      guest.task = null;
      update(migration, "error");
    }
  }

  async confirm(guest: Guest): Promise<void> {
    const migration = guest.migrations.at(-1) ?? assert.fail();
    update(migration, "confirming");
    await pass(confirmSeconds);
    migration.from.release(migration);
    guest.isResized = false;
    update(migration, "confirmed");
  }

  /** nova's filters, and of those that pass the one with the most free memory. */
  schedule(guest: Guest, among: Host[], isForced = false): Host | undefined {
    const { group, host: from, isPinned, gib } = guest;
    const peers = group?.members.filter((other) => other !== guest) ?? [];
    // The destination's own check counts those that are on their way, and the scheduler then tries the next host.
    const hasPeer = (host: Host): boolean =>
      peers.some((peer) => peer.host === host || (peer.task !== null && peer.migrations.at(-1)?.to === host));
    const keepsRule = (host: Host): boolean => {
      if (group?.policy === "anti-affinity") return !hasPeer(host);
      if (group?.policy !== "affinity") return true;
      return peers.some((peer) => peer.host === host) || (isForced && host.expected.has(group.id));
    };
    const weight = (host: Host): number => (group?.policy === "soft-anti-affinity" && hasPeer(host) ? 0 : host.freeGiB);
    let best: Host | undefined;
    for (const host of among) {
      if (host === from || host.freeGiB < gib || (best && weight(host) <= weight(best))) continue;
      const isOffered = host.takesServers && (!isPinned || host.zone === from.zone);
      if ((isForced ? host.isUp : isOffered) && keepsRule(host)) best = host;
    }
    return best;
  }

  private async carry(migration: Migration, to: Host): Promise<void> {
    const { guest, from } = migration;
    migration.to = to;
    to.claim(guest, guest);
    to.migrations.push(migration);
    to.arriving.add(migration);
    this.emit("scheduled", migration);
    if (!guest.isStopped) {
      update(migration, "queued");
      if (from.copying++ >= migrationsAtOnce) await new Promise<void>((resolve) => from.queue.push(resolve));
    } else guest.task = "resize_migrating";
    update(migration, guest.isStopped ? "migrating" : "running");
    await pass(guest.seconds);

    from.guests.delete(guest);
    to.guests.add(guest);
    to.arriving.delete(migration);
    Object.assign(guest, { host: to, task: null, isResized: guest.isStopped });
    this.emit("landed", guest);
    if (guest.isStopped) {
      update(migration, "finished");
      return;
    }
    from.copying--;
    from.queue.shift()?.();
    await pass(cleanUpSeconds);
    from.release(migration);
    update(migration, "completed");
  }

  private enter(host: Host, phase: Phase): void {
    Object.assign(host, { phase, phaseSince: Date.now() });
    this.changed(host);
  }

  /** The host itself writes the trait. */
  private changed(host: Host): void {
    this.emit("service", host);
    this.emit("node", host);
    void pass(traitSeconds).then(() => {
      if (host.phase === "healthy" || host.phase === "starting") host.isHeld = host.isOut;
    });
  }
}

/** nova writes a running migration's counters every 5 s. */
export const writtenAt = ({ status, updatedAt }: Migration): number =>
  status === "running" ? Date.now() - ((Date.now() - updatedAt) % 5000) : updatedAt;

function update(migration: Migration, status: string): void {
  Object.assign(migration, { status, updatedAt: Date.now() });
}
