import { mapAtOnce } from "../at-once";
import { UnreadableInput } from "../input";
import { marks } from "../marks";
import { type Lease, noLease } from "../rollout/lease";
import { limitNames, type Limits, type Locks, withLocks } from "../rollout/locks";
import { mostAtOnce, type RolloutSettings, withLimit } from "../rollout/schema";
import { until } from "../wait";
import { Chooser } from "./destinations";
import { type Emptied, emptyHost } from "./empty";
import type { Hypervisors } from "./hypervisors";
import type { Host } from "./identity";
import { chooseMachines } from "./list";
import { Migrator } from "./migrator";
import { nodesAskedAtOnce } from "./pods";
import { addProjectNames } from "./projects";
import { messageOf, type Result, type Room, roomOf } from "./result";
import { disable, serviceOf } from "./service";

export interface DrainOptions {
  nodes: string[];
  to?: string[];
  reason?: string;
  /** In place of the rollout's limit. */
  nodesAtOnce?: RolloutSettings["nodesAtOnce"];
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
  const { client, signal, board } = site;
  const { nodes, to, guestsAtOnce, dryRun, takeOver } = options;
  const both = to?.find((node) => nodes.includes(node));
  if (both) throw new UnreadableInput(`--to: ${both} is to be drained itself; name another node`);

  const done = new Map<Host, Emptied>();
  let hosts: Host[] = [];
  let error: string | undefined;
  try {
    hosts = await hostsOn(site, nodes);
    let others = (): string[] => [];
    const only = to && (await hostsOn(site, to));
    const chooser = new Chooser(site, { guestsAtOnce, only, isLastResort: ({ node }) => others().includes(node) });
    // Before anything is changed, since without it no guest could move.
    await chooser.table.refresh();
    for (const host of hosts) chooser.leaveOut(host);

    const drain = async (host: Host, lease: Lease): Promise<void> => {
      board?.count(done.size, hosts.length);
      board?.node(host.machine.node, "moving its guests");
      done.set(host, await drainHost(site, host, chooser, options, lease));
      board?.node(host.machine.node);
      board?.count(done.size, hosts.length);
    };
    const sideBySide = async (locks: Locks): Promise<void> => {
      others = () => locks.others();
      // All of them first, so that no guest goes to the next.
      await disableAll(site, hosts, options);
      await mapAtOnce(limitsOf(site, options)[limitNames.hypervisors] ?? 1, hosts, async (host) => {
        await lock(site, locks, host, options);
        await drain(host, locks).finally(() => locks.give(host.machine.node));
      });
    };
    const claim = { client, command: site.typed("drain", ...nodes), takeOver, progress: site.report, signal };
    if (dryRun) for (const host of hosts) await drain(host, noLease);
    else await withLocks(claim, sideBySide);
  } catch (cause) {
    if (cause instanceof UnreadableInput) throw cause;
    error = messageOf(site, cause);
  }
  const results = hosts.flatMap((host): DrainedNode[] => {
    const { empty = false, guests, strays = [], error } = done.get(host) ?? {};
    return guests ? [{ node: host.machine.node, host: host.name, empty, guests, strays, error }] : [];
  });
  await addProjectNames(
    site,
    results.flatMap(({ guests }) => guests),
  );
  return { ...(done.size > 0 && { room: roomOf([...done.values()]) }), nodes: results, error };
}

function limitsOf({ deployed, machines }: Hypervisors, { nodesAtOnce }: DrainOptions, pool?: string): Limits {
  const settingsFor = withLimit(deployed.rolloutOf, nodesAtOnce);
  const ofPool = mostAtOnce(settingsFor(pool), machines.filter((machine) => machine.pool === pool).length);
  return {
    [limitNames.hypervisors]: mostAtOnce(settingsFor(), machines.length),
    ...(pool && { [limitNames.pool(pool)]: ofPool }),
  };
}

async function lock(site: Hypervisors, locks: Locks, { machine }: Host, options: DrainOptions): Promise<void> {
  const { node, pool } = machine;
  const limits = limitsOf(site, options, pool);
  const report = (message: string): void => site.report(`node ${node}: ${message}`);
  const outlasts = (): boolean => !locks.lost.aborted;
  await until({ seconds: Infinity, report, signal: site.signal, outlasts, quiet: true }, async () => {
    locks.lost.throwIfAborted();
    const obstacle = await locks.take(node, limits);
    if (!obstacle) return {};
    const hurry =
      options.takeOver || locks.others().length === 0 ? "" : " --take-over does not wait for other operators.";
    return `waiting, as ${obstacle.message}.${hurry}`;
  });
}

async function disableAll(site: Hypervisors, hosts: Host[], { reason }: DrainOptions): Promise<void> {
  for (const { machine, name } of hosts) {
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
