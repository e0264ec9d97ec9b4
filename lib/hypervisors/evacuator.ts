// Restarts a dead host's servers elsewhere. An earlier run may have left one on its way.
import { setTimeout as sleep } from "node:timers/promises";
import { isRefusal, mayHaveActed } from "../http/refusal";
import type { Migration, Server } from "../openstack/nova";
import type { Lease } from "../rollout/lease";
import { type Patience, Timeout, until } from "../wait";
import { type Census, censusOf, type Guest } from "./census";
import type { CephWatchers } from "./ceph-watchers";
import { askCeph } from "./disks";
import { factsOf, isEvacuating, assessmentOf } from "./evacuability";
import type { EvacuationTraits } from "./evacuation-traits";
import type { Fence } from "./fencing/fence";
import type { Hypervisors } from "./hypervisors";
import type { Host } from "./identity";
import { atRest, type Following, type ServerState, stateOfServer, whyFailed } from "./migration";
import { type Attempt, Changed, confirm, Halt, type Mover, type Assessment, type Target, type Method } from "./mover";
import type { MoveResult } from "./result";

export interface EvacuatorOptions {
  fence: Fence;
  watchers: CephWatchers;
  lease: Lease;
  /** With --allow-disk-loss. */
  diskLoss?: EvacuationTraits;
}

/** nova would accept a second evacuation, and start the guest on two hosts. So one without an answer gets this long to show. */
const lostAnswerSeconds = 60;
/** After a host's refusal nova clears the server's task late, and would do that to the next evacuation. */
const refusalSeconds = 10;

const unbuilt: MoveResult = {
  outcome: "stays",
  why: "it was being built there, and nova evacuates no such server; delete it",
};

function haltAt(doubt?: string): void {
  if (doubt) throw new Halt(`the host is no longer certain to be dead: ${doubt}`);
}

export class Evacuator implements Mover {
  private readonly patience: Patience;
  /** nova starts a server that is in ERROR, as the scheduler's refusal leaves one. */
  private readonly wereOff = new Set<string>();
  private readonly lostDisks = new Set<string>();
  /** The records of evacuations that have failed, which nova leaves open when it has used an older one. */
  private readonly leftOpen = new Set<string>();

  constructor(
    private readonly site: Hypervisors,
    private readonly host: Host,
    private readonly options: EvacuatorOptions,
  ) {
    const { node, pool } = host.machine;
    const report = (message: string): void => site.report(`node ${node}: ${message}`);
    this.patience = { seconds: site.deployed.rolloutOf(pool).timeoutSeconds, report, signal: site.signal };
  }

  async census(): Promise<Census> {
    const census = await censusOf(this.site, this.host);
    // Nothing can come back to a dead host, so a server that another host has is that host's.
    const inTransit = census.inTransit.filter((server) => !server.host || this.isUnsettled(server, census));
    return { ...census, inTransit };
  }

  async assessor(census: Census, guests: Guest[]): Promise<(guest: Guest) => Promise<Assessment>> {
    const { site, host, options } = this;
    const servers = guests.map(({ server }) => server);
    const facts = await factsOf(site, host, servers, census.migrations);
    for (const server of servers) {
      const { ceph, fleet } = facts(server);
      const isSuspect = ceph?.watchers.length && !fleet.running.has(server.id) && !this.isUnsettled(server, census);
      if (isSuspect) options.watchers.suspect(server);
    }
    return ({ server }) => assessmentOf(site, host, server, facts(server), options.diskLoss !== undefined);
  }

  isUnsettled(server: Server, { migrations }: Census): boolean {
    return this.isEvacuating(migrations.find((one) => one.server === server.id));
  }

  async settle(server: Server): Promise<MoveResult | undefined> {
    if (!server.host) return server.status === "BUILD" ? unbuilt : { outcome: "gone" };
    const now = await this.atRest(server.id);
    if (now.server?.host !== this.host.name) return this.conclude(now.server);
    if (!this.isEvacuating(now.migration)) return undefined;
    return {
      outcome: "stays",
      why: "nova has not closed the record of an evacuation that began lately; run this again later",
    };
  }

  foresee({ host }: Server): MoveResult | undefined {
    if (host === this.host.name) return undefined;
    return host ? { outcome: "moved", move: "evacuation", to: host } : unbuilt;
  }

  async move(seen: Server, { losesDisks }: Method, target: Target): Promise<Attempt> {
    const { site, host } = this;
    const { nova } = site.cloud;
    const { id } = seen;
    haltAt(await this.options.watchers.doubt());
    const before = await stateOfServer(nova, id);
    const { server } = before;
    if (server?.host !== host.name || this.isEvacuating(before.migration)) return "changed";
    if (server.task && server.task !== seen.task) return "changed";
    if (server.task === "powering-off" || (server.state === "error" ? server.isOff : server.state === "stopped"))
      this.wereOff.add(id);

    const { watchers = [], fault } = (await askCeph(site, host, [server])).get(id) ?? {};
    if (fault) throw new Error(fault);
    // The next look tells a live host that has it open from the dead one.
    if (watchers.length > 0) return "changed";
    if (losesDisks) {
      await this.options.diskLoss?.permitDiskLoss();
      this.lostDisks.add(id);
    }
    const refusal = await this.request(server, before, target);
    if (refusal) return refusal;

    let now;
    try {
      now = await this.atRest(id);
    } catch (error) {
      if (error instanceof Timeout) return { outcome: "failed", why: `${error.message}; nova goes on with it` };
      throw error;
    }
    if (now.server?.host !== host.name) return this.conclude(now.server);
    const failure = await this.describeFailure(now.server);
    if (now.migration?.status === "accepted") {
      const action = await nova.lastAction(id, "evacuate");
      if (!action?.events.some(({ result }) => result === "Error")) return { failure, kind: "lasting" };
      this.leftOpen.add(now.migration.id);
      return { failure, kind: "host" };
    }
    // The scheduler's refusal ends in "error", and a host's in "failed" with the server as it was.
    if (now.migration?.status === "error") return { failure, kind: "host" };
    if (now.migration?.status !== "failed" || now.server.state !== server.state) return { failure, kind: "lasting" };
    await sleep(refusalSeconds * 1000, undefined, { signal: site.signal });
    return { failure, kind: "host" };
  }

  /** Gives nothing once nova has begun. */
  private async request(server: Server, before: ServerState, target: Target): Promise<Attempt | undefined> {
    // After Ctrl-C too the Lease must be held until nova has answered, or the next run could ask a second time.
    const { nova } = this.site.cloud.within({ signal: undefined });
    const hasChanged = async (): Promise<boolean> => {
      const now = await stateOfServer(nova, server.id);
      const isNew = now.migration !== undefined && now.migration.id !== before.migration?.id;
      return now.server?.host !== server.host || now.server.task !== server.task || isNew;
    };
    const check = async (): Promise<void> => {
      await confirm(this.options.lease);
      haltAt(await this.options.fence.doubt());
      if (await hasChanged()) throw new Changed();
    };
    try {
      await nova.evacuate(server.id, { ...target, check });
      return undefined;
    } catch (error) {
      if (error instanceof Changed) return "changed";
      if (isRefusal(error, 400, 403, 409)) return { outcome: "stays", why: (error as Error).message };
      if (error instanceof Halt || !mayHaveActed(error)) throw error;
      const waiting = `nova gave no answer about server ${server.name}; looking whether it began all the same`;
      const look = async (): Promise<object | string> => ((await hasChanged()) ? {} : waiting);
      await until({ ...this.patience, seconds: lostAnswerSeconds, signal: undefined }, look).catch(() =>
        Promise.reject(error as Error),
      );
      return undefined;
    }
  }

  private isEvacuating(last?: Migration): boolean {
    return isEvacuating(this.host, last) && !this.leftOpen.has(last?.id ?? "");
  }

  /** nova ends the task, then changes the host, and then closes the record. So the server is read once more. */
  private async atRest(id: string): Promise<ServerState> {
    const { site, host } = this;
    const { nova } = site.cloud;
    const show: Following["show"] = (server, move) => site.board?.guest(host.machine.node, server, move);
    const { migration } = await atRest(nova, id, { ...this.patience, show, evacuatesFrom: host.name });
    return { server: await nova.server(id), migration };
  }

  /** For a server that is no longer on the host. */
  private async conclude(server?: Server): Promise<MoveResult> {
    const { nova } = this.site.cloud;
    if (!server?.host) return { outcome: "gone" };
    const { id, state, task, host: to } = server;
    if (state === "error") return { outcome: "failed", why: await this.describeFailure(server) };
    if (this.wereOff.has(id) && state === "active" && !task) {
      await nova.stop(id);
      await this.atRest(id);
    }
    return { outcome: "moved", move: "evacuation", to, ...(this.lostDisks.has(id) && { losesDisks: true }) };
  }

  private async describeFailure({ id, status, host, fault }: Server): Promise<string> {
    const why = await whyFailed(this.site.cloud.nova, id, "evacuate");
    return `it is ${status} on ${host ?? "no host"}: ${fault ?? why}`;
  }
}
