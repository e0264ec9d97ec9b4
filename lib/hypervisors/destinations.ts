// The one chooser of destinations. nova's scheduler does not know how a host keeps its guests' own disks, never moves an
// affinity group, and cannot be asked beforehand. So each move names its host, and the scheduler may still refuse that.
import { setTimeout as sleep } from "node:timers/promises";
import { mapAtOnce } from "../at-once";
import type { Aggregate } from "../openstack/nova";
import { defaultPool } from "../settings/pools";
import { few } from "../settings/text";
import { forcing } from "./forced";
import { HostTable } from "./host-table";
import type { Hypervisors } from "./hypervisors";
import type { Host } from "./identity";
import type { Machine } from "./list";
import { type Destination, hasTraits, type HostRequest, type GuestNeeds } from "./host-request";
import { hasOldQemu, noSafeHost, refusesTls13 } from "./old-qemu";
import { areUsual, noHostForRoms, type Rom } from "./option-roms";
import { libvirtPods, nodesAskedAtOnce, podOf } from "./pods";
import { ranked } from "./ranking";
import { describeGroup } from "./server-groups";

export interface ChooserOptions {
  /** How many leave one host at a time. No more go to one either. */
  guestsAtOnce: number;
  /** The only hosts to use, in whichever zone. */
  only?: Host[];
  /** A node to use only if no other will do, as one that is to be emptied later. */
  isLastResort?: (machine: Machine) => boolean;
}

export interface NoHost {
  why: string;
  lacksRoom: boolean;
}

/** Narrows the hosts down, and says what is wrong if none is left. */
type Filter = [passes: (one: Destination) => boolean, fault: string];

const noHost = "no other host takes servers";
const noRoom = "no fitting host has room for it";
const noDisks = "no host of this stack that takes servers will find its disks (nova.disks)";

export class Chooser {
  readonly table: HostTable;
  private readonly leftOut = new Set<string>();
  /** The nodes whose pods a dry run would have replaced by now. */
  private readonly updated = new Set<string>();
  private romsLearntAt?: number;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly site: Hypervisors,
    private readonly options: ChooserOptions,
  ) {
    this.table = new HostTable(site);
  }

  /** For a host that is being emptied. In a dry run it is still enabled. */
  leaveOut({ id }: Host): void {
    this.leftOut.add(id);
  }

  async takeBack(host: Host): Promise<void> {
    const found = this.table.find(host);
    if (found) await this.table.reread(found);
    this.romsLearntAt = undefined;
    this.putBack(host);
  }

  /** For a host that was not touched after all. */
  putBack(host: Host): void {
    this.table.releaseAll(host);
    this.leftOut.delete(host.id);
  }

  /** For a dry run, which says whether the node's pods would have been replaced, and its service enabled. */
  takeBackAsPlanned(host: Host, { isUpdated = false, isEnabled = false }): void {
    const found = this.table.find(host);
    if (found && isEnabled) found.takesServers = true;
    this.table.pretendMoves(host);
    this.leftOut.delete(host.id);
    if (isUpdated) this.updated.add(host.machine.node);
  }

  /** Those that could get a guest now. */
  takers(): Destination[] {
    return this.table.hosts.filter(({ id, takesServers }) => takesServers && !this.leftOut.has(id));
  }

  /**
   * Chooses a host, and keeps room there in place of any that was kept before. One choice is made at a time, so that no
   * two take the same room.
   */
  reserve(request: HostRequest, refused: string[] = []): Promise<Destination | NoHost> {
    const chosen = this.turn.then(async () => {
      for (const member of request.members) this.table.release(member);
      const found = await this.choose(request, refused);
      if (!("why" in found)) for (const member of request.members) this.table.book(member, request.source, found);
      else if ([noHost, noDisks].includes(found.why))
        found.why += `; \`${this.site.typed("doctor")}\` shows which are out`;
      return found;
    });
    this.turn = chosen.catch(() => undefined);
    return chosen;
  }

  /**
   * The host for a move that starts now. That is the planned one, unless it has dropped out or a better one may have
   * come back since. It waits while the host has its fill of incoming guests.
   */
  async depart(
    request: HostRequest,
    planned: Destination | undefined,
    refused: string[],
  ): Promise<Destination | NoHost> {
    const isOpen = ({ id, takesServers }: Destination): boolean => takesServers && !this.leftOut.has(id);
    const isKept = planned && isOpen(planned) && !this.isFlooded(planned) && !this.isLastResort(planned);
    const found = isKept ? planned : await this.reserve(request, refused);
    if ("why" in found) return found;
    while (this.isFlooded(found)) await sleep(1000, undefined, { signal: this.site.signal });
    if (!isOpen(found)) return this.depart(request, undefined, refused);
    this.table.depart(request.members[0]);
    return found;
  }

  /** Nobody else checks a forced move, so it is checked again just before, by what is so now. */
  async stillFits(request: HostRequest, destination: Destination): Promise<boolean> {
    const now = { ...destination, ...(await this.table.read(destination)) };
    return now.takesServers && roomFor(request)(now) && (await this.force(request)).fits(now);
  }

  /** Whether the scheduler can do no harm. Disabled hosts count, since they may be enabled at any moment. */
  async mayScheduleFreely({ members, group }: HostRequest): Promise<boolean> {
    const [{ findsDisks, barred = [] }] = members;
    if (this.options.only || group?.policy === "affinity" || barred.length > 0) return false;
    const hosts = this.table.hosts.filter(({ id }) => !this.leftOut.has(id));
    if (!hosts.every((one) => this.isLikelyToTakeRoms(members, one))) return false;
    if (!findsDisks && !members.some(hasOldQemu)) return true;
    const machines = await mapAtOnce(nodesAskedAtOnce, hosts, (one) => this.site.identities.machineOf(one));
    return machines.every(
      (machine) => machine !== undefined && (findsDisks?.(machine) ?? true) && this.isSafe(members, machine),
    );
  }

  private async choose(request: HostRequest, refused: string[]): Promise<Destination | NoHost> {
    const zone = this.table.zoneOf(request.source);
    if (this.options.only && !request.isForced) return this.chooseAmong(request, refused);
    const near = await this.chooseAmong(request, refused, [
      (one) => one.zone === zone,
      `no other host in the zone ${zone ?? "?"} takes servers`,
    ]);
    if (!("why" in near) || request.isForced) return near;
    if (!this.table.hosts.some((one) => one.takesServers && one.zone !== zone)) return near;
    // A server whose owner asked for no zone is not bound to the one that it has.
    for (const { server } of request.members) if (await this.site.cloud.nova.isPinnedToZone(server.id)) return near;
    return this.chooseAmong(request, refused);
  }

  private async chooseAmong(
    request: HostRequest,
    refused: string[],
    ...where: Filter[]
  ): Promise<Destination | NoHost> {
    const { identities, deployed } = this.site;
    const { source, members, isForced } = request;
    const { only } = this.options;
    const force = isForced ? await this.force(request) : undefined;
    const roms = romsOf(members);
    if (roms.length > 0) await this.learnRoms();
    const cellOf = ({ pool = defaultPool }: Machine): unknown =>
      !only || isForced ? deployed.record.pools[pool]?.cell : undefined;
    const isAllowed = ({ id, host }: Destination): boolean =>
      id !== source.id &&
      !this.leftOut.has(id) &&
      !refused.includes(host) &&
      !members.some(({ barred }) => barred?.includes(host));
    // Only a guess, for the message. The node's own word is asked for below.
    const isInCell = (one: Destination): boolean =>
      cellOf(identities.likelyMachineOf(one) ?? source.machine) === cellOf(source.machine);
    const filters: Filter[] = [
      [(one) => one.takesServers && isAllowed(one), noHost],
      [({ id }) => only?.some((host) => host.id === id) ?? true, "no node of --to takes servers"],
      [isInCell, "no other host that takes servers is known to be in its cell"],
      ...where,
      [
        (one) => members.every(({ server }) => hasTraits(one, server.extraSpecs)),
        "no other host has the traits of its flavor",
      ],
      [(one) => this.takesRoms(members, one) !== false, noHostForRoms(roms)],
      ...this.groupFilters(request),
      ...(force ? [[force.fits, force.fault] satisfies Filter] : []),
    ];
    const needsNode = isForced || members.some(({ findsDisks }) => findsDisks) || members.some(hasOldQemu);
    const suits = (machine?: Machine): boolean =>
      machine
        ? cellOf(machine) === cellOf(source.machine) &&
          members.every(({ findsDisks }) => findsDisks?.(machine) ?? true) &&
          this.isSafe(members, machine)
        : !needsNode;
    const isLikely = (one: Destination): boolean => suits(identities.likelyMachineOf(one));
    const hasRoom = roomFor(request);
    const candidates = ranked(this.table.hosts, {
      isAllowed: (one) => hasRoom(one) && filters.every(([passes]) => passes(one)),
      drawbacks: this.drawbacks(request, isLikely),
      room: freeMemoryOf,
      isPlainlyWorse: (one) => this.isLastResort(one) || this.isFlooded(one),
    });
    let obstacle: string | undefined;
    for (const one of candidates) {
      // Only the node's own word counts where a disk or a guest is at stake.
      const machine = needsNode ? await identities.machineOf(one) : identities.likelyMachineOf(one);
      if (!suits(machine)) continue;
      obstacle = machine && (await force?.obstacleOn(machine));
      if (!obstacle) return one;
    }
    this.site.signal.throwIfAborted();

    let left = this.table.hosts;
    for (const [passes, fault] of filters) {
      left = left.filter(passes);
      if (left.length === 0) return { why: fault, lacksRoom: fault === noHost };
    }
    const isAnySafe = left.some((one) => this.isSafe(members, identities.likelyMachineOf(one)));
    const lacksRoom = left.some((one) => !hasRoom(one) && isLikely(one));
    const fault = obstacle ?? (lacksRoom ? noRoom : isAnySafe ? noDisks : noSafeHost);
    const whole = members.length > 1 && fault === noRoom ? " and the rest of its group" : "";
    return { why: fault + whole, lacksRoom: fault === noRoom };
  }

  /** Whether no member's QEMU can crash on its way to a node. One that is not the stack's may be a chart's. */
  private isSafe(members: GuestNeeds[], machine?: Machine): boolean {
    if (!members.some(hasOldQemu)) return true;
    return machine !== undefined && (refusesTls13(machine) || this.updated.has(machine.node));
  }

  private takesRoms(members: GuestNeeds[], one: Destination): boolean | undefined {
    const machine = this.site.identities.likelyMachineOf(one);
    if (machine && this.updated.has(machine.node)) return true;
    return this.site.romOffers.takes(machine && podOf(machine, "virtualization"), romsOf(members));
  }

  /** A host that cannot be asked is still worth a try if there is no other, since a refusal does the guest no harm. */
  private isLikelyToTakeRoms(members: GuestNeeds[], one: Destination): boolean {
    return this.takesRoms(members, one) ?? areUsual(romsOf(members));
  }

  private groupFilters(request: HostRequest): Filter[] {
    const { group } = request;
    const peers = this.peerHosts(request);
    if (group?.policy === "affinity" && peers.length > 0) {
      const fault = `the rest of ${describeGroup(group)} is on ${few([...new Set(peers)])}, which cannot take it`;
      return [[({ host }) => peers.includes(host), fault]];
    }
    if (group?.policy !== "anti-affinity") return [];
    const isFree = ({ host }: Destination): boolean => peers.filter((one) => one === host).length < group.mostOnHost;
    return [[isFree, `each other host that could take it has a member of ${describeGroup(group)}`]];
  }

  /** The hosts of the group's other members, one entry for each. Those on a host that is dead or being emptied will follow. */
  peerHosts({ group, members, source }: HostRequest): string[] {
    const isGoing = (host: string): boolean =>
      host === source.name || this.table.named(host).some(({ id, isDown }) => isDown || this.leftOut.has(id));
    return [...(group?.hosts ?? [])]
      .filter(([member]) => !members.some(({ server }) => server.id === member))
      .map(([member, host]) => this.table.destinationOf(member)?.host ?? host)
      .filter((host) => !isGoing(host));
  }

  /** A host that is like the source is the least likely to be refused for what is not modelled here. */
  private drawbacks(request: HostRequest, isLikely: (one: Destination) => boolean): (one: Destination) => number[] {
    const { source, group, members } = request;
    const peers = group?.policy.startsWith("soft-") ? this.peerHosts(request) : [];
    const own = this.aggregatesOf(source);
    return (one) => {
      const isLastResort = this.isLastResort(one);
      const company = peers.filter((host) => host === one.host).length;
      return [
        Number(!isLikely(one)),
        Number(!this.isLikelyToTakeRoms(members, one)),
        Number(isLastResort),
        Number(this.site.identities.likelyMachineOf(one)?.pool !== source.machine.pool),
        Number(one.aggregates.length !== own.length || own.some((each) => !one.aggregates.includes(each))),
        group?.policy === "soft-affinity" ? peers.length - company : company,
        Number(this.isFlooded(one)),
        // Of those that are still to be emptied, the fullest has its turn last.
        isLastResort ? freeMemoryOf(one) : 0,
      ];
    };
  }

  /** A kind of pod that is new comes with a host that is given back, or with the next reading of the fleet. */
  private async learnRoms(): Promise<void> {
    if (this.romsLearntAt === this.table.readAt) return;
    await this.site.romOffers.learn(libvirtPods(this.site.machines));
    this.romsLearntAt = this.table.readAt;
  }

  private force(request: HostRequest): ReturnType<typeof forcing> {
    return forcing(this.site, request, this.aggregatesOf(request.source), this.peerHosts(request));
  }

  private aggregatesOf(host: Host): Aggregate[] {
    return this.table.find(host)?.aggregates ?? [];
  }

  private isFlooded(destination: Destination): boolean {
    return this.table.incomingAt(destination) >= this.options.guestsAtOnce;
  }

  private isLastResort(destination: Destination): boolean {
    const machine = this.site.identities.likelyMachineOf(destination);
    return machine !== undefined && this.options.isLastResort?.(machine) === true;
  }
}

const freeMemoryOf = ({ provider }: Destination): number => provider.free.MEMORY_MB ?? 0;
const romsOf = (members: GuestNeeds[]): Rom[] => members.flatMap(({ roms = [] }) => roms);

function roomFor({ members }: HostRequest): (one: Destination) => boolean {
  const needs = members.map(({ resources }) => resources);
  const total = (kind: string): number => needs.reduce((sum, need) => sum + (need[kind] ?? 0), 0);
  const totals = needs.flatMap(Object.keys).map((kind) => ({ kind, amount: total(kind) }));
  return ({ provider: { free } }) => totals.every(({ kind, amount }) => amount <= (free[kind] ?? 0));
}
