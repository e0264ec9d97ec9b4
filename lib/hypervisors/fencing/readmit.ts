// Undoes, for a host that is back, what kept it out during its evacuation. It stays disabled in nova.
import type { V1Node } from "@kubernetes/client-node";
import { isRefusal } from "../../http/refusal";
import { annotations } from "../../labels";
import { withLease } from "../../rollout/lease";
import { until } from "../../wait";
import { isEvacuating } from "../evacuability";
import { evacuationScope } from "../evacuate";
import { EvacuationTraits } from "../evacuation-traits";
import type { Host } from "../identity";
import { serviceOf } from "../service";
import type { Site } from "../site";
import { isFenced, removeOwnTaint } from "./taint";

/** By computectl. Whoever else has forced a host down takes that back. */
export const isForcedDown = (node: V1Node): boolean =>
  node.metadata?.annotations?.[annotations.forcedDown] !== undefined;

export async function readmit(site: Site, host: Host): Promise<void> {
  const { client, cloud, deployed, signal } = site;
  const { node, pool } = host.machine;
  const report = (message: string): void => site.report(`node ${node}: ${message}`);
  const patience = { seconds: deployed.rolloutOf(pool).timeoutSeconds, report, signal };
  const traits = new EvacuationTraits(site, host);
  const [object = {}, isOpen] = await Promise.all([client.node(node), traits.isOpen()]);

  if (isOpen || isFenced(object)) {
    const claim = {
      client,
      scope: evacuationScope(host),
      command: site.typed("resume", node),
      progress: report,
      signal,
    };
    await withLease({ ...claim, waits: true }, async (lease) => {
      await until(patience, () => noneLeaving(site, host));
      await lease.confirm();
      await traits.withdraw();
      await removeOwnTaint(client, node);
    });
  }
  if (!isForcedDown(object)) return;

  // nova refuses this until the host's nova-compute has started, and has removed the evacuated guests.
  const service = await serviceOf(cloud.nova, host.name);
  await until(patience, () =>
    cloud.nova.forceDown(service, false).then(
      () => ({}),
      (error: unknown) => {
        if (!isRefusal(error, 400)) throw error;
        return `its nova-compute has not yet removed the evacuated guests; if that lasts, \`${site.typed("doctor")}\` says why, or else restart its pod`;
      },
    ),
  );
  await client.patchNode(node, { annotations: { [annotations.forcedDown]: null } });
}

/** nova's start would close the record of an evacuation that is still under way. */
async function noneLeaving({ cloud: { nova } }: Site, host: Host): Promise<object | string> {
  for (const migration of await nova.migrationsOf(host.name)) {
    const server = isEvacuating(host, migration) ? await nova.server(migration.server) : undefined;
    if (server?.task) return `server ${server.name} is still being evacuated`;
  }
  return {};
}
