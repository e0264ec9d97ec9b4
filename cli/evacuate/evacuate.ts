import { mapAtOnce } from "../../lib/at-once";
import type { Server } from "../../lib/openstack/nova";
import type { Site } from "../../lib/hypervisors/site";
import { disksOf, fittingHosts } from "../drain/destinations";
import { disable } from "../drain/marks";
import { type Room, roomFor } from "../drain/room";
import { serviceOf } from "../guests/hosts";
import { chooseMachine, type Machine } from "../guests/machines";
import { hypervisorOfSilent, isOwnCloud } from "../guests/silent";
import { withDiskLoss } from "./disk-loss";
import { doubtOfKubernetes, doubtOfNova } from "./fence";
import { losesDisks } from "./prospects";
import { type Fate, foresee, restart } from "./restart";

export interface Order {
  node: string;
  guestsAtOnce: number;
  allowDiskLoss?: boolean;
  dryRun?: boolean;
}

export type Entry = Pick<Server, "id" | "name" | "project"> & Fate;

export interface Summary {
  node: string;
  /** nova's name for it. */
  host?: string;
  /** nova has no server left there, or would have none. */
  empty: boolean;
  /** Why the host is not certain to be dead. Nothing was changed. */
  refusal?: string;
  room?: Room;
  guests: Entry[];
  /** Why the work broke off. */
  error?: string;
}

export interface Operator {
  progress: (message: string) => void;
  /** Runs the work while nobody else evacuates this hypervisor. The function that it passes fails once that is over. */
  exclusively: (hypervisor: string, work: (confirm: () => Promise<void>) => Promise<void>) => Promise<void>;
}

export async function evacuateNode(site: Site, order: Order, operator: Operator): Promise<Summary> {
  const machine = await chooseMachine(site, order.node);
  const summary: Summary = { node: machine.node, empty: false, guests: [] };
  await evacuate(site, machine, order, operator, summary).catch((error: unknown) => {
    summary.error = (error as Error).message;
  });
  return summary;
}

async function evacuate(
  site: Site,
  machine: Machine,
  order: Order,
  operator: Operator,
  summary: Summary,
): Promise<void> {
  const { client, cloud, deployed } = site;
  const { node, pool } = machine;
  const { id, host } = await identify(site, machine);
  const doubt = async (): Promise<string | undefined> =>
    doubtOfKubernetes(await client.node(node)) ?? doubtOfNova(await serviceOf(cloud.nova, host));
  summary.host = host;
  summary.refusal = await doubt();
  if (summary.refusal && !order.dryRun) return;

  summary.room = await roomFor(cloud, [{ id }], []);
  operator.progress(summary.room.message);
  const terms = { site, hasSharedDisks: disksOf(site, pool).isShared, allowDiskLoss: order.allowDiskLoss };
  if (order.dryRun) {
    const servers = await cloud.nova.serversOn(host);
    summary.guests = await mapAtOnce(1, servers, async (server) => entryOf(server, await foresee(terms, server)));
    summary.empty = summary.guests.every(({ outcome }) => outcome === "moved");
    return;
  }

  await operator.exclusively(id, async (confirm) => {
    const report = (message: string): void => operator.progress(`node ${node}: ${message}`);
    const mayStart = async (): Promise<void> => {
      await confirm();
      const why = await doubt();
      if (why) throw new Error(`the host is no longer certain to be dead: ${why}`);
    };
    await mayStart();
    // So that it gets no guest when it returns, until an operator says so.
    report(await disable(cloud.nova, host, "evacuate", "the host was dead"));
    const source = { pool, service: await serviceOf(cloud.nova, host) };
    const destinationsFor = terms.hasSharedDisks ? await fittingHosts(site, source) : () => [undefined];
    const restarter = {
      ...terms,
      host,
      destinationsFor,
      mayStart,
      seconds: deployed.rolloutOf(pool).timeoutSeconds,
      report,
    };

    // Those that ran get the room that there is.
    const servers = (await cloud.nova.serversOn(host)).sort((a, b) => Number(a.isOff) - Number(b.isOff));
    // The consent covers all of the host's servers, so a host with disks on Ceph never gets it.
    const isGiven = order.allowDiskLoss === true && servers.some((server) => losesDisks(terms, server));
    await withDiskLoss({ placement: cloud.placement, provider: id, isGiven, report }, async () => {
      summary.guests = await mapAtOnce(order.guestsAtOnce, servers, async (server) => {
        const failed = (error: unknown): Fate => ({ outcome: "failed", why: (error as Error).message });
        const entry = entryOf(server, await restart(restarter, server).catch(failed));
        report(describeEntry(entry));
        return entry;
      });
      const allLeft = summary.guests.every(({ outcome }) => outcome === "moved" || outcome === "gone");
      summary.empty = allLeft && (await cloud.nova.serversOn(host)).length === 0;
    });
  });
}

async function identify(site: Site, { node, object }: Machine): Promise<{ id: string; host: string }> {
  const isOwn = await isOwnCloud(site, node);
  if (isOwn === false)
    throw new Error("nova knows no other hypervisor of this stack; are the credentials for this cloud?");
  if (!isOwn) throw new Error("no other hypervisor of the stack answers, so the credentials may be another cloud's");
  const hypervisor = await hypervisorOfSilent(site.cloud.nova, node, object);
  if (!hypervisor) throw new Error("nova has no hypervisor with this node's name or address");
  return hypervisor;
}

function entryOf({ id, name, project }: Server, fate: Fate): Entry {
  return { id, name, project, ...fate };
}

export function describeEntry(entry: Entry): string {
  const { id, outcome, to, why = "" } = entry;
  const loss = entry.losesDisks ? ", with new disks from its image" : "";
  return {
    moved: to ? `server ${id} is now on ${to}${loss}` : `server ${id} would move${loss}`,
    gone: `server ${id} was deleted meanwhile`,
    stays: `server ${id} stays: ${why}`,
    failed: `the evacuation of server ${id} failed: ${why}`,
  }[outcome];
}
