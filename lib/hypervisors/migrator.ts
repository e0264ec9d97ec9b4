// Moves guests off a live host. Their owners may act on them at any time, and an earlier run may have left one on its way.
import { isRefusal } from "../http/refusal";
import { isBusy, type Migration, type Server } from "../openstack/nova";
import type { Lease } from "../rollout/lease";
import { Timeout, until } from "../wait";
import { type Census, censusOf, type Guest } from "./census";
import { keepsDisksAs } from "./disks";
import { domainsOn } from "./domains";
import type { Hypervisors } from "./hypervisors";
import type { Host } from "./identity";
import { atRest, type Following, isOpen, type ServerState, stateOfServer, whyFailed } from "./migration";
import { copyElsewhere, type Mobility, mobilityOf } from "./mobility";
import { type Attempt, Changed, confirm, type Mover, type Assessment, type Target, type Method } from "./mover";
import { patientSeconds } from "./pods";
import type { MoveResult, Move } from "./result";

export interface MigrateOptions {
  allowReboot?: boolean;
  allowUnplug?: boolean;
  lease: Lease;
  /** The drain's, for advice to run it again. */
  reason?: string;
}

const unconfirmedResize: MoveResult = {
  outcome: "stays",
  why: "its resize is not confirmed, so this host keeps what a revert would need",
};

const unexplainedDomain: MoveResult = {
  outcome: "stays",
  why: "it has a domain here, and nova shows no migration that explains it",
};
/** A migration may be queued for hours, and its record does not change meanwhile. */
const stuckSeconds = 24 * 3600;
/** A script confirms its resize within seconds. A person may take days. */
const confirmSeconds = 120;
const deleteSeconds = 60;

const mayBeConfirmedSoon = ({ type, updatedAt }: Migration): boolean =>
  type === "resize" && Date.now() - updatedAt < confirmSeconds * 1000;

export class Migrator implements Mover {
  private readonly following: Following;

  constructor(
    private readonly site: Hypervisors,
    private readonly host: Host,
    private readonly options: MigrateOptions,
  ) {
    const { node, pool } = host.machine;
    const report = (message: string): void => site.report(`node ${node}: ${message}`);
    const { timeoutSeconds: seconds } = site.deployed.rolloutOf(pool);
    const show: Following["show"] = (server, move) => site.board?.guest(node, server, move);
    this.following = { seconds, report, show, signal: site.signal, abortsFrom: host.name, queue: { movedAt: 0 } };
  }

  census(): Promise<Census> {
    const { site, host } = this;
    return censusOf(site, host, () => domainsOn(site, host.machine, patientSeconds));
  }

  assessor(census: Census): Promise<(guest: Guest) => Promise<Assessment>> {
    const { site, host } = this;
    return Promise.resolve(async (guest) => {
      const { server } = guest;
      if (!this.isStuck(server, census)) return this.assessmentOf(guest, await this.mobilityOf(guest, census));
      const reset = `its migration has stood still for over a day; \`openstack server set --state active ${server.id}\` ends it`;
      return { methods: [], why: (await copyElsewhere(site, host, server)) ?? reset };
    });
  }

  isUnsettled(server: Server, census: Census): boolean {
    if (isBusy(server)) return !this.isStuck(server, census);
    // nova closes the record before it changes the server's status.
    const resize = census.migrations.find((one) => one.server === server.id);
    return server.status === "VERIFY_RESIZE" && resize !== undefined && mayBeConfirmedSoon(resize);
  }

  async settle(server: Server, census: Census): Promise<MoveResult | undefined> {
    const now = await this.afterItsOwner(server).catch(withAdvice);
    const wasHere = server.host === this.host.name;
    const isLeaving = wasHere ? server.task === "migrating" : this.departureOf(server, census) !== undefined;
    if (!now.server?.host) return wasHere ? { outcome: "gone" } : undefined;
    if (now.server.host === this.host.name) {
      return isLeaving && now.server.status === "ERROR" ? this.conclude(now) : undefined;
    }
    const mayComeBack = now.migration ? now.migration.source === this.host.name : now.server.status === "VERIFY_RESIZE";
    return wasHere || mayComeBack ? this.conclude(now) : undefined;
  }

  foresee(server: Server, census: Census): MoveResult | undefined {
    if (server.task === "deleting") return { outcome: "gone" };
    if (server.host === this.host.name) return undefined;
    const departure = this.departureOf(server, census);
    if (!departure && server.status === "VERIFY_RESIZE")
      return this.isUnsettled(server, census)
        ? { outcome: "moved", move: "cold", to: server.host ?? undefined }
        : unconfirmedResize;
    if (!departure) return census.allocations.has(server.id) || !server.host ? undefined : unexplainedDomain;
    if (departure.type === "resize" && !this.isUnsettled(server, census)) return unconfirmedResize;
    return { outcome: "moved", move: moveOf(departure), to: server.host ?? undefined };
  }

  async move(seen: Server, { move }: Method, { host, isForced }: Target): Promise<Attempt> {
    const { nova } = this.site.cloud;
    const { id } = seen;
    const isLive = move === "live" || move === "unplug";
    const isAsBefore = (now?: Server): boolean =>
      now?.status === seen.status && now.host === seen.host && now.locked === seen.locked && !isBusy(now);

    // At the last moment: nova would just as well cold-migrate, and so reboot, a server that has been started since.
    const check = async (): Promise<void> => {
      await confirm(this.options.lease);
      if (!isAsBefore(await nova.server(id))) throw new Changed();
    };
    try {
      await (isLive ? nova.liveMigrate(id, { host, isForced, check }) : nova.coldMigrate(id, { host, check }));
    } catch (error) {
      // A request whose answer was lost may have begun the migration.
      if (error instanceof Changed || (!this.site.signal.aborted && !isAsBefore(await nova.server(id))))
        return "changed";
      if (!isRefusal(error, 400, 403, 409)) throw error;
      return { failure: (error as Error).message, kind: /host/i.test((error as Error).message) ? "host" : "lasting" };
    }

    let now;
    try {
      now = await atRest(nova, id, this.following).catch(withAdvice);
    } catch (error) {
      if (error instanceof Timeout) return { outcome: "failed", why: error.message };
      throw error;
    }
    if (!now.server) return { outcome: "gone" };
    if (now.server.host !== seen.host || now.server.status === "ERROR") return { ...(await this.conclude(now)), move };
    if (now.wasAborted) {
      const why = `its migration made no progress in ${this.following.seconds} s, and was aborted; it runs here as before`;
      return { failure: why, kind: "lasting" };
    }
    const failure = await whyFailed(nova, id, isLive ? "live-migration" : "migrate");
    return { failure, kind: now.migration?.destination ? "lasting" : "host" };
  }

  /** Waits for a server's task, and for a while for its owner's word on a resize. */
  private async afterItsOwner({ id, name }: Server): Promise<ServerState> {
    const { nova } = this.site.cloud;
    const isUndecided = ({ migration }: ServerState): boolean =>
      migration?.status === "finished" && mayBeConfirmedSoon(migration);
    const first = await atRest(nova, id, this.following);
    if (!isUndecided(first)) return first;

    // nova's clock may be ahead of ours.
    const end = Date.now() + confirmSeconds * 1000;
    await until({ ...this.following, seconds: Infinity, quiet: true }, async () =>
      Date.now() < end && isUndecided(await stateOfServer(nova, id))
        ? `waiting for the owner of server ${name} to confirm its resize`
        : {},
    );
    return atRest(nova, id, this.following);
  }

  /** A start, a hard reboot or a rebuild takes the domain away for a while, and that ties no guest to its host. */
  private async mobilityOf(guest: Guest, census: Census): Promise<Mobility> {
    const { server, domain } = guest;
    const mobility = await mobilityOf(this.site, this.host, guest);
    if (mobility.move !== "none") return mobility;
    if (this.isUnsettled(server, census)) {
      // A guess, for a forecast: it is assessed again when it is at rest.
      return domain && server.state !== "resized" ? mobility : { move: server.isOff ? "cold" : "live" };
    }
    // nova and libvirt were not read at one moment.
    const isPlain = domain?.running === true && server.status !== "VERIFY_RESIZE";
    const now = isPlain ? server : await this.site.cloud.nova.server(server.id);
    if (now?.status !== server.status || now.task !== server.task) throw new Error("someone else is acting on it");
    return mobility;
  }

  private assessmentOf({ server, domain }: Guest, { move, why = "", mayMoveLive }: Mobility): Assessment {
    const { allowReboot, allowUnplug, reason } = this.options;
    // A live migration takes the swap disk along too.
    const findsDisks =
      server.ownDisks.length > 0 || server.hasSwap ? keepsDisksAs(this.site, this.host.machine.pool) : undefined;
    const trial: Method[] = mayMoveLive ? [{ move: "live", findsDisks, isTrial: true }] : [];
    if (move === "none") return { methods: trial, why };
    const lacking = { reboot: !allowReboot, unplug: !allowUnplug, live: false, cold: false }[move];
    const roms = move === "live" || move === "unplug" ? domain?.roms : undefined;
    if (!lacking) return { methods: [...trial, { move, findsDisks, roms }] };
    const command = this.site.typed(
      "drain",
      this.host.machine.node,
      `--allow-${move}`,
      ...(reason ? ["--reason", reason] : []),
    );
    return { methods: trial, why: `${why}, so it moves only with \`${command}\`` };
  }

  private isStuck(server: Server, census: Census): boolean {
    const departure = /^(migrating|resize_)/.test(server.task ?? "") ? this.departureOf(server, census) : undefined;
    const isLast = departure === census.migrations.find((one) => one.server === server.id);
    return departure !== undefined && isLast && Date.now() - departure.updatedAt > stuckSeconds * 1000;
  }

  private departureOf({ id }: Server, { migrations }: Census): Migration | undefined {
    return migrations.find((one) => one.server === id && one.source === this.host.name && isOpen(one));
  }

  /** A deletion breaks a migration that has just begun, and nova shows the server in ERROR until it is gone. */
  private async wasDeleted({ id, name }: Server): Promise<boolean> {
    const { nova } = this.site.cloud;
    const end = Date.now() + deleteSeconds * 1000;
    const { isGone } = await until({ ...this.following, seconds: Infinity, quiet: true }, async () => {
      const deletion = await nova.lastAction(id, "delete");
      if (!(await nova.server(id))) return { isGone: true };
      const isUnderWay = deletion?.events.every(({ result }) => result !== "Error") === true && Date.now() < end;
      return isUnderWay ? `server ${name} is being deleted` : { isGone: false };
    });
    return isGone;
  }

  /** For a server whose migration from the host has come to rest. */
  private async conclude({ server, migration }: ServerState): Promise<MoveResult> {
    const { nova } = this.site.cloud;
    if (!server?.host) return { outcome: "gone" };
    const isOurs = migration?.source === this.host.name;
    if (server.status === "ERROR" || (migration?.status === "error" && isOurs)) {
      if (await this.wasDeleted(server)) return { outcome: "gone" };
      const why = await whyFailed(nova, server.id, migration?.type === "live-migration" ? "live-migration" : "migrate");
      return {
        outcome: "failed",
        isBroken: true,
        why: `it is now ${server.status} on ${server.host}: ${server.fault ?? why}`,
      };
    }
    // Without its record, as when nova's list is partial, a cold migration would be left unconfirmed.
    if (server.status === "VERIFY_RESIZE" && !migration) throw new Error("nova shows no record of its migration");
    if (server.status !== "VERIFY_RESIZE" || !isOurs)
      return { outcome: "moved", move: moveOf(migration), to: server.host };

    // Whether a new flavor works is for the owner to judge.
    if (migration.type !== "migration") return unconfirmedResize;
    this.following.report(`confirming the migration of server ${server.name}`);
    const refusal = await nova.confirmMigration(server.id).catch((error: unknown) => error as Error);
    // nova's own timer or the owner may have been quicker, so only the result counts.
    const { server: after, migration: closed } = await atRest(nova, server.id, this.following);
    if (!after) return { outcome: "gone" };
    if (after.status !== "ERROR" && after.status !== "VERIFY_RESIZE" && after.host === server.host) {
      return { outcome: "moved", move: "cold", to: server.host };
    }
    if (refusal && closed?.status === "finished" && !isRefusal(refusal, 400, 403, 409)) throw refusal;
    const why = refusal?.message ?? (await whyFailed(nova, server.id, "confirmResize"));
    return { outcome: "failed", why: `it is ${after.status} on ${after.host ?? "no host"}, and not confirmed: ${why}` };
  }
}

const moveOf = (migration?: Migration): Move => (migration?.type === "live-migration" ? "live" : "cold");

function withAdvice(error: unknown): never {
  if (!(error instanceof Timeout)) throw error;
  throw new Timeout(`${error.message}; nova goes on with it, and rollout.timeoutSeconds allows more time`);
}
