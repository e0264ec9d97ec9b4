import { UnreadableInput } from "../input";
import { marks } from "../marks";
import { type Lease, noLease, withLease } from "../rollout/lease";
import { mapAtOnce } from "../at-once";
import { Chooser } from "./destinations";
import { type Emptied, emptyHost } from "./empty";
import type { Hypervisors } from "./hypervisors";
import type { Host } from "./identity";
import { chooseMachines } from "./list";
import { Migrator } from "./migrator";
import { confirm } from "./mover";
import { nodesAskedAtOnce } from "./pods";
import { messageOf, type Result, type Room, roomOf } from "./result";
import { disable, serviceOf } from "./service";

export interface DrainOptions {
  nodes: string[];
  to?: string[];
  reason?: string;
  guestsAtOnce: number;
  allowReboot?: boolean;
  allowUnplug?: boolean;
  takeOver?: boolean;
  dryRun?: boolean;
}

export interface DrainedNode extends Result {
  node: string;
  /** nova's name for it. */
  host: string;
}

export interface Drained {
  room?: Room;
  nodes: DrainedNode[];
  /** Why the work ended before its last node. */
  error?: string;
}

/** What the stack sets `max_concurrent_live_migrations` to. */
export const usualGuestsAtOnce = 4;

export async function drainNodes(site: Hypervisors, options: DrainOptions): Promise<Drained> {
  const { client, signal } = site;
  const { nodes, to, dryRun, takeOver } = options;
  const both = to?.find((node) => nodes.includes(node));
  if (both) throw new UnreadableInput(`--to: ${both} is to be drained itself; name another node`);

  const done = new Map<Host, Emptied>();
  let error: string | undefined;
  try {
    const hosts = await hostsOn(site, nodes);
    const chooser = new Chooser(site, { only: to && (await hostsOn(site, to)) });
    // Before anything is changed, since without it no guest could move.
    await chooser.refresh();
    for (const host of hosts) chooser.leaveOut(host);

    const work = async (lease: Lease): Promise<void> => {
      // All of them first, so that no guest goes to the next.
      if (!dryRun) await disableAll(site, hosts, options, lease);
      for (const host of hosts) {
        lease.lost.throwIfAborted();
        done.set(host, await drainHost(site, host, chooser, options, lease));
      }
    };
    const claim = { client, command: site.typed("drain", ...nodes), takeOver, progress: site.report, signal };
    await (dryRun ? work(noLease) : withLease(claim, work));
  } catch (cause) {
    if (cause instanceof UnreadableInput) throw cause;
    error = messageOf(site, cause);
  }
  return {
    ...(done.size > 0 && { room: roomOf([...done.values()]) }),
    nodes: [...done].map(([{ machine, name }, { empty, guests, strays, error }]) => ({
      node: machine.node,
      host: name,
      empty,
      guests,
      strays,
      error,
    })),
    error,
  };
}

async function disableAll(site: Hypervisors, hosts: Host[], { reason }: DrainOptions, lease: Lease): Promise<void> {
  for (const { machine, name } of hosts) {
    await confirm(lease);
    const state = await disable(site.cloud.nova, name, marks.drain + (reason ?? "maintenance"), true);
    site.report(`node ${machine.node}: ${state}`);
  }
}

async function drainHost(
  site: Hypervisors,
  host: Host,
  chooser: Chooser,
  options: DrainOptions,
  lease: Lease,
): Promise<Emptied> {
  const { node } = host.machine;
  const { guestsAtOnce, dryRun } = options;
  const mover = new Migrator(site, host, { ...options, lease });
  const emptied = await emptyHost({ site, host, chooser, mover, guestsAtOnce, dryRun });
  if (dryRun) site.report(`node ${node}: ${emptied.guests.length} guests are looked at`);
  if (dryRun === true || !emptied.empty) return emptied;
  try {
    if ((await serviceOf(site.cloud.nova, host.name)).disabled) return emptied;
    throw new Error("someone has enabled it meanwhile, so it can get new guests");
  } catch (error) {
    return { ...emptied, empty: false, error: messageOf(site, error) };
  }
}

function hostsOn({ machines, identities }: Hypervisors, nodes: string[]): Promise<Host[]> {
  return mapAtOnce(nodesAskedAtOnce, chooseMachines(machines, nodes), (machine) =>
    identities.hostOn(machine).catch((error: unknown) => {
      throw new Error(`Nothing was changed, because of node ${machine.node}: ${(error as Error).message}`);
    }),
  );
}
