// The cloud's hosts and their room, less what this run has promised to guests that have yet to move.
import { mapAtOnce } from "../at-once";
import { groups } from "../groups";
import type { Service } from "../openstack/nova";
import { disabledTrait, type Provider } from "../openstack/placement";
import type { Destination, GuestNeeds } from "./host-request";
import type { Hypervisors } from "./hypervisors";
import type { Host } from "./identity";
import { nodesAskedAtOnce } from "./pods";
import { isDisabledBy, serviceOf } from "./service";

interface Booking {
  member: GuestNeeds;
  source: Host;
  destination: Destination;
  hasLeft?: boolean;
  /** Placement is known to count it. The scheduler can take long to claim the room. */
  isClaimed?: boolean;
}

type State = Pick<Destination, "zone" | "takesServers" | "isDown" | "isDrained" | "provider">;

/** Tenants use up room meanwhile. */
const usualSeconds = 300;
const providersAtOnce = 8;

export class HostTable {
  hosts: Destination[] = [];
  readAt = -Infinity;
  private byId = new Map<string, Destination>();
  private byName = new Map<string, Destination[]>();
  private zones = new Map<string, string>();
  private reading?: Promise<void>;
  /** By server. */
  private readonly booked = new Map<string, Booking>();
  /** The same, by destination. */
  private readonly expected = new Map<string, Set<Booking>>();
  /** And by source. */
  private readonly leaving = new Map<string, Set<Booking>>();
  /** Where a server has gone since the last reading. */
  private readonly arrived = new Map<string, Destination>();
  /** For a dry run, of whose moves Placement knows nothing: the guests that each host would have got. */
  private readonly pretended = new Map<string, GuestNeeds[]>();
  private readonly arrivals = new Map<string, number>();

  constructor(private readonly site: Hypervisors) {}

  /** Reads the fleet, unless that was done in the last `seconds`. */
  async refresh(seconds = usualSeconds): Promise<void> {
    if (Date.now() - this.readAt < seconds * 1000) return;
    await (this.reading ??= this.readAll().finally(() => (this.reading = undefined)));
  }

  find({ id }: { id: string }): Destination | undefined {
    return this.byId.get(id);
  }

  /** By its service's name, which several hypervisors may share. */
  named(host: string): Destination[] {
    return this.byName.get(host) ?? [];
  }

  zoneOf({ name }: Host): string | undefined {
    return this.zones.get(name);
  }

  /** What is so now, with nothing promised. */
  async read({ id, host }: Destination): Promise<State> {
    const { nova, placement } = this.site.cloud;
    return stateOf(...(await Promise.all([serviceOf(nova, host), placement.provider(id)])));
  }

  async reread(destination: Destination): Promise<void> {
    await this.noteClaims([destination]);
    this.update(destination, await this.read(destination));
  }

  /** Placement's list leaves out a host whose memory is used up. */
  async learnCapacities(hosts: Destination[]): Promise<void> {
    const unknown = hosts.filter(({ provider }) => provider.capacity.MEMORY_MB === undefined);
    await mapAtOnce(providersAtOnce, unknown, (one) => this.reread(one));
  }

  book(member: GuestNeeds, source: Host, destination: Destination): void {
    const booking = { member, source, destination };
    this.release(member);
    use(destination, member, 1);
    this.booked.set(member.server.id, booking);
    this.expected.set(destination.id, (this.expected.get(destination.id) ?? new Set()).add(booking));
    this.leaving.set(source.id, (this.leaving.get(source.id) ?? new Set()).add(booking));
  }

  /** For a server that has not gone where room was kept for it, if any was. */
  release({ server }: GuestNeeds): void {
    const booking = this.end(server.id);
    if (booking) use(booking.destination, booking.member, -1);
  }

  /** The same for all of a host's guests. */
  releaseAll(host: Host): void {
    for (const { member } of this.bookingsFrom(host)) this.release(member);
  }

  depart({ server }: GuestNeeds): void {
    const booking = this.booked.get(server.id);
    if (booking) booking.hasLeft = true;
  }

  arrive({ server }: GuestNeeds): void {
    const { destination } = this.end(server.id) ?? {};
    if (!destination) return;
    this.arrived.set(server.id, destination);
    this.arrivals.set(destination.id, this.arrivalsAt(destination) + 1);
  }

  /** For a dry run: a host's guests have gone where room was kept for them. */
  pretendMoves(host: Host): void {
    const source = this.find(host);
    const bookings = this.bookingsFrom(host);
    const stayers = this.pretendedOn(host).filter(({ server }) => !this.booked.has(server.id));
    this.pretended.set(host.id, stayers);
    for (const { member, destination } of bookings) {
      this.arrive(member);
      if (source) use(source, member, -1);
      this.pretended.set(destination.id, [...this.pretendedOn(destination), member]);
    }
  }

  pretendedOn({ id }: { id: string }): GuestNeeds[] {
    return this.pretended.get(id) ?? [];
  }

  /** Where this run has sent a server, or is going to. */
  destinationOf(server: string): Destination | undefined {
    return this.booked.get(server)?.destination ?? this.arrived.get(server);
  }

  /** In all of this run. */
  arrivalsAt({ id }: { id: string }): number {
    return this.arrivals.get(id) ?? 0;
  }

  expectsGuests({ id }: { id: string }): boolean {
    return (this.expected.get(id)?.size ?? 0) > 0;
  }

  /** Room is kept for it, and it has not arrived there. */
  isToMove(server: string): boolean {
    return this.booked.has(server);
  }

  /** How many are on their way there. */
  incomingAt({ id }: Destination): number {
    let count = 0;
    for (const { hasLeft } of this.expected.get(id) ?? []) if (hasLeft) count++;
    return count;
  }

  private async readAll(): Promise<void> {
    const { nova, placement } = this.site.cloud;
    await this.noteClaims(this.hosts);
    const before = [...this.arrived.keys()];
    const [hypervisors, services, providers, aggregates] = await Promise.all([
      this.site.identities.hypervisors(),
      nova.services(),
      placement.providers(),
      nova.aggregates(),
    ]);
    const byHost = new Map(services.map((service) => [service.host, service]));
    const members = aggregates.map(({ hosts }) => new Set(hosts));
    this.hosts = hypervisors.map((one) => {
      // Bookings refer to these objects.
      const destination = this.find(one) ?? { ...one, ...stateOf(), aggregates: [] };
      const full = { capacity: destination.provider.capacity, free: {}, traits: [] };
      this.update(destination, stateOf(byHost.get(one.host), providers.get(one.id) ?? full));
      destination.aggregates = aggregates.filter((_, index) => members[index]?.has(one.host));
      return destination;
    });
    this.byId = new Map(this.hosts.map((one) => [one.id, one]));
    this.byName = new Map(groups(this.hosts, ({ host }) => host).map((all) => [all[0].host, all]));
    this.zones = new Map(services.map(({ host, zone }) => [host, zone]));
    for (const server of before) this.arrived.delete(server);
    this.readAt = Date.now();
  }

  private update(destination: Destination, state: State): void {
    Object.assign(destination, state);
    for (const { member, isClaimed } of this.expected.get(destination.id) ?? [])
      if (!isClaimed) use(destination, member, 1);
  }

  /** Before their room is read, so that a guest on its way may count twice for a while, but never not at all. */
  private async noteClaims(hosts: Destination[]): Promise<void> {
    const unclaimedAt = ({ id }: Destination): Booking[] =>
      [...(this.expected.get(id) ?? [])].filter(({ hasLeft, isClaimed }) => hasLeft && !isClaimed);
    await mapAtOnce(
      nodesAskedAtOnce,
      hosts.filter((host) => unclaimedAt(host).length > 0),
      async (host) => {
        const held = await this.site.cloud.placement.allocationsOn(host.id);
        for (const booking of unclaimedAt(host)) booking.isClaimed = held.has(booking.member.server.id);
      },
    );
  }

  private bookingsFrom({ id }: Host): Booking[] {
    return [...(this.leaving.get(id) ?? [])];
  }

  private end(server: string): Booking | undefined {
    const booking = this.booked.get(server);
    this.booked.delete(server);
    if (!booking) return undefined;
    this.expected.get(booking.destination.id)?.delete(booking);
    this.leaving.get(booking.source.id)?.delete(booking);
    return booking;
  }
}

function use({ provider: { free } }: Destination, { resources }: GuestNeeds, times: number): void {
  for (const [kind, amount] of Object.entries(resources)) free[kind] = (free[kind] ?? 0) - times * amount;
}

/** A host in a cell that is down has no service. */
function stateOf(service?: Service, provider: Provider = { capacity: {}, free: {}, traits: [] }): State {
  const takesServers = service?.up === true && !service.disabled && !provider.traits.includes(disabledTrait);
  const isDrained = service?.up === true && isDisabledBy("drain", service);
  return { isDrained, zone: service?.zone ?? "", takesServers, isDown: service?.up === false, provider };
}
