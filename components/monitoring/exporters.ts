import { imageFor, type Images } from "../../lib/settings/images";
import { outsidePools, type Placement } from "../../lib/settings/pools";
import { sortedEntries } from "../../lib/settings/text";
import { accessFor } from "../../lib/workload/access";
import { confined, type Container, nobody, onHostNetwork, script } from "../../lib/workload/containers";
import { daemonSet } from "../../lib/workload/daemon-set";
import type { Manifest } from "../../lib/workload/manifest";
import { hostDirectory } from "../../lib/workload/mounts";
import { scriptsOf, snapshot } from "../../lib/workload/snapshot";
import { exporterImage, libvirtExporterDaemon, metricsImage, vipExporterDaemon } from "./daemon";
import { certificatesPort, type MonitoringSettings } from "./schema";

// The directory, because each libvirtd makes its socket anew. This user can open only the read-only one.
const libvirtDirectory = hostDirectory("/run/libvirt", { readOnly: true });

/** On each hypervisor: libvirt's metrics and, for the alerts, those of the certificates and the node's holds. */
export function libvirtExporters(settings: MonitoringSettings): Manifest[] {
  const { namespace, nodes, pools = [] } = settings;
  const shared = {
    needs: accessFor(libvirtExporterDaemon, namespace, []),
    scripts: scriptsOf(libvirtExporterDaemon, namespace, __dirname, []),
  };
  const apart = pools.map(({ pool }) => pool.name);
  return [
    libvirtExporter(settings, shared, { placement: outsidePools(nodes, apart) }),
    ...pools.map(({ pool, images }) => libvirtExporter({ ...settings, images }, shared, pool)),
  ];
}

/** What an exporter's pod takes from `images`. A pool that differs in it cannot share the fleet's DaemonSet. */
export function exporterImages(images: Images, { prometheus }: MonitoringSettings["monitoring"]): unknown[] {
  const used = [exporterImage, ...(prometheus.enabled ? [metricsImage] : [])];
  return [...used.map((image) => imageFor(image, images)), images.pullPolicy, images.pullSecrets];
}

function libvirtExporter(
  settings: MonitoringSettings,
  { needs, scripts }: { needs: Manifest[]; scripts: Manifest },
  { name: pool, placement }: { name?: string; placement: Placement },
): Manifest {
  const { namespace, images, monitoring } = settings;
  const exporter = {
    name: "exporter",
    image: imageFor(exporterImage, images),
    args: ["--libvirt.uri", "/run/libvirt/libvirt-sock-ro", "--web.listen-address", `:${monitoring.exporter.port}`],
    ports: [{ name: "metrics", containerPort: monitoring.exporter.port }],
    resources: monitoring.exporter.resources,
    securityContext: confined(nobody, nobody),
    // Not /metrics, which takes as long as the busiest guest.
    readinessProbe: { tcpSocket: { port: "metrics" } },
    mounts: [libvirtDirectory],
  };
  const helpers = monitoring.prometheus.enabled ? [hypervisorMetrics(settings, scripts)] : [];
  return daemonSet({
    daemon: libvirtExporterDaemon,
    namespace,
    pool,
    images,
    settings: monitoring.exporter,
    path: ["monitoring", "exporter"],
    needs,
    pod: { ...placement, containers: [exporter, ...helpers] },
  });
}

/** Not in the certificate agent, which has keys, a token and the node's network, and so must not listen. */
function hypervisorMetrics(settings: MonitoringSettings, scripts: Manifest): Container {
  const command = script("hypervisor.sh", libvirtDirectory.mountPath);
  const container = server(settings, scripts, "cert-metrics", certificatesPort, command);
  return { ...container, mounts: [...container.mounts, libvirtDirectory] };
}

/** Not in keepalived's pod: it must outlive keepalived to see what that leaves behind, and its restart moves nothing. */
export function vipExporter(settings: MonitoringSettings, vips: NonNullable<MonitoringSettings["vips"]>): Manifest {
  const { namespace, images, monitoring } = settings;
  const watched = sortedEntries(vips.instances).flatMap(([name, instance]) =>
    instance.addresses.map((address) => [name, instance.interface, address].join()),
  );
  const command = script("vips.sh", ...watched);
  const scripts = scriptsOf(vipExporterDaemon, namespace, __dirname, []);
  return daemonSet({
    daemon: vipExporterDaemon,
    namespace,
    images,
    settings: { ...monitoring.exporter, extraMounts: {}, env: {}, podLabels: {}, podAnnotations: {} },
    path: ["monitoring", "prometheus"],
    needs: accessFor(vipExporterDaemon, namespace, []),
    pod: {
      nodeSelector: vips.nodeSelector,
      tolerations: vips.tolerations,
      ...onHostNetwork,
      containers: [server(settings, scripts, "vip-metrics", monitoring.prometheus.vipPort, command)],
    },
  });
}

/** Serves what a command prints, on a port that is named as the container is. It has no config, and so no snapshot. */
function server(
  { images }: MonitoringSettings,
  scripts: Manifest,
  name: string,
  port: number,
  command: string[],
): Container {
  const volume = { name: "scripts", projected: { sources: [{ configMap: { name: scripts.metadata.name } }] } };
  return {
    name,
    image: imageFor(metricsImage, images),
    command: script("serve.pl", String(port), ...command),
    env: [{ name: "POD_IP", valueFrom: { fieldRef: { fieldPath: "status.podIP" } } }],
    ports: [{ name, containerPort: port }],
    resources: { requests: { cpu: "5m", memory: "8Mi" } },
    securityContext: confined(nobody, nobody),
    mounts: [{ ...snapshot, volume, objects: [scripts] }],
  };
}
