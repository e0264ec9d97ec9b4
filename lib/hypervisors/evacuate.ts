import { setTimeout as sleep } from "node:timers/promises";
import { marks } from "../marks";
import { SignInRefused } from "../openstack/session";
import { type Lease, noLease, withLease } from "../rollout/lease";
import { type Patience, Timeout, until } from "../wait";
import { Chooser } from "./destinations";
import { DiskLoss } from "./disk-loss";
import { type Emptied, emptyHost } from "./empty";
import { Evacuator } from "./evacuator";
import { Fence } from "./fence";
import type { Hypervisors } from "./hypervisors";
import type { Host } from "./identity";
import { type Machine, machineNamed } from "./list";
import { messageOf, type Result, type Room, roomOf } from "./result";
import { disable } from "./service";

export interface EvacuateOptions {
  node: string;
  guestsAtOnce: number;
  allowDiskLoss?: boolean;
  dryRun?: boolean;
}

export interface Evacuated extends Omit<Result, "strays"> {
  node: string;
  /** nova's name for it. */
  host?: string;
  /** Why the host is not certain to be dead. Nothing was changed. */
  refusal?: string;
  room?: Room;
}

/** Ceph forgets a dead client's watch after 30 s. */
const watcherSeconds = 40;

export async function evacuateNode(site: Hypervisors, options: EvacuateOptions): Promise<Evacuated> {
  const machine = machineNamed(site.machines, options.node);
  const summary: Evacuated = { node: machine.node, empty: false, guests: [] };
  site.board?.node(machine.node, "evacuating");
  try {
    await evacuate(site, await identify(site, machine), options, summary);
    return summary;
  } catch (error) {
    return { ...summary, error: messageOf(site, error) };
  } finally {
    site.board?.node(machine.node);
  }
}

async function evacuate(site: Hypervisors, host: Host, options: EvacuateOptions, summary: Evacuated): Promise<void> {
  const { client, cloud, signal } = site;
  const { node, guestsAtOnce, dryRun } = options;
  const report = (message: string): void => site.report(`node ${node}: ${message}`);
  const [fence, diskLoss] = [new Fence(site, host), new DiskLoss(site, host)];
  const chooser = new Chooser(site, { guestsAtOnce });
  const evacuator = (lease: Lease): Evacuator =>
    new Evacuator(site, host, { fence, lease, diskLoss: options.allowDiskLoss ? diskLoss : undefined });
  const empty = async (lease: Lease): Promise<Emptied> => {
    const emptied = await emptyHost({ site, host, chooser, mover: evacuator(lease), guestsAtOnce, dryRun });
    const { guests, error } = emptied;
    Object.assign(summary, { empty: emptied.empty, guests, room: roomOf([emptied]), error });
    return emptied;
  };

  summary.host = host.name;
  const watching = { seconds: dryRun ? 0 : watcherSeconds, report, signal };
  summary.refusal = (await fence.doubt()) ?? (await lastingDoubt(watching, () => evacuator(noLease).doubtOfCeph()));
  if (dryRun) await empty(noLease);
  if (dryRun === true || summary.refusal) return;

  // A Lease of its own, since a dead host must not wait for a rollout.
  const rule = "Two evacuations of one host could start a guest twice: try again when that has ended.";
  const scope = { name: `compute-evacuate-${host.id}`, rule };
  await chooser.table.refresh();
  await withLease(
    { client, scope, command: site.typed("evacuate", node), progress: site.report, signal },
    async (lease) => {
      summary.refusal = await fence.doubt();
      if (summary.refusal) return;
      // So that it gets no guest when it returns, until an operator says so.
      report(await disable(cloud.nova, host.name, `${marks.evacuate}the host was dead`));
      await fence.noteOwnWrite();
      await diskLoss.withdraw();
      await empty(lease);
      // Whoever has taken the Lease may need the trait.
      if (!lease.lost.aborted) await diskLoss.withdraw();
    },
  );
}

async function lastingDoubt(patience: Patience, look: () => Promise<string | undefined>): Promise<string | undefined> {
  let doubt: string | undefined;
  const pause = (): Promise<void> => sleep(10_000, undefined, { signal: patience.signal });
  const outlasts = (error: unknown): boolean => !(error instanceof SignInRefused);
  await until({ ...patience, pause, outlasts }, async () => (doubt = await look()) ?? {}).catch((error: unknown) => {
    if (!(error instanceof Timeout) || !doubt) throw error;
  });
  return doubt;
}

async function identify({ identities }: Hypervisors, machine: Machine): Promise<Host> {
  const isOwn = await identities.isOwnCloud(machine.node);
  if (isOwn === false)
    throw new Error("nova knows no other hypervisor of this stack; are the credentials for this cloud?");
  if (!isOwn) throw new Error("no other hypervisor of the stack answers, so the credentials may be another cloud's");
  const hypervisor = await identities.hypervisorOfSilent(machine.node, machine.object);
  if (!hypervisor) throw new Error("nova has no hypervisor with this node's name or address");
  return { machine, id: hypervisor.id, name: hypervisor.host };
}
