import { setTimeout as sleep } from "node:timers/promises";
import { marks } from "../marks";
import { type Lease, noLease, type Scope, withLease } from "../rollout/lease";
import { Timeout, until } from "../wait";
import { CephWatchers } from "./ceph-watchers";
import { Chooser } from "./destinations";
import { type Emptied, emptyHost } from "./empty";
import { EvacuationTraits } from "./evacuation-traits";
import { Evacuator } from "./evacuator";
import { BmcFence, type Unattended } from "./fencing/by-bmc";
import { TaintFence } from "./fencing/by-taint";
import type { Hypervisors } from "./hypervisors";
import type { Host } from "./identity";
import { machineNamed } from "./list";
import { messageOf, type Result, type Room, roomOf } from "./result";
import { disable } from "./service";

export interface EvacuateOptions {
  node: string;
  guestsAtOnce: number;
  /** Switches the host off through its BMC. */
  fence?: boolean;
  /** Waits while there is a reason to refuse. */
  wait?: boolean;
  allowDiskLoss?: boolean;
  dryRun?: boolean;
  supervisor?: Supervisor;
}

/** `computectl watch`, in the operator's place. */
export interface Supervisor extends Unattended {
  /** The last word before anything is changed. It gives a reason to refuse. */
  veto: () => Promise<string | undefined>;
  /** The host is certain to be dead, and its servers are next. */
  onDead: () => Promise<void>;
}

export interface Evacuated extends Omit<Result, "strays"> {
  node: string;
  /** nova's name for it. */
  host?: string;
  /** Its BMC says that it is off, or would have switched it off. */
  fenced?: true;
  /** Why the host is not certain to be dead. Nothing was changed. */
  refusal?: string;
  room?: Room;
}

export const waitMinutes = 15;
const betweenLooksSeconds = 3;

/** A Lease of its own, since a dead host must not wait for a rollout. */
export const evacuationScope = ({ id }: Host): Scope => ({
  name: `compute-evacuate-${id}`,
  rule: "Two evacuations of one host could start a guest twice: try again when that has ended.",
});

export async function evacuateNode(site: Hypervisors, options: EvacuateOptions): Promise<Evacuated> {
  const machine = machineNamed(site.machines, options.node);
  const summary: Evacuated = { node: machine.node, empty: false, guests: [] };
  site.board?.node(machine.node, "evacuating");
  try {
    await evacuate(site, await site.identities.hostOfSilent(machine), options, summary);
    return summary;
  } catch (error) {
    return { ...summary, error: messageOf(site, error) };
  } finally {
    site.board?.node(machine.node);
  }
}

async function evacuate(site: Hypervisors, host: Host, options: EvacuateOptions, summary: Evacuated): Promise<void> {
  const { client, cloud, signal } = site;
  const { node, guestsAtOnce, allowDiskLoss, dryRun, supervisor } = options;
  const report = (message: string): void => site.report(`node ${node}: ${message}`);
  const [watchers, traits] = [new CephWatchers(site, host), new EvacuationTraits(site, host)];
  const fence = options.fence ? new BmcFence(site, host, watchers, supervisor) : new TaintFence(site, host, watchers);
  const chooser = new Chooser(site, { guestsAtOnce });
  const empty = async (lease: Lease): Promise<Emptied> => {
    const mover = new Evacuator(site, host, { fence, watchers, lease, diskLoss: allowDiskLoss ? traits : undefined });
    const emptied = await emptyHost({ site, host, chooser, mover, guestsAtOnce, dryRun });
    const { guests, error } = emptied;
    Object.assign(summary, { empty: emptied.empty, guests, room: roomOf([emptied]), error });
    return emptied;
  };

  summary.host = host.name;
  const seconds = options.wait ? waitMinutes * 60 : 0;
  const pause = (): Promise<void> => sleep(betweenLooksSeconds * 1000, undefined, { signal });
  const examine = async (): Promise<object | string> => (summary.refusal = await fence.examine()) ?? {};
  await until({ seconds, report, signal, pause, quiet: true }, examine).catch((error: unknown) => {
    if (!(error instanceof Timeout) || !summary.refusal) throw error;
  });
  // Before anything is changed, since without it no guest could move.
  if (!summary.refusal) [summary.refusal] = await Promise.all([supervisor?.veto(), chooser.table.refresh()]);
  // A real run behind a BMC asks Ceph as its first server leaves.
  if (dryRun && options.fence) summary.refusal ??= await watchers.doubtOfHost();
  // An operator also wants to know what would become of the servers once the refusal is dealt with.
  if (dryRun && !(supervisor && summary.refusal)) await empty(noLease);
  if (dryRun && options.fence && !summary.refusal) summary.fenced = true;
  if (dryRun === true || summary.refusal) return;

  const command = site.typed("evacuate", node);
  await withLease({ client, scope: evacuationScope(host), command, progress: site.report, signal }, async (lease) => {
    summary.refusal = await fence.raise(lease);
    if (summary.refusal) return;
    if (options.fence) summary.fenced = true;
    await supervisor?.onDead();
    // So that it gets no guest when it returns, until an operator says so.
    const reason = `${marks.evacuate}the host was dead`;
    await fence.write(async () => report(await disable(cloud.nova, host.name, reason)));
    await traits.forbidDiskLoss();
    await traits.open();
    const { error, guests } = await empty(lease);
    const mayBeLeaving = error !== undefined || guests.some(({ outcome }) => outcome === "failed");
    // Whoever has taken the Lease may need the traits.
    if (!lease.lost.aborted) await (mayBeLeaving ? traits.forbidDiskLoss() : traits.withdraw());
  });
}
