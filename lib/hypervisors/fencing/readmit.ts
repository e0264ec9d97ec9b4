// Undoes, for a host that is back, what kept it out during its evacuation. It stays disabled in nova.
import { withLease } from "../../rollout/lease";
import { until } from "../../wait";
import { isEvacuating } from "../evacuability";
import { evacuationScope, fencedReason } from "../evacuate";
import { EvacuationTraits } from "../evacuation-traits";
import type { Host } from "../identity";
import { reasonsOf, serviceOf } from "../service";
import type { Site } from "../site";
import { isFenced, removeOwnTaint } from "./taint";

/** Says whether there was anything to undo. */
export async function readmit(site: Site, host: Host): Promise<boolean> {
  const { client, cloud, deployed, signal } = site;
  const { node, pool } = host.machine;
  const traits = new EvacuationTraits(site, host);
  const [object = {}, service, isOpen] = await Promise.all([
    client.node(node),
    serviceOf(cloud.nova, host.name),
    traits.isOpen(),
  ]);
  // Whoever else has forced it down takes that back.
  const wasForced = isFenced(object) || (service.forcedDown && reasonsOf(service).includes(fencedReason));
  if (!wasForced && !isOpen) return false;

  const report = (message: string): void => site.report(`node ${node}: ${message}`);
  const claim = { client, scope: evacuationScope(host), command: site.typed("resume", node), progress: report, signal };
  await withLease({ ...claim, waits: true }, async (lease) => {
    await until({ seconds: deployed.rolloutOf(pool).timeoutSeconds, report, signal }, () => noneLeaving(site, host));
    await lease.confirm();
    await traits.withdraw();
    if (wasForced) await cloud.nova.forceDown(service, false);
    // Last, since a later run goes by it.
    await removeOwnTaint(client, node);
  });
  return true;
}

/** nova's start would close the record of an evacuation that is still under way. */
async function noneLeaving({ cloud: { nova } }: Site, host: Host): Promise<object | string> {
  for (const migration of await nova.migrationsOf(host.name)) {
    const server = isEvacuating(host, migration) ? await nova.server(migration.server) : undefined;
    if (server?.task) return `server ${server.name} is still being evacuated`;
  }
  return {};
}
