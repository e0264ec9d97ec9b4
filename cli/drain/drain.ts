import { mapAtOnce } from "../../lib/at-once";
import { UnreadableInput } from "../../lib/input";
import type { Site } from "../../lib/hypervisors/site";
import { chooseNodes, type Host, hostOn, serviceOf } from "../guests/hosts";
import { type Destinations, fittingHosts, namedHosts } from "./destinations";
import { type Emptier, emptyHost, foreseeHost, isEmpty, type Result } from "./empty";
import { markDrained, unmarkDrained } from "./guard";
import { disable } from "./marks";
import { type Room, roomFor } from "./room";

export interface Order {
  nodes: string[];
  to?: string[];
  reason?: string;
  guestsAtOnce: number;
  allowReboot?: boolean;
  dryRun?: boolean;
}

export interface Drained extends Result {
  node: string;
  /** nova's name for it. */
  host: string;
  empty: boolean;
  /** Why the work on it broke off. */
  error?: string;
}

export interface Summary {
  room?: Room;
  nodes: Drained[];
  /** Why no guest was moved at all. */
  error?: string;
}

export interface Operator {
  progress: (message: string) => void;
  /** Runs the work while no rollout and no other drain does. The function that it passes fails once that is over. */
  exclusively: <T>(work: (confirm: () => Promise<void>) => Promise<T>) => Promise<T>;
}

export async function drainNodes(site: Site, order: Order, { progress, exclusively }: Operator): Promise<Summary> {
  const { cloud, deployed } = site;
  const { nodes, to = [], guestsAtOnce, allowReboot, dryRun } = order;
  const both = to.find((node) => nodes.includes(node));
  if (both) throw new UnreadableInput(`--to: ${both} is to be drained itself; name another node`);

  const summary: Summary = { nodes: [] };
  try {
    const [hosts, destinations] = [await hostsOn(site, nodes), await hostsOn(site, to)];
    summary.room = await roomFor(cloud, hosts, destinations);
    progress(summary.room.message);

    const allowed: Emptier["allowed"] = allowReboot ? ["live", "cold", "reboot"] : ["live", "cold"];
    const destinationsFrom = (host: Host): Promise<Destinations> =>
      to.length > 0 ? namedHosts(site, host, destinations) : fittingHosts(site, host);
    if (dryRun) {
      summary.nodes = await eachHost(hosts, async (host) =>
        foreseeHost({ cloud, host, allowed, destinationsFor: await destinationsFrom(host) }),
      );
      return summary;
    }

    await exclusively(async (mayStart) => {
      const reportOn = (node: string) => (message: string) => progress(`node ${node}: ${message}`);
      // All of them first, so that no guest goes to the next.
      for (const { node, service } of hosts) {
        await mayStart();
        reportOn(node)(await disable(cloud.nova, service.host, "drain", order.reason));
      }
      const policy = { cloud, allowed, guestsAtOnce, stopsAtFailure: false, mayStart };
      summary.nodes = await eachHost(hosts, async (host) => {
        const [seconds, report] = [deployed.rolloutOf(host.pool).timeoutSeconds, reportOn(host.node)];
        await unmarkDrained(site, host.node);
        const result = await emptyHost({
          ...policy,
          host,
          destinationsFor: await destinationsFrom(host),
          seconds,
          report,
        });
        // Before the last look, so that a `resume` at this moment leaves no mark on an enabled host.
        if (isEmpty(result)) await markDrained(site, host.node);
        const { disabled } = await serviceOf(cloud.nova, host.service.host);
        if (disabled) return result;
        await unmarkDrained(site, host.node);
        throw new Error("someone has enabled it meanwhile, so it can get new guests");
      });
    });
    return summary;
  } catch (error) {
    if (error instanceof UnreadableInput) throw error;
    return { ...summary, error: (error as Error).message };
  }
}

async function hostsOn(site: Site, nodes: string[]): Promise<Host[]> {
  return mapAtOnce(1, nodes.length > 0 ? await chooseNodes(site, nodes) : [], (pods) =>
    hostOn(site, pods).catch((error: unknown) => {
      throw new Error(`Nothing was changed, because of node ${pods[0].node}: ${(error as Error).message}`);
    }),
  );
}

/** One after the other: the scheduler could otherwise send two members of an anti-affinity group to one host. */
function eachHost(hosts: Host[], work: (host: Host) => Promise<Result>): Promise<Drained[]> {
  return mapAtOnce(1, hosts, async (host) => {
    const names = { node: host.node, host: host.service.host };
    try {
      const result = await work(host);
      return { ...names, empty: isEmpty(result), ...result };
    } catch (error) {
      return { ...names, empty: false, guests: [], strays: [], error: (error as Error).message };
    }
  });
}
