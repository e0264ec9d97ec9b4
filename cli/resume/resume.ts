import { mapAtOnce } from "../../lib/at-once";
import { isReady } from "../../lib/kube/pods";
import { until } from "../../lib/wait";
import type { Site } from "../../lib/hypervisors/site";
import { guard, unmarkDrained } from "../drain/guard";
import { isDisabledBy, isResumable, untilOffered } from "../drain/marks";
import { isOutOfService, outOfService } from "../evacuate/fence";
import { censusOf, describeStray } from "../guests/census";
import { type Host, hostOn, serviceOf } from "../guests/hosts";
import { appOf, chooseMachines, type Machine, podsOn } from "../guests/machines";
import { outdatedAmong, update } from "./update";

export interface Resumed {
  node: string;
  /** nova schedules to it, or would after a run that is not dry. */
  enabled: boolean;
  /** Its pods should have been restarted, and were not. */
  outdated?: true;
  message: string;
}

const nodesAtOnce = 8;

/** Giving capacity back must never wait for a rollout, so a node is enabled even if the Lease cannot be had. */
export async function resumeNodes(
  site: Site,
  { nodes, dryRun }: { nodes: string[]; dryRun?: boolean },
  progress: (message: string) => void,
): Promise<Resumed[]> {
  const machines = await chooseMachines(site, nodes);
  const running = machines.filter(({ object }) => !isOutOfService(object)).map(({ node }) => node);
  const outdated = await outdatedAmong(site, running);
  const updating = update(site, dryRun ? [] : outdated, progress);
  // Those that wait for the rollout come last, so that they hold up no other.
  const inOrder = machines.toSorted((a, b) => Number(outdated.includes(a.node)) - Number(outdated.includes(b.node)));
  const results = await mapAtOnce(nodesAtOnce, inOrder, async (machine): Promise<Resumed> => {
    const { node } = machine;
    const setback = outdated.includes(node) ? (await updating).get(node) : undefined;
    if (setback?.isFailure) return { node, enabled: false, outdated: true, message: setback.reason };
    try {
      const message = await resume(site, machine, dryRun, (news) => progress(`node ${node}: ${news}`));
      if (setback) {
        const left = `but its pods are outdated until this command or \`pulumi up\` runs again. ${setback.reason}`;
        return { node, enabled: true, outdated: true, message: `${message}, ${left}` };
      }
      const isCordoned = (await site.client.node(node))?.spec?.unschedulable;
      const reminder = isCordoned ? "; rollouts skip it until you uncordon it" : "";
      const restart = outdated.includes(node) ? `; its outdated pods ${dryRun ? "would be" : "were"} restarted` : "";
      return { node, enabled: true, message: message + restart + reminder };
    } catch (error) {
      return { node, enabled: false, message: (error as Error).message };
    }
  });
  return results.sort((a, b) => nodes.indexOf(a.node) - nodes.indexOf(b.node));
}

async function resume(
  site: Site,
  machine: Machine,
  dryRun = false,
  report: (message: string) => void,
): Promise<string> {
  const { client, cloud, deployed } = site;
  const { node, pool, daemonSets } = machine;
  const seconds = dryRun ? 0 : deployed.rolloutOf(pool).timeoutSeconds;

  // Whoever said that its power is off takes that back.
  if (isOutOfService(machine.object)) {
    throw new Error(`it is marked as switched off. Once it runs, run \`kubectl taint node ${node} ${outOfService}-\``);
  }

  const readyHost = async (): Promise<Host | string> => {
    const found = await client.node(node);
    if (!found || !isReady(found)) return "the node is not ready";
    const current = await podsOn(site, node);
    const unready = daemonSets.map(appOf).find((app) => !current.some((one) => one.app === app && isReady(one.pod)));
    if (unready) return `${unready} is not ready; \`computectl doctor\` says why`;
    return hostOn(site, current);
  };
  // Just after a boot a pod may still be listed as ready, though it cannot be asked yet.
  const host = await until({ seconds, report }, () => readyHost().catch((error: unknown) => (error as Error).message));
  const service = await until({ seconds, report }, async () => {
    const now = await serviceOf(cloud.nova, host.service.host);
    if (now.forcedDown) {
      throw new Error(`it is forced down in nova; run \`openstack compute service set --up ${now.host} nova-compute\``);
    }
    if (!now.up) return "nova lists the host as down";
    return isDisabledBy("nova", now) ? `nova has disabled the host: ${now.reason ?? ""}` : now;
  });

  const twice = (await censusOf(cloud.nova, host)).strays.find(({ running, elsewhere }) => running && elsewhere);
  if (twice)
    throw new Error(`${describeStray(twice)}. End this copy at once, with \`virsh destroy\` in the libvirt pod`);

  // Also if it stays disabled, since the operator may go on to enable it by hand.
  if (!dryRun) await guard(site, node);
  if (service.disabled && !isResumable(service)) {
    const command = `openstack compute service set --enable ${service.host} nova-compute`;
    throw new Error(
      `it stays disabled, for a reason that is not a drain's or an evacuation's: ${service.reason ?? "none"}. If that is over, run \`${command}\``,
    );
  }
  if (dryRun) return service.disabled ? "it would be enabled" : "it is enabled already";
  if (service.disabled) await cloud.nova.enable(service);
  // A drain may have ended meanwhile.
  await unmarkDrained(site, node);
  await untilOffered(cloud, host, { seconds, report });
  return `nova schedules to ${service.host}`;
}
