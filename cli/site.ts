// What the commands that work through OpenStack start with.
import type { Command } from "commander";
import { type Hypervisors, readHypervisors } from "../lib/hypervisors/hypervisors";
import type { Site } from "../lib/hypervisors/site";
import { UnreadableInput } from "../lib/input";
import { type Cloud, cloudOf } from "../lib/openstack/cloud";
import { credentialsIn } from "../lib/openstack/credentials";
import { sessionOf } from "../lib/openstack/session";
import { readFleet, unsettled } from "../lib/rollout/fleet";
import { type Cluster, clusterCommand } from "./cluster";
import type { Frame, Result } from "./frame";

/** A command on a stack's hypervisors. Ctrl-C fires the site's signal, and the frame waits for the result. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- commander's flags have no types
export function siteCommand<Options>(
  frame: Frame,
  name: string,
  work: (site: Hypervisors, options: Options, args: string[]) => Promise<Result>,
): Command {
  const onSite = async (cluster: Cluster, options: Options, args: string[]): Promise<Result> => {
    const site = await openSite(frame, cluster);
    frame.waitFor(`computectl ${name}`);
    return work(site, options, args);
  };
  return clusterCommand(frame, name, onSite, "hypervisors");
}

export async function openSite(frame: Frame, cluster: Cluster): Promise<Hypervisors> {
  const site = { ...(await connectSite(frame, cluster)), board: frame.board };
  const hypervisors = await cluster.reading(() => readHypervisors(site));
  frame.windUpOnInterrupt();
  return hypervisors;
}

/** Without the lists that grow with the fleet. */
export async function connectSite(frame: Frame, { reading, ...cluster }: Cluster): Promise<Site> {
  const { daemons, daemonSets } = cluster.deployed.rollout;
  const fleet = await reading(async () => {
    const found = await readFleet(cluster.client, daemons, daemonSets);
    if (!found) throw new Error(unsettled);
    return found;
  });
  const { signal, bmcDriver } = frame.io;
  return { ...cluster, fleet, cloud: await openCloud(frame), report: frame.report, signal, bmcDriver };
}

async function openCloud(frame: Frame): Promise<Cloud> {
  const { report, io } = frame;
  const cloud = cloudOf(io.session ?? sessionOf(await credentialsIn(process.env)), { report, signal: io.signal });
  frame.waitFor("signing in to OpenStack");
  await cloud.nova.checkAccess().catch((error: unknown) => {
    throw new UnreadableInput(`cannot read OpenStack as an administrator: ${(error as Error).message}`);
  });
  return cloud;
}
