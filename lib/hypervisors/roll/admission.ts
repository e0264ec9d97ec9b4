// Which host goes next, and whether it may go now.
import { mapAtOnce } from "../../at-once";
import type { Locks } from "../../rollout/locks";
import type { NodeTask } from "../../rollout/schedule";
import { byName, few } from "../../settings/text";
import type { Chooser } from "../destinations";
import type { Emptied } from "../empty";
import type { Destination } from "../host-request";
import type { Hypervisors } from "../hypervisors";
import type { Host } from "../identity";
import { nodesAskedAtOnce } from "../pods";
import { couldLoseAHost, guestResources } from "../spare";
import { isTestServer } from "../verify/leftovers";

export interface Rules {
  /** The host may go down, so it must be empty, and the zone must be able to do without it. */
  goesDown: boolean;
  /** Only some of its guests leave, and each that does is a gain. */
  isPartial: boolean;
  allowStuckGuests?: boolean;
  allowNoSpare?: boolean;
}

/** With neither field, the host starts: it is left out as a destination, and room is kept for its guests. */
export interface Verdict {
  forecast: Emptied;
  skipReason?: string;
  isTooEarly?: true;
}

/** For a node to end, or for one guest to leave it. */
interface Wait {
  node: string;
  guest?: string;
}

/** Tenants use up room meanwhile. Before a host is skipped for lack of it, the figures are newer. */
const tableSeconds = { usual: 60, alone: 5 };

const cannotMove = "has guests that cannot move; --allow-stuck-guests runs the command under them";

export const cannotBeEmptied = (why: string): string => `cannot be emptied: ${why.replace(/\.$/, "")}`;

export class Admission {
  /** This run's nodes, from their start until they have settled. */
  readonly atWork = new Set<string>();
  readonly done = new Set<string>();
  /** By node, at the start of the run. */
  private readonly guests = new Map<string, { count: number; memoryMiB: number }>();
  private readonly hostOn = new Map<string, Destination>();
  private readonly nodeOf = new Map<string, string>();
  /** By node: what must all be over before it is tried again. */
  private readonly deferred = new Map<string, Wait[]>();
  /** By zone: those of which one must have ended before any is tried again. */
  private readonly fullZones = new Map<string | undefined, string[]>();
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly site: Hypervisors,
    private readonly chooser: Chooser,
    private readonly rules: Rules,
    private readonly locks: () => Locks,
  ) {
    // Only a guess, until the node has had a turn.
    for (const host of chooser.table.hosts) this.pair(site.identities.likelyMachineOf(host)?.node, host);
  }

  private pair(node?: string, host?: Destination): void {
    if (node === undefined || !host) return;
    this.hostOn.set(node, host);
    this.nodeOf.set(host.host, node);
  }

  likelyHostOn(node: string): Destination | undefined {
    return this.hostOn.get(node);
  }

  async countGuests(nodes: string[]): Promise<void> {
    await mapAtOnce(nodesAskedAtOnce, nodes.length > 1 ? nodes : [], async (node) => {
      const host = this.hostOn.get(node);
      const held = host && (await this.site.cloud.placement.allocationsOn(host.id).catch(() => undefined));
      const memoryMiB = [...(held?.values() ?? [])].reduce((sum, { MEMORY_MB = 0 }) => sum + MEMORY_MB, 0);
      this.guests.set(node, { count: held?.size ?? 0, memoryMiB });
    });
  }

  /** Those worth a try now, the one with the fewest guests first, and of equals the one with the smallest. */
  pick(waiting: NodeTask[]): NodeTask[] {
    const { table } = this.chooser;
    const busy = new Set(this.busyNodes());
    const isInTheWay = ({ node, guest }: Wait): boolean => busy.has(node) && (!guest || table.isToMove(guest));
    const ready = waiting.flatMap((task) => {
      const host = this.hostOn.get(task.node);
      const isHeldBack =
        (host && table.expectsGuests(host)) === true ||
        this.deferred.get(task.node)?.some(isInTheWay) === true ||
        this.fullZones.get(host?.zone)?.every((node) => busy.has(node)) === true;
      const { count = 0, memoryMiB = 0 } = this.guests.get(task.node) ?? {};
      return isHeldBack ? [] : [{ task, guests: count + (host ? table.arrivalsAt(host) : 0), memoryMiB }];
    });
    return ready.sort((a, b) => a.guests - b.guests || a.memoryMiB - b.memoryMiB).map(({ task }) => task);
  }

  /** One at a time, so that each counts on the room that the last has left. One that is `halfDone` is out already. */
  admit(
    host: Host,
    foresee: () => Promise<Emptied>,
    { isHalfDone = false, dryRun = false },
  ): Promise<Verdict | { isTooEarly: true }> {
    const { chooser } = this;
    const verdict = this.turn.then(async () => {
      if (!dryRun) await chooser.table.refresh(this.freshness());
      this.pair(host.machine.node, chooser.table.find(host));
      // The hosts before it in this queue may have chosen it for their guests.
      if (chooser.table.expectsGuests(host)) return { isTooEarly: true } as const;
      chooser.leaveOut(host);
      let found: Verdict | undefined;
      try {
        const forecast = await foresee();
        found = { forecast, ...(await this.judge(host, forecast, isHalfDone)) };
        return found;
      } finally {
        if (found && !found.skipReason && !found.isTooEarly) this.atWork.add(host.machine.node);
        else chooser.putBack(host);
      }
    });
    this.turn = verdict.catch(() => undefined);
    return verdict;
  }

  end(node: string, isDone: boolean): void {
    this.atWork.delete(node);
    if (isDone) this.done.add(node);
    else this.done.delete(node);
  }

  private freshness(): number {
    if (this.locks().othersSeenAt() > this.chooser.table.readAt) return 0;
    return this.atWork.size > 0 ? tableSeconds.usual : tableSeconds.alone;
  }

  private busyNodes(): string[] {
    return [...this.atWork, ...this.locks().others()];
  }

  private async judge(host: Host, forecast: Emptied, isHalfDone: boolean): Promise<Omit<Verdict, "forecast">> {
    const { goesDown, isPartial, allowStuckGuests, allowNoSpare } = this.rules;
    const { node } = host.machine;
    const busy = this.busyNodes().filter((other) => other !== node);
    const others = busy.map((other) => ({ node: other }));
    const waitFor = (waits: Wait[], why: string): { isTooEarly: true } => {
      this.deferred.set(node, waits);
      this.site.report(
        `node ${node}: waits for ${few([...new Set(waits.map((one) => one.node))].sort(byName))}, as ${why}`,
      );
      return { isTooEarly: true };
    };
    if (forecast.error) return { skipReason: cannotBeEmptied(forecast.error) };

    const hindrances = [...forecast.hindrances.values()];
    const mustBeEmpty = goesDown && !allowStuckGuests;
    const isTied = (id: string): boolean => (forecast.hindrances.get(id) ?? "tied") === "tied";
    const hasTied = forecast.guests.some(({ id, outcome }) => outcome === "stays" && isTied(id));
    if (goesDown && forecast.strays.length > 0) return { skipReason: "has a domain that nova does not have there" };
    if (mustBeEmpty && hasTied) return { skipReason: cannotMove };

    const sharing = [...forecast.peers].flatMap(([guest, name]): Wait[] => {
      const other = this.nodeOf.get(name);
      if (other === undefined || !busy.includes(other)) return [];
      // One that is on its way here is in this forecast too, and that booking ends with this turn.
      const isLeaving = this.chooser.table.isToMove(guest) && !forecast.guests.some(({ id }) => id === guest);
      return [isLeaving ? { node: other, guest } : { node: other }];
    });
    if (sharing.length > 0) return waitFor(sharing, "they share a server group");
    if (busy.length > 0 && forecast.guests.some(isTestServer))
      return waitFor(others, "it has the test server of a check");

    const lacksRoom = hindrances.includes("room");
    const lacksSpare = !isPartial && !isHalfDone && !(await this.leavesSpare(host));
    const zone = this.chooser.table.zoneOf(host);
    if (busy.length > 0 && lacksSpare) {
      this.fullZones.set(zone, busy);
      this.site.report(`the zone ${zone ?? "?"} has no room for a further host to go; waiting for ${few(busy)}`);
      return { isTooEarly: true };
    }
    if (busy.length > 0 && (lacksRoom || hindrances.includes("host")))
      return waitFor(others, "a guest has no host to go to now");
    if (lacksRoom && !isPartial) return { skipReason: "has guests for which the other hosts have no room" };
    if (mustBeEmpty && hindrances.includes("host")) return { skipReason: cannotMove };
    if (!lacksSpare || !goesDown || allowNoSpare) return {};
    const fault = `would leave the zone ${zone ?? "?"} without room for the loss of one more host`;
    return { skipReason: `${fault}; --allow-no-spare goes on, one host at a time` };
  }

  /** With room kept for the guests of this host, and of all others that are being emptied. */
  private async leavesSpare(host: Host): Promise<boolean> {
    const { table } = this.chooser;
    const isNear = ({ zone }: Destination): boolean => zone === table.zoneOf(host);
    const locked = new Set(
      this.locks()
        .others()
        .map((node) => this.hostOn.get(node)),
    );
    const theirs = table.hosts.filter((one) => isNear(one) && one.id !== host.id && (one.isDrained || locked.has(one)));
    const takers = this.chooser.takers().filter((one) => isNear(one) && !theirs.includes(one));
    const own = table.find(host);
    await table.learnCapacities([...takers, ...theirs, ...(own ? [own] : [])]);

    const kinds = guestResources.filter((kind) => own?.provider.capacity[kind]);
    const usedOn = ({ provider: { capacity, free } }: Destination, kind: string): number =>
      (capacity[kind] ?? 0) - (free[kind] ?? 0);
    const needed = Object.fromEntries(
      kinds.map((kind) => [kind, theirs.reduce((sum, one) => sum + usedOn(one, kind), 0)]),
    );
    return couldLoseAHost(
      takers.map(({ provider }) => provider),
      kinds,
      needed,
    );
  }
}
