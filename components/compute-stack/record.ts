// The part of a plan that computectl reads back from the cluster.
import { dataOf, recordNames, type StackRecord } from "../../lib/hypervisors/deployed";
import { isLate } from "../../lib/settings/credentials";
import { sortedEntries } from "../../lib/settings/text";
import { type Manifest, metadata } from "../../lib/workload/manifest";
import { profileOf } from "../nova-compute/control-plane";
import type { Hypervisors, Resolved } from "./resolve";

/** Field by field, so that no credential gets in. Maps are sorted, as the engine hands them over. */
export function recordOf({ settings, hypervisors }: Resolved, daemonSets: string[]): StackRecord {
  const { selector, poolLabel, zoneLabel, drainGuard } = settings.nodes;
  const instances = sortedEntries(settings.keepalived?.instances ?? {}).map(
    ([name, { routerId, addresses }]) => [name, { routerId, addresses }] as const,
  );
  const pools = hypervisors?.map((one) => {
    const { type, ceph, pool } = one.nova.disks;
    const disks = type === "ceph" ? { type, ceph, pool } : { type };
    const { rollout } = settings.pools[one.pool.name] ?? settings;
    return [one.pool.name, { rollout, disks, cell: cellOf(one) }] as const;
  });
  const replacedCeph = sortedEntries(settings.ceph).flatMap(([entry, { replacedBy }]) => (replacedBy ? entry : []));
  return {
    daemonSets,
    nodes: { selector: Object.fromEntries(sortedEntries(selector)), poolLabel, zoneLabel, drainGuard },
    rollout: settings.rollout,
    pools: Object.fromEntries(pools ?? []),
    ...(replacedCeph.length > 0 && { replacedCeph }),
    ...(settings.bmc && { bmc: settings.bmc }),
    ...(settings.watch.enabled && !settings.watch.dryRun && { watch: true }),
    instances: Object.fromEntries(instances),
  };
}

/** A URL is a credential, so each pool that is given one counts as a cell of its own. */
function cellOf({ controlPlane, pool }: Hypervisors): string {
  const { transportUrl } = profileOf(controlPlane);
  return transportUrl && !isLate(transportUrl) ? `${transportUrl.secret}/${transportUrl.key}` : pool.name;
}

export function recordManifest({ settings, hypervisors }: Resolved, record: StackRecord): Manifest {
  const name = recordNames[hypervisors ? "hypervisors" : "addresses"];
  return { apiVersion: "v1", kind: "ConfigMap", metadata: metadata(name, settings.namespace), data: dataOf(record) };
}
