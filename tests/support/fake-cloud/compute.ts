// What nova does behind its API, after its source of 2025.2. Each stage takes a second, so that callers meet every
// window between two of its writes: a task without a record, a record that outlives the task, a reason that comes last.
import assert from "node:assert/strict";
import { FakeHosts } from "./hosts";
import {
  type FakeHost,
  type FakeMigration,
  type FakeServer,
  hasOwnDisks,
  isCeph,
  isUp,
  stage,
  storeOf,
  uuidOf,
} from "./model";

interface Event {
  result: string | null;
  details?: string;
}

export interface Route {
  to?: FakeHost;
  isForced?: boolean;
}

/** One migration from a live host, while nova works on it. */
interface Move {
  server: FakeServer;
  source: FakeHost;
  migration: FakeMigration;
  event: Event;
}

const noValidHost = "No valid host was found.";
const violation = "Affinity instance group policy was violated";
const liveMigrationsAtOnce = 4;

export class FakeCompute extends FakeHosts {
  readonly actions: { server: string; action: string; request_id: string; events: Event[] }[] = [];
  /** The moves that only a pod's guard has kept from losing a disk, such as `a to node3`. */
  readonly guarded: string[] = [];
  mostInFlight = 0;
  private readonly copying = new Set<FakeMigration>();

  async build(server: FakeServer, wanted: FakeHost): Promise<void> {
    const host = this.schedule(server, wanted);
    await stage(3);
    server.task = null;
    if (!host || host.breaks === "create") {
      host?.allocations.delete(server.id);
      Object.assign(server, { state: "ERROR", fault: host ? "Permission denied" : noValidHost });
      return;
    }
    Object.assign(server, { state: "ACTIVE", host, store: storeOf(host) });
    this.start(server, host);
  }

  async liveMigrate(server: FakeServer, route: Route = {}): Promise<void> {
    const move = await this.begin(server, "live-migration", route.isForced ? route.to : undefined);
    const { source, migration, event } = move;
    const target = this.destinationOf(move, route);
    await stage();
    if (typeof target === "string") return this.giveUp(move, target);
    update(migration, { status: "queued", to: target });
    event.result = "Success";
    while (
      [...this.copying].filter(({ from }) => from === source).length >= liveMigrationsAtOnce &&
      !migration.isAborted
    ) {
      await stage();
    }

    this.copying.add(migration);
    const isRefused = this.breaksGroup(server, target);
    if (!isRefused && !migration.isAborted) await this.copy(move, target);
    this.copying.delete(migration);
    // Only the source closes the record.
    if (source.offSince !== undefined) return void target.domains.delete(server.id);

    const isUndone =
      isRefused || migration.isAborted === true || source.breaks === "leaving" || target.breaks === "arriving";
    (isUndone ? target : source).domains.delete(server.id);
    if (isUndone) this.revertAllocation(move, target);
    else {
      this.land(server, target, true);
      this.start(server, target);
      server.host = target;
    }
    server.task = null;
    await stage(2);
    source.allocations.delete(uuidOf(migration));
    update(migration, { status: migration.isAborted ? "cancelled" : isUndone ? "failed" : "completed" });
  }

  async coldMigrate(server: FakeServer, { to }: Route = {}, type: "migration" | "resize" = "migration"): Promise<void> {
    const move = await this.begin(server, type);
    const { source, migration, event } = move;
    const target = this.destinationOf(move, { to });
    await stage();
    if (typeof target === "string") return this.giveUp(move, target);
    update(migration, { status: "migrating", to: target });
    server.task = "resize_migrating";
    source.domains.set(server.id, "stopped");
    await stage();
    this.land(server, target, true);
    Object.assign(server, { host: target, task: "resize_finish" });
    await stage();

    const keys = [server.domain?.tpmSecret, ...server.volumes.map((id) => this.volumes.get(id)?.encryption_key_id)];
    const fails = target.breaks === "arriving" || keys.some((key) => key && !this.readableSecrets.has(key));
    Object.assign(event, fails ? { result: "Error", details: "KeyManagerError" } : { result: "Success" });
    update(migration, { status: fails ? "error" : "finished" });
    if (fails) source.allocations.delete(uuidOf(migration));
    else if (server.state === "SHUTOFF") target.domains.set(server.id, "stopped");
    else this.reboot(server, target);
    Object.assign(server, { task: null, oldState: server.state, state: fails ? "ERROR" : "VERIFY_RESIZE" });
  }

  /** No task shows this. */
  async confirm(server: FakeServer, migration: FakeMigration): Promise<void> {
    update(migration, { status: "confirming" });
    await stage();
    migration.from.domains.delete(server.id);
    update(migration, { status: "confirmed" });
    await stage(2);
    migration.from.allocations.delete(uuidOf(migration));
    server.state = server.oldState ?? "ACTIVE";
  }

  /** It asks nothing about the server's task, so a second one starts a second copy. The source keeps its allocation. */
  async evacuate(server: FakeServer, { to, isForced }: Route = {}): Promise<void> {
    const source = server.host ?? assert.fail();
    const event = this.record(server, "evacuate");
    const own = this.addMigration(server.id, {
      type: "evacuation",
      status: "accepted",
      from: source.node,
      to: to?.node,
    });
    server.task = "rebuilding";
    await stage();
    // The conductor takes the first record that is accepted, of whichever kind and age.
    const migration = this.migrations.findLast((one) => one.server === server.id && one.status === "accepted") ?? own;
    const fail = async (status: string, fault: string, isError: boolean): Promise<void> => {
      update(migration, { status });
      await stage();
      const wasOff = server.wasOff ?? server.state === "SHUTOFF";
      Object.assign(server, { task: null }, isError && { state: "ERROR", wasOff, fault });
      Object.assign(event, { result: "Error", details: fault });
    };

    if (isForced && this.hasComplexAllocations(server)) return fail("error", noValidHost, false);
    const target = isForced && to ? this.claim(server, to) : this.schedule(server, to);
    if (!target) return fail("error", noValidHost, !isForced);
    // Nobody checks that a forced host is up, so the request waits in its queue.
    if (!target.up) return;
    update(migration, { to: target, ...(migration.type !== "live-migration" && { status: "pre-migrating" }) });
    await stage(2);

    const lacksDisks = !this.wouldHaveDisks(server, target, false);
    const isGuarded = lacksDisks && !target.isStranger && !source.traits.includes("CUSTOM_EVACUATE_WITH_DISK_LOSS");
    const isViolation = this.breaksGroup(server, target);
    if (isGuarded) this.guarded.push(`${server.id} to ${target.node}`);
    if (isGuarded || isViolation || target.breaks === "arriving") {
      target.allocations.delete(server.id);
      if (isGuarded) return fail("failed", "the destination does not find the server's disk", false);
      return isViolation ? fail("failed", violation, target.isStranger === true) : fail("failed", "libvirtError", true);
    }

    // Also a stopped one is started, and then stopped again.
    const wasStopped = server.state === "SHUTOFF";
    this.land(server, target, false);
    this.reboot(server, target);
    Object.assign(server, {
      state: "ACTIVE",
      task: wasStopped ? "powering-off" : null,
      wasOff: undefined,
      fault: undefined,
    });
    await stage();
    if (wasStopped) this.stop(server, target);
    await stage();
    server.host = target;
    update(migration, { status: "done" });
    event.result = "Success";
  }

  stop(server: FakeServer, host: FakeHost): void {
    host.domains.set(server.id, "stopped");
    Object.assign(server, { state: "SHUTOFF", task: null });
  }

  async delete(server: FakeServer, softly = false): Promise<void> {
    server.task = "deleting";
    await stage();
    server.task = null;
    if (server.host?.breaks === "delete") server.state = "ERROR";
    else if (softly) server.state = "SOFT_DELETED";
    else this.remove(server);
  }

  record(server: FakeServer, action: string): Event {
    const event = { result: null };
    this.actions.unshift({ server: server.id, action, request_id: `req-${this.actions.length}`, events: [event] });
    return event;
  }

  private async begin(server: FakeServer, type: FakeMigration["type"], forced?: FakeHost): Promise<Move> {
    const isLive = type === "live-migration";
    const source = server.host ?? assert.fail();
    server.task = isLive ? "migrating" : "resize_prep";
    const inFlight = [...this.servers.values()].filter(
      ({ task }) => task === "migrating" || task?.startsWith("resize"),
    );
    this.mostInFlight = Math.max(this.mostInFlight, inFlight.length);
    const event = this.record(server, isLive ? type : "migrate");
    await stage();
    const status = isLive ? "accepted" : "pre-migrating";
    const migration = this.addMigration(server.id, { type, status, from: source.node, to: forced?.node });
    source.allocations.delete(server.id);
    source.allocations.set(uuidOf(migration), server.memoryMiB);
    return { server, source, migration, event };
  }

  /** Or why there is none. After a destination's refusal the scheduler tries the next host. */
  private destinationOf(move: Move, { to, isForced }: Route): FakeHost | string {
    const { server, source, migration } = move;
    const isLive = migration.type === "live-migration";
    if (!isUp(source) || (isForced && to && !isUp(to))) return "Compute service is unavailable at this time.";
    if (isLive && source.domains.get(server.id) !== "running") return "InstanceNotFound";
    if (isLive && server.domain?.hasDevice && server.port !== "direct-physical") return noValidHost;
    if (isForced && this.hasComplexAllocations(server, source)) return noValidHost;

    for (const tried: FakeHost[] = []; ;) {
      const target = isForced && to ? this.claim(server, to) : this.schedule(server, to, tried);
      if (!target) return noValidHost;
      const refusal = this.breaksGroup(server, target) ? violation : this.guardOf(move, target);
      if (!refusal) return target;
      target.allocations.delete(server.id);
      // nova does not expect its own exception there.
      if (refusal === violation && target.isStranger) server.state = "ERROR";
      if (isForced === true || server.state === "ERROR") return refusal;
      tried.push(target);
    }
  }

  /** The source sees only the kind of a stranger's disks, and of a cold move's not even that. */
  private guardOf({ server, source, migration }: Move, target: FakeHost): string | undefined {
    const passes = !target.isStranger
      ? this.wouldHaveDisks(server, target, true)
      : migration.type === "live-migration" &&
        (source.disks === target.disks || (isCeph(source.disks) && isCeph(target.disks)));
    if (passes || !hasOwnDisks(server)) return undefined;
    this.guarded.push(`${server.id} to ${target.node}`);
    return "the destination does not find the server's disk";
  }

  private async copy({ server, source, migration }: Move, target: FakeHost): Promise<void> {
    update(migration, { status: "running" });
    target.domains.set(server.id, "incoming");
    if (server.port?.startsWith("direct")) server.unplugs++;
    const end = server.stalls ? Infinity : Date.now() + (server.seconds ?? 3) * 1000;
    while (Date.now() < end && !migration.isAborted && source.offSince === undefined) {
      await stage();
      update(migration, { bytesSent: server.stalls ? 2 ** 20 : migration.bytesSent + 2 ** 20 });
    }
  }

  private async giveUp(move: Move, details: string): Promise<void> {
    this.revertAllocation(move);
    move.server.task = null;
    await stage();
    update(move.migration, { status: "error" });
    await stage(2);
    Object.assign(move.event, { result: "Error", details });
  }

  private revertAllocation({ server, source, migration }: Move, target?: FakeHost): void {
    target?.allocations.delete(server.id);
    source.allocations.delete(uuidOf(migration));
    source.allocations.set(server.id, server.memoryMiB);
  }

  private claim(server: FakeServer, host: FakeHost): FakeHost | undefined {
    if (!this.hasRoom(server, host) || host.cell !== server.host?.cell) return undefined;
    host.allocations.set(server.id, server.memoryMiB);
    return host;
  }

  private hasComplexAllocations({ id, hasChildProvider, host }: FakeServer, source = host): boolean {
    return hasChildProvider ?? this.hosts.some((other) => other !== source && other.allocations.has(id));
  }

  private reboot(server: FakeServer, host: FakeHost): void {
    server.reboots++;
    this.start(server, host);
  }
}

function update(migration: FakeMigration, fields: Partial<FakeMigration>): void {
  Object.assign(migration, fields, { updatedAt: Date.now() });
}
