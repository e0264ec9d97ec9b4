// Watches a night from outside, and knows nothing of who does the work.
import { groups } from "../../lib/groups";
import type { Host, World } from "./world";

export interface Score {
  hours: number;
  migrationsForEachGuest: number;
  /** Those for which the scheduler had no host. */
  refused: number;
  mostHostsOut: number;
  mostIntoOneHost: number;
  /** How often each rule was broken. */
  broken: Record<string, number>;
}

export class Referee {
  private readonly began = Date.now();
  private readonly out = new Set<Host>();
  private readonly zones: Map<string, Host[]>;
  private readonly sizes: number[];
  private readonly most = { mostHostsOut: 0, mostIntoOneHost: 0 };
  private readonly broken: Score["broken"] = {};

  constructor(private readonly world: World) {
    this.zones = new Map(groups(world.hosts, ({ zone }) => zone).map((all) => [all[0].zone, all]));
    this.sizes = [...new Set([...world.guests.values()].map(({ gib }) => gib))];
    world.on("service", (host) => {
      if (host.isOut === this.out.has(host)) return;
      if (this.out.delete(host)) return;
      this.most.mostHostsOut = Math.max(this.most.mostHostsOut, this.out.add(host).size);
      this.checkSpare(host);
    });
    world.on("reboot", (host) => {
      this.require("rebooted with a guest", host.claims.size === 0);
      this.checkSpare(host);
    });
    world.on("scheduled", ({ to }) => {
      this.most.mostIntoOneHost = Math.max(this.most.mostIntoOneHost, to?.arriving.size ?? 0);
    });
    world.on("landed", ({ group, host }) => {
      const together = group?.policy === "anti-affinity" ? group.members.filter((one) => one.host === host) : [];
      this.require("anti-affinity", together.length <= 1);
    });
  }

  score(): Score {
    const { hosts, guests, groups, migrations } = this.world;
    for (const { boots, isOut } of hosts) {
      this.require("not rebooted once", boots === 1);
      this.require("left out of service", !isOut);
    }
    for (const { policy, members } of groups.values()) {
      this.require("affinity", policy !== "affinity" || new Set(members.map(({ host }) => host)).size === 1);
    }
    const refused = migrations.filter(({ to }) => !to).length;
    return {
      hours: (Date.now() - this.began) / 3_600_000,
      migrationsForEachGuest: (migrations.length - refused) / guests.size,
      refused,
      ...this.most,
      broken: this.broken,
    };
  }

  /**
   * Whichever host of the zone dies now, its guests fit on the others, with those that have yet to leave the hosts that
   * are out. Sizes are powers of two, so that is so exactly if, for each size, the places of that size hold all guests
   * that are at least as large.
   */
  private checkSpare({ zone }: Host): void {
    const hosts = this.zones.get(zone) ?? [];
    const fits = (size: number): boolean => {
      let [slack, worstLoss] = [0, 0];
      for (const { isOut, freeGiB, ownedGiB } of hosts) {
        let needs = 0;
        for (const [gib, sum] of ownedGiB) if (gib >= size) needs += sum;
        const places = freeGiB - (freeGiB % size);
        slack += isOut ? -needs : places;
        if (!isOut) worstLoss = Math.max(worstLoss, needs + places);
      }
      return slack >= worstLoss;
    };
    this.require("no spare host", this.sizes.every(fits));
  }

  private require(rule: string, holds: boolean): void {
    if (!holds) this.broken[rule] = (this.broken[rule] ?? 0) + 1;
  }
}
