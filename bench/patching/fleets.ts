// The fleets that are patched. They were fixed before the first measurement, so do not tune them: add another.
import type { ServerGroup } from "../../lib/openstack/nova";
import { Random } from "./random";

type Policy = ServerGroup["policy"];
type Draw = (random: Random) => number;

export interface Distributions {
  seed: string;
  /** Weights by GiB. */
  hostSizes: Record<number, number>;
  /** Weights by GiB. Each is a power of two, for which it is easy to say exactly what fits. */
  flavors: Record<number, number>;
  /** Of one host, before the fleet is brought to `fleetFill`. */
  fill: Draw;
  stoppedShare: number;
  /** The share of all guests that is in such groups, and their sizes. */
  groups: { policy: Policy; share: number; least: number; most: number }[];
  /** What nova, Neutron and Cinder need around the copying. */
  setUpSeconds: Draw;
  /** For each of a host's four migrations. */
  gibPerSecond: number;
  /** The share of its memory that a guest has ever written. QEMU skips the rest. */
  touched: Draw;
  /** How often that is sent. */
  passes: Draw;
  coldSeconds: Draw;
  commandSeconds: Draw;
  /** From the end of the command until the kubelet reports again. */
  rebootSeconds: Draw;
  /** From then until the pods are ready. */
  startSeconds: Draw;
}

/** 25 Gbit/s, where one stream with TLS is the limit. */
export const first: Distributions = {
  seed: "first",
  hostSizes: { 512: 70, 768: 30 },
  flavors: { 2: 10, 4: 20, 8: 27, 16: 22, 32: 13, 64: 6, 128: 2 },
  fill: (random) => Math.max(0.1, random.normal(0.7, 0.15)),
  stoppedShare: 0.08,
  groups: [
    { policy: "affinity", share: 0.01, least: 2, most: 3 },
    { policy: "anti-affinity", share: 0.1, least: 2, most: 5 },
    { policy: "soft-anti-affinity", share: 0.03, least: 3, most: 8 },
  ],
  setUpSeconds: (random) => random.logNormal(12, 0.3),
  gibPerSecond: 0.58,
  touched: (random) => random.between(0.3, 1),
  passes: (random) => Math.min(12, 1 + random.logNormal(0.25, 1.2)),
  coldSeconds: (random) => random.logNormal(30, 0.4),
  commandSeconds: (random) => random.logNormal(120, 0.4),
  // A few train their memory again, check a file system or wait for a network boot.
  rebootSeconds: (random) => random.logNormal(300, 0.35) + (random.chance(0.03) ? random.between(300, 1200) : 0),
  startSeconds: (random) => random.logNormal(45, 0.3),
};

/** Three generations of hosts on 10 Gbit/s, most of them packed and some new. */
export const second: Distributions = {
  seed: "second",
  hostSizes: { 256: 45, 384: 40, 1024: 15 },
  flavors: { 1: 8, 2: 17, 4: 25, 8: 23, 16: 15, 32: 8, 64: 4 },
  fill: (random) =>
    random.chance(0.02) ? 0 : random.chance(0.7) ? random.between(0.7, 0.95) : random.between(0.2, 0.7),
  stoppedShare: 0.15,
  groups: [
    { policy: "affinity", share: 0.005, least: 2, most: 4 },
    { policy: "anti-affinity", share: 0.06, least: 2, most: 7 },
    { policy: "soft-anti-affinity", share: 0.05, least: 2, most: 5 },
  ],
  setUpSeconds: (random) => random.between(8, 25),
  gibPerSecond: 0.28,
  touched: (random) => random.between(0.5, 1),
  passes: (random) => Math.min(10, random.pareto(1, 2.5)),
  coldSeconds: (random) => random.between(20, 70),
  commandSeconds: (random) => Math.min(900, random.pareto(60, 2.5)),
  rebootSeconds: (random) => Math.min(1800, random.pareto(180, 2.2)),
  startSeconds: (random) => random.between(25, 90),
};

const fleetFill = 0.7;
const fullest = 0.97;
/** Of the guests, those whose owner named a zone. */
const pinnedShare = 0.5;

export interface GuestSpec {
  id: string;
  gib: number;
  isStopped: boolean;
  isPinned: boolean;
  /** Of each of its migrations, from the end of any queue. */
  seconds: number;
  group?: { id: string; policy: Policy };
}

export interface HostSpec {
  name: string;
  zone: string;
  gib: number;
  guests: GuestSpec[];
  commandSeconds: number;
  rebootSeconds: number;
  startSeconds: number;
}

export function fleetOf(set: Distributions, size: number, zones = 1): HostSpec[] {
  const random = new Random(set.seed);
  const hosts = Array.from({ length: size }, (_, index): HostSpec => ({
    name: `node${String(index + 1).padStart(4, "0")}`,
    zone: `zone${(index % zones) + 1}`,
    gib: random.weighted(set.hostSizes),
    guests: [],
    commandSeconds: set.commandSeconds(random),
    rebootSeconds: set.rebootSeconds(random),
    startSeconds: set.startSeconds(random),
  }));
  fill(hosts, set, random);
  formGroups(hosts, set, random);
  return hosts;
}

export const gibOf = (some: { gib: number }[]): number => some.reduce((sum, { gib }) => sum + gib, 0);

/** Each guest goes to a host that is still below its own mark. The marks rise when none is. */
function fill(hosts: HostSpec[], set: Distributions, random: Random): void {
  const slots = hosts.map((host) => ({ host, mark: set.fill(random) * host.gib, used: 0 }));
  let left = fleetFill * gibOf(hosts);
  let scale = left / slots.reduce((sum, { mark }) => sum + mark, 0);
  const guests: GuestSpec[] = [];
  while (left > 0) left -= guests[guests.push(newGuest(`guest${guests.length + 1}`, set, random)) - 1]?.gib ?? 0;

  const largest = Math.max(...hosts.map(({ gib }) => gib));
  // The largest first, or the last of them would find no host.
  for (const guest of guests.sort((a, b) => b.gib - a.gib)) {
    for (let misses = 0; ;) {
      const slot = random.among(slots);
      const room = Math.min(slot.mark * scale, fullest * slot.host.gib) - slot.used;
      if (room < guest.gib) misses++;
      // By its room, or the large hosts would end up with all the small guests.
      else if (random.chance(room / largest)) {
        slot.used += guest.gib;
        slot.host.guests.push(guest);
        break;
      } else misses = 0;
      if (misses === hosts.length) [scale, misses] = [scale * 1.005, 0];
    }
  }
}

function newGuest(id: string, set: Distributions, random: Random): GuestSpec {
  const [gib, isStopped] = [random.weighted(set.flavors), random.chance(set.stoppedShare)];
  const live = set.setUpSeconds(random) + (gib * set.touched(random) * set.passes(random)) / set.gibPerSecond;
  const seconds = isStopped ? set.coldSeconds(random) : live;
  return { id, gib, isStopped, isPinned: random.chance(pinnedShare), seconds };
}

/** Of guests that run. Those of an affinity group share a host, and those of any other do not. */
function formGroups(hosts: HostSpec[], set: Distributions, random: Random): void {
  const count = hosts.reduce((sum, { guests }) => sum + guests.length, 0);
  const freeOn = ({ guests }: HostSpec): GuestSpec[] => guests.filter(({ group, isStopped }) => !group && !isStopped);
  let serial = 0;
  for (const { policy, share, least, most } of set.groups) {
    for (let left = share * count; left > 0;) {
      const size = random.whole(least, most);
      const shared = random.among(hosts);
      const chosen = Array.from({ length: size }, () => (policy === "affinity" ? shared : random.among(hosts)));
      if (policy !== "affinity" && new Set(chosen).size < size) continue;
      if (chosen.some((host) => freeOn(host).length < size)) continue;
      const group = { id: `group${++serial}`, policy };
      for (const host of chosen) random.among(freeOn(host)).group = group;
      left -= size;
    }
  }
}
