import { accessFor } from "../shared/access";
import { confined, nobody } from "../shared/containers";
import { daemonSet, type Pod } from "../shared/daemon";
import { imageFor } from "../shared/images";
import type { Manifest } from "../shared/manifest";
import { hostDirectory } from "../shared/mounts";
import type { MonitoringSettings } from "./schema";

const port = 9177;

export function monitoringManifests(settings: MonitoringSettings): Manifest[] {
  const { namespace, images, monitoring } = settings;
  if (!monitoring.exporter.enabled) return [];
  return [
    daemonSet({
      app: "libvirt-exporter",
      namespace,
      images,
      settings: monitoring.exporter,
      path: ["monitoring", "exporter"],
      needs: accessFor("libvirt-exporter", namespace, []),
      pod: exporterPod(settings),
    }),
  ];
}

function exporterPod({ images, nodes, monitoring }: MonitoringSettings): Pod {
  const exporter = {
    name: "exporter",
    image: imageFor("exporter", images),
    args: ["--libvirt.uri", "/run/libvirt/libvirt-sock-ro", "--web.listen-address", `:${port}`],
    ports: [{ name: "metrics", containerPort: port }],
    resources: monitoring.exporter.resources,
    securityContext: confined(nobody, nobody),
    // Not /metrics, which takes as long as the busiest guest.
    readinessProbe: { tcpSocket: { port: "metrics" } },
    // The directory, because each libvirtd makes its socket anew. This user can open only the read-only one.
    mounts: [hostDirectory("/run/libvirt", { readOnly: true })],
  };
  return { nodeSelector: nodes.selector, tolerations: nodes.tolerations, containers: [exporter] };
}
