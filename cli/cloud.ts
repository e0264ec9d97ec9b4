// What the commands that work through OpenStack start with.
import { InvalidArgumentError } from "commander";
import { planOf, type Settings } from "../components/compute-stack/offline";
import type { Daemon } from "../lib/daemon";
import { UnreadableInput } from "../lib/input";
import type { Client } from "../lib/kube/client";
import { type Cloud, cloudOf } from "../lib/openstack/cloud";
import { credentialsIn } from "../lib/openstack/credentials";
import { sessionOf } from "../lib/openstack/session";
import { type Fleet, readFleet, unsettled } from "../lib/rollout/fleet";
import type { SettingsFor } from "../lib/rollout/schema";
import { readCluster } from "./cluster";

/** A stack's cluster and its cloud. */
export interface Site {
  settings: Settings;
  client: Client;
  daemons: Daemon[];
  fleet: Fleet;
  settingsFor: SettingsFor;
  cloud: Cloud;
}

export async function openSite(settings: Settings): Promise<Site> {
  const cloud = cloudOf(sessionOf(await credentialsIn(process.env)));
  const { daemons, daemonSets, settingsFor } = planOf(settings).rollout;
  const site = await readCluster(settings, async (client) => {
    const fleet = await readFleet(client, daemons, daemonSets);
    if (!fleet) throw new Error(unsettled);
    return { settings, client, daemons, fleet, settingsFor, cloud };
  });
  await cloud.nova.services().catch((error: unknown) => {
    throw new UnreadableInput(`cannot read OpenStack as an administrator: ${(error as Error).message}`);
  });
  return site;
}

export function positiveNumber(text: string): number {
  if (/^[1-9]\d{0,4}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1 to 99999.");
}
