import type { CephClients } from "../../lib/settings/ceph-client";
import { hostPart } from "../../lib/settings/fields";
import { defaultPool } from "../../lib/settings/pools";
import type { Signers } from "../../lib/settings/signers";
import type { Site } from "../../lib/settings/site";
import { sortedEntries } from "../../lib/settings/text";
import { daemonName } from "../../lib/workload/daemon-set";
import { type Manifest, metadata, names } from "../../lib/workload/manifest";
import type { KeepalivedSettings } from "../keepalived/schema";
import type { LibvirtSettings } from "../libvirt/schema";
import type { MonitoringSettings } from "../monitoring/schema";
import type { ControlPlane } from "../nova-compute/control-plane";
import { usesHostDevices } from "../nova-compute/features";
import type { NovaComputeSettings } from "../nova-compute/schema";
import type { Settings } from "./schema";

// Each component's share of a stack's settings. `pulumi up` and `computectl render` both go through here.

type Daemons = Pick<Settings, "libvirt" | "nova">;

function siteOf({ namespace, release, images, nodes, network, security }: Settings): Site {
  return { namespace, release, images, nodes, network, security };
}

/** The fleet's and each pool's share, as `pick` takes it from their sections. */
function withPools<Share>(
  settings: Settings,
  pick: (daemons: Daemons) => Share,
): Share & { pools: Record<string, Share> } {
  const pools = Object.entries(settings.pools).map(
    ([name, pool]) => [name, { images: pool.images, tolerations: pool.tolerations, ...pick(pool) }] as const,
  );
  return { ...pick(settings), pools: Object.fromEntries(pools) };
}

export function forLibvirt(settings: Settings, issuers: Signers, ceph: CephClients): LibvirtSettings {
  const pick = ({ libvirt, nova }: Daemons): Pick<Daemons, "libvirt"> => ({
    libvirt: { ...libvirt, hostDevices: libvirt.hostDevices || usesHostDevices(nova) },
  });
  return { ...siteOf(settings), ...withPools(settings, pick), issuers, ceph };
}

export function forNovaCompute(settings: Settings, controlPlane: ControlPlane, ceph: CephClients): NovaComputeSettings {
  return {
    ...siteOf(settings),
    ...withPools(settings, ({ nova }) => ({ nova })),
    controlPlane,
    ssh: settings.ssh,
    ceph,
  };
}

/** One exporter DaemonSet serves all pools, so it tolerates what any of them does. */
export function forMonitoring(settings: Settings): MonitoringSettings {
  const { namespace, images, nodes, pools, monitoring, controlPlane, keepalived } = settings;
  const all = [...nodes.tolerations, ...Object.values(pools).flatMap((pool) => pool.tolerations ?? [])];
  const distinct = new Map(all.map((toleration) => [JSON.stringify(toleration), toleration]));
  const tolerations = [...distinct].sort().map(([, toleration]) => toleration);
  const exporter = { ...monitoring.exporter, enabled: monitoring.exporter.enabled && controlPlane !== undefined };
  return {
    namespace,
    images,
    nodes: { ...nodes, tolerations },
    monitoring: { ...monitoring, exporter },
    vips: keepalived && vipsOf(keepalived),
    rollout: rolledByUp(settings),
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

/** The pods of any other DaemonSet are outdated on purpose, and those of a rendered stack are all rolled by hand. */
function rolledByUp({ cluster, rollout, pools }: Settings): MonitoringSettings["rollout"] {
  const ofPool = (pool: string): string[] => [daemonName("libvirt", pool), daemonName("nova-compute", pool)];
  const unpooled = [names.keepalived, names["libvirt-exporter"], names["vip-exporter"]];
  const rolled = [
    { ...rollout, daemonSets: [...ofPool(defaultPool), ...unpooled] },
    ...sortedEntries(pools).map(([name, pool]) => ({ ...pool.rollout, daemonSets: ofPool(name) })),
  ].filter(({ manual }) => !manual);
  if (rolled.length === 0 || !("context" in cluster)) return undefined;
  return {
    daemonSets: rolled.flatMap(({ daemonSets }) => daemonSets),
    // Between two restarts, one pod may take its time to become ready, and the next may wait for a migration.
    patienceSeconds: 2 * Math.max(...rolled.map(({ timeoutSeconds }) => timeoutSeconds)),
  };
}

export function forKeepalived(
  { namespace, images, network }: Settings,
  keepalived: KeepalivedSettings["keepalived"],
): KeepalivedSettings {
  return { namespace, images, network, keepalived };
}

export function namespaceManifest(name: string): Manifest {
  const own = metadata(name);
  const labels = { ...own.labels, "pod-security.kubernetes.io/enforce": "privileged" };
  return { apiVersion: "v1", kind: "Namespace", metadata: { ...own, labels } };
}
