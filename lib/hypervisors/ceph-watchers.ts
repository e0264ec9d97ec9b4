// A QEMU watches each of its disks in Ceph. That shows a host to be alive when Kubernetes, nova and its BMC all say otherwise.
import { setTimeout as sleep } from "node:timers/promises";
import type { Server } from "../openstack/nova";
import { SignInRefused } from "../openstack/session";
import { few } from "../settings/text";
import { Timeout, until } from "../wait";
import { censusOf } from "./census";
import { askCeph, type InCeph } from "./disks";
import { survey } from "./domains";
import type { Hypervisors } from "./hypervisors";
import type { Host } from "./identity";
import { isEvacuating } from "./evacuability";

/** Ceph forgets a dead client's watch after 30 s. */
const forgetSeconds = 40;
/** Between two looks: when all of a dead host's guests wait for the answer, and when the host may well be alive. */
const [urgentSeconds, patientSeconds] = [0.25, 5];

export class CephWatchers {
  /** The servers that have a watcher, and run on no live host. */
  private readonly suspects = new Map<string, Server>();
  private waiting?: Promise<string | undefined>;
  private unseen: string[] = [];

  constructor(
    private readonly site: Hypervisors,
    private readonly host: Host,
  ) {}

  /** Looks at all of the host's servers. Without asking the fleet, a live host's watcher is taken for this one's. */
  async doubtOfHost({ asksFleet = true } = {}): Promise<string | undefined> {
    const { site, host } = this;
    const { guests, migrations } = await censusOf(site, host);
    const isLeaving = ({ id }: Server): boolean =>
      isEvacuating(
        host,
        migrations.find(({ server }) => server === id),
      );
    const servers = guests.map(({ server }) => server).filter((server) => !isLeaving(server));
    const inCeph = await askCeph(site, host, servers);
    this.unseen = servers
      .filter((server) => !server.isOff && !wouldShow(inCeph.get(server.id)))
      .map(({ name }) => name);

    const watched = servers.filter(({ id }) => inCeph.get(id)?.watchers.length);
    const others = site.machines.filter((machine) => machine !== host.machine);
    const fleet = asksFleet && watched.length > 0 ? await survey(site, others) : undefined;
    this.suspects.clear();
    this.waiting = undefined;
    for (const server of watched) if (!fleet?.running.has(server.id)) this.suspect(server);
    return this.doubt(patientSeconds);
  }

  /** After `doubtOfHost`: why Ceph's silence does not prove that the host serves no guest. */
  unseenGuests(): string | undefined {
    if (this.unseen.length === 0) return undefined;
    const fault = `it has power, and Ceph cannot tell whether it still runs ${few(this.unseen)}`;
    return `${fault}. If it does not, run \`${this.site.typed("evacuate", this.host.machine.node, "--fence")}\``;
  }

  suspect(server: Server): void {
    this.suspects.set(server.id, server);
  }

  /** Waits for as long as Ceph takes to forget a dead host. A watcher that outlasts that is a doubt for the rest of the run. */
  doubt(pauseSeconds = urgentSeconds): Promise<string | undefined> {
    if (this.suspects.size === 0) return Promise.resolve(undefined);
    return (this.waiting ??= this.untilForgotten(pauseSeconds).then(
      (doubt) => {
        if (!doubt) this.waiting = undefined;
        return doubt;
      },
      (error: unknown) => {
        this.waiting = undefined;
        throw error;
      },
    ));
  }

  private async untilForgotten(pauseSeconds: number): Promise<string | undefined> {
    const { site, host, suspects } = this;
    const { signal } = site;
    let sign: string | undefined;
    const patience = {
      seconds: forgetSeconds,
      signal,
      report: (line: string) => site.report(`node ${host.machine.node}: ${line}`),
      pause: () => sleep(pauseSeconds * 1000, undefined, { signal }),
      outlasts: (error: unknown) => !(error instanceof SignInRefused),
    };
    try {
      await until(patience, async () => {
        sign = undefined;
        for (const [id, { watchers, fault }] of await askCeph(site, host, [...suspects.values()])) {
          if (fault) throw new Error(fault);
          if (watchers.length === 0) suspects.delete(id);
          else sign ??= `${few(watchers)} still has a disk of server ${suspects.get(id)?.name ?? id} open in Ceph`;
        }
        return suspects.size > 0 ? "waiting for Ceph to forget the host, which takes 30 s" : {};
      });
      return undefined;
    } catch (error) {
      if (!(error instanceof Timeout) || !sign) throw error;
      return `${sign}, so the host may only be cut off. Switch it off`;
    }
  }
}

/** A guest with a root disk elsewhere may go on serving without Ceph. */
function wouldShow(found?: InCeph): boolean {
  return found !== undefined && !found.fault && found.isPresent && !found.missing.includes("root");
}
