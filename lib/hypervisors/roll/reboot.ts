// A host's way back after the operator's command. Kubernetes lists a node and its pods as ready for most of a minute
// after they have gone down, so the node itself is asked.
import { setTimeout as sleep } from "node:timers/promises";
import { isGateway, runsGuests } from "../../daemon";
import { isReady } from "../../kube/pods";
import { askOf, type Member } from "../../rollout/fleet";
import { failedProbe, healthOf, isHealthy } from "../../rollout/health";
import { type NodeContext, patienceOn } from "../../rollout/node-context";
import { until } from "../../wait";
import type { Host } from "../identity";
import { appOf } from "../list";
import { serviceOf, whyNotUp } from "../service";
import type { Site } from "../site";
import { bootOf } from "./job-state";

/** Longer than the minute of `shutdown -r`, and than Kubernetes takes to miss a node. */
const steadySeconds = 90;
const askEverySeconds = 3;

/** systemd writes these when a shutdown is planned, and while it is under way. A boot or an operator writes other words. */
export const pendingShutdown =
  "cd /proc/1/root/run && { ls systemd/shutdown/scheduled; grep -l '^System is going down' nologin; } 2>/dev/null; true";

/** Waits for a new boot, or until it is plain that none is coming. A command may well end before its reboot begins. */
export async function untilSteady(
  context: NodeContext,
  member: Member,
  bootId: string | undefined,
  seconds: number,
): Promise<void> {
  const { client, fleet, signal } = context;
  const { node } = member;
  const signOfReboot = async (): Promise<{ sign?: string; isSilent?: true }> => {
    if (fleet.fault ?? !isReady(fleet.node(node) ?? {})) return { sign: fleet.fault ?? "waiting for its new boot" };
    const libvirt = fleet.membersAmong(fleet.podsOn(node)).find(runsGuests);
    const said = libvirt && (await askOf(client, libvirt)(["bash", "-c", pendingShutdown]).catch(() => undefined));
    return said?.trim() ? { sign: "it is about to shut down" } : { isSilent: said === undefined || undefined };
  };
  // A pod that stays silent on a node that stays ready is broken, which the next wait finds.
  let last: { isSilent?: true; since: number } = { since: Date.now() };

  const pause = (): Promise<unknown> => sleep(askEverySeconds * 1000, undefined, { signal }).catch(() => undefined);
  await until({ ...patienceOn(context, member), seconds: seconds + steadySeconds, pause }, async () => {
    if (bootOf(fleet.node(node)) !== bootId) return {};
    const { sign, isSilent } = await signOfReboot();
    if (sign ?? isSilent !== last.isSilent) last = { isSilent, since: Date.now() };
    if (Date.now() - last.since >= steadySeconds * 1000) return {};
    return sign ?? (isSilent ? "it does not answer" : `waiting ${steadySeconds} s for a reboot to begin`);
  });
}

/** Unlike after a restart, a container that has crashed is no failure yet: a boot starts them in any order. */
export async function untilBack(context: NodeContext, { cloud }: Site, host: Host, members: Member[]): Promise<void> {
  const { client, fleet } = context;
  const { node, daemonSets } = host.machine;
  const apps = new Set([
    ...daemonSets.map(appOf),
    ...members.flatMap(({ app, daemon }) => (daemon.judgedLast ? [] : app)),
  ]);
  const [first] = members;
  if (!first) return;

  await until(patienceOn(context, first), async () => {
    if (!isReady(fleet.node(node) ?? {})) return "the node is not ready";
    const present = await fleet.members(node);
    for (const { app } of present.filter(isGateway)) apps.add(app);
    const healthy: Member[] = [];
    for (const app of apps) {
      const own = present.filter((member) => member.app === app);
      const found = own.find(isHealthy);
      if (!found) return `${app} is not ready: ${(own[0] && healthOf(own[0].pod).reason) ?? "it is starting"}`;
      healthy.push(found);
    }
    for (const member of healthy) {
      const doubt = await failedProbe(client, member);
      if (doubt) return `${member.app} does not pass its readiness probe: ${doubt}`;
    }
    return whyNotUp(await serviceOf(cloud.nova, host.name)) ?? {};
  });
}
