import { isReady } from "../../lib/kube/pods";
import { mapAtOnce, until } from "../async";
import type { Site } from "../cloud";
import { guard, unmarkDrained } from "../drain/guard";
import { isDisabledBy, isResumable, untilOffered } from "../drain/marks";
import { isOutOfService, outOfService } from "../evacuate/fence";
import { censusOf, describeStray } from "../guests/census";
import { type Host, hostOn, serviceOf } from "../guests/hosts";
import { appOf, chooseMachines, type Machine, podsOn } from "../guests/machines";

export interface Resumed {
  node: string;
  /** nova schedules to it, or would after a run that is not dry. */
  enabled: boolean;
  message: string;
}

const nodesAtOnce = 8;

/** It holds no Lease: giving capacity back must never wait for a rollout. */
export async function resumeNodes(
  site: Site,
  { nodes, dryRun }: { nodes: string[]; dryRun?: boolean },
  progress: (message: string) => void,
): Promise<Resumed[]> {
  return mapAtOnce(nodesAtOnce, await chooseMachines(site, nodes), async (machine) => {
    const { node } = machine;
    try {
      const message = await resume(site, machine, dryRun, (news) => progress(`node ${node}: ${news}`));
      const isCordoned = (await site.client.node(node))?.spec?.unschedulable;
      const reminder = isCordoned ? "; rollouts skip it until you uncordon it" : "";
      return { node, enabled: true, message: message + reminder };
    } catch (error) {
      return { node, enabled: false, message: (error as Error).message };
    }
  });
}

async function resume(
  site: Site,
  machine: Machine,
  dryRun = false,
  report: (message: string) => void,
): Promise<string> {
  const { client, cloud, settingsFor } = site;
  const { node, pool, daemonSets } = machine;
  const seconds = dryRun ? 0 : settingsFor(pool).timeoutSeconds;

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
