// From a stack's settings to those of its parts: what one part needs of another is handed over here.
import { isDeepStrictEqual } from "node:util";
import { type Daemon, daemonSetName } from "../../lib/daemon";
import type { CephClients } from "../../lib/settings/ceph-client";
import { withFleetRequests } from "../../lib/settings/daemon-settings";
import { hostPart } from "../../lib/settings/fields";
import type { Late } from "../../lib/settings/late";
import { defaultPool, mapPools, type Pools, type PoolSettings, resolvePools } from "../../lib/settings/pools";
import type { Signers } from "../../lib/settings/signers";
import { sortedEntries } from "../../lib/settings/text";
import { type Manifest, metadata } from "../../lib/workload/manifest";
import { clientsOf } from "../ceph-secrets/manifests";
import { signersOf } from "../issuers/schema";
import type { KeepalivedSettings } from "../keepalived/schema";
import { libvirtExporterDaemon } from "../monitoring/daemon";
import { exporterImages } from "../monitoring/exporters";
import type { MonitoringSettings, WatchedRollout } from "../monitoring/schema";
import type { ControlPlane } from "../nova-compute/control-plane";
import { refuseDatabaseSecrets } from "../nova-compute/database-secrets";
import { addedBy } from "../nova-compute/features";
import type { WatchSettings } from "../watch/schema";
import type { Settings } from "./schema";

/** The complete settings of one pool of hypervisors, with the issuers and Ceph entries as pods need them. */
export interface Hypervisors extends Omit<PoolSettings<Settings>, "issuers" | "ceph"> {
  controlPlane: ControlPlane;
  issuers: Signers;
  ceph: CephClients;
}

export interface Resolved {
  settings: Settings;
  /** Unless the stack has only virtual addresses. */
  hypervisors?: Pools<Hypervisors>;
}

export function resolve(settings: Settings, generatedUuid: (entry: string) => Late): Resolved {
  const { controlPlane } = settings;
  if (!controlPlane) return { settings };
  refuseDatabaseSecrets(settings);
  const [issuers, ceph] = [signersOf(settings.issuers), clientsOf(settings, generatedUuid)];
  const hypervisors = mapPools(resolvePools(settings), ({ libvirt, nova, ...pool }) => ({
    ...pool,
    controlPlane: pool.controlPlane ?? controlPlane,
    issuers,
    ceph,
    libvirt: {
      ...withFleetRequests(settings.libvirt, libvirt),
      hostDevices: libvirt.hostDevices || addedBy(nova).hostDevices,
    },
    nova: withFleetRequests(settings.nova, nova),
  }));
  return { settings, hypervisors };
}

/** One exporter DaemonSet serves all pools that have the fleet's images for it, and tolerates what any pool does. */
export function forMonitoring({ settings, hypervisors }: Resolved, daemons: Daemon[]): MonitoringSettings {
  const { namespace, images, nodes, monitoring, keepalived, bmc, watch } = settings;
  const all = hypervisors?.flatMap((pool) => pool.nodes.tolerations) ?? [];
  const distinct = new Map(all.map((toleration) => [JSON.stringify(toleration), toleration]));
  const tolerations = [...distinct].sort().map(([, toleration]) => toleration);
  const exporter = { ...monitoring.exporter, enabled: monitoring.exporter.enabled && hypervisors !== undefined };
  const isApart = (pool: Hypervisors): boolean =>
    !isDeepStrictEqual(exporterImages(pool.images, monitoring), exporterImages(images, monitoring));
  const pools = exporter.enabled ? (hypervisors?.filter(isApart) ?? []) : [];
  return {
    namespace,
    images,
    pools,
    nodes: { ...nodes, tolerations },
    monitoring: { ...monitoring, exporter },
    recovery: { hasBmcs: bmc !== undefined, watch: watch.enabled ? { dryRun: watch.dryRun } : undefined },
    vips: keepalived && vipsOf(keepalived),
    rollout: rolledByUp(settings, daemons, new Set(pools.map(({ pool }) => pool.name))),
  };
}

function vipsOf({
  nodeSelector,
  tolerations,
  instances,
}: KeepalivedSettings["keepalived"]): MonitoringSettings["vips"] {
  const watched = Object.entries(instances).map(
    ([name, instance]) =>
      [name, { interface: instance.interface, addresses: instance.addresses.map(hostPart) }] as const,
  );
  return { nodeSelector, tolerations, instances: Object.fromEntries(watched) };
}

/** The pods of any other DaemonSet are outdated on purpose, and a rendered stack has no rollout of ours. */
function rolledByUp(
  { cluster, rollout, pools }: Settings,
  daemons: Daemon[],
  withExporter: Set<string>,
): WatchedRollout | undefined {
  const ofPool = (pool: string): string[] =>
    daemons
      .filter((daemon) => daemon.pooled ?? (daemon === libvirtExporterDaemon && withExporter.has(pool)))
      .map((daemon) => daemonSetName(daemon, pool));
  const unpooled = daemons.filter(({ pooled }) => !pooled).map(({ name }) => name);
  const rolled = [
    { ...rollout, daemonSets: [...ofPool(defaultPool), ...unpooled] },
    ...sortedEntries(pools).map(([name, pool]) => ({ ...pool.rollout, daemonSets: ofPool(name) })),
  ].filter(({ manual }) => !manual);
  if (rolled.length === 0 || !("context" in cluster)) return undefined;
  return {
    daemonSets: rolled.flatMap(({ daemonSets }) => daemonSets),
    // Between two restarts, one node may take its time to be ready and settle, and the next may wait for a migration.
    patienceSeconds:
      2 * Math.max(...rolled.flatMap(({ timeoutSeconds, settleSeconds }) => [timeoutSeconds, settleSeconds])),
  };
}

/** Nothing, unless it is turned on. */
export function forWatch({ settings }: Resolved): WatchSettings | undefined {
  const { namespace, images, nodes, controlPlane, bmc, monitoring } = settings;
  const { enabled, credentials } = settings.watch;
  if (!enabled || !credentials) return undefined;
  const watch = { ...settings.watch, credentials };
  return {
    namespace,
    images,
    nodes,
    watch,
    ca: controlPlane?.ca,
    bmcSecret: bmc?.secret,
    prometheus: monitoring.prometheus,
  };
}

export function namespaceManifest(name: string): Manifest {
  const own = metadata(name);
  const labels = { ...own.labels, "pod-security.kubernetes.io/enforce": "privileged" };
  return { apiVersion: "v1", kind: "Namespace", metadata: { ...own, labels } };
}
