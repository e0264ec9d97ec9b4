import type { Settings } from "./config";
import type { KeepalivedSettings } from "./keepalived/schema";
import type { LibvirtSettings } from "./libvirt/schema";
import type { MonitoringSettings } from "./monitoring/schema";
import type { ControlPlane } from "./nova-compute/control-plane";
import { usesHostDevices } from "./nova-compute/features";
import type { NovaComputeSettings } from "./nova-compute/schema";
import type { CephClients } from "./shared/ceph-client";
import { type Manifest, metadata } from "./shared/manifest";
import type { Signers } from "./shared/signers";
import type { Site } from "./shared/site";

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
export function forMonitoring({ namespace, images, nodes, pools, monitoring }: Settings): MonitoringSettings {
  const all = [...nodes.tolerations, ...Object.values(pools).flatMap((pool) => pool.tolerations ?? [])];
  const distinct = new Map(all.map((toleration) => [JSON.stringify(toleration), toleration]));
  const tolerations = [...distinct].sort().map(([, toleration]) => toleration);
  return { namespace, images, nodes: { ...nodes, tolerations }, monitoring };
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
