// What the commands that work through OpenStack start with.
import type { Command } from "commander";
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
  work: (site: Site, options: Options, args: string[]) => Promise<Result>,
): Command {
  const onSite = async (cluster: Cluster, options: Options, args: string[]): Promise<Result> => {
    const site = await openSite(frame, cluster);
    frame.waitFor(`computectl ${name}`);
    return work(site, options, args);
  };
  return clusterCommand(frame, name, onSite, "hypervisors");
}

export async function openSite(frame: Frame, { client, deployed, typed, reading }: Cluster): Promise<Site> {
  const { daemons, daemonSets } = deployed.rollout;
  const fleet = await reading(async () => {
    const found = await readFleet(client, daemons, daemonSets);
    if (!found) throw new Error(unsettled);
    return found;
  });
  const cloud = await openCloud(frame);
  return { client, cloud, fleet, deployed, typed, report: frame.report, signal: frame.windUpOnInterrupt() };
}

export async function openCloud(frame: Frame): Promise<Cloud> {
  const cloud = cloudOf(frame.io.session ?? sessionOf(await credentialsIn(process.env)));
  frame.waitFor("signing in to OpenStack");
  // Only an administrator may ask, and the answer is empty however large the fleet is.
  await cloud.nova.services("computectl.invalid").catch((error: unknown) => {
    throw new UnreadableInput(`cannot read OpenStack as an administrator: ${(error as Error).message}`);
  });
  return cloud;
}
