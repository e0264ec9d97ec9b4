import { labels, product } from "../../lib/labels";
import { type Manifest, metadata } from "../../lib/workload/manifest";
import { alertingRules, recordingRules } from "./alerts";
import { libvirtExporterDaemon, vipExporterDaemon } from "./daemon";
import { dashboard } from "./dashboard";
import { libvirtExporters, vipExporter } from "./exporters";
import { job } from "./queries";
import type { MonitoringSettings } from "./schema";

export function monitoringManifests(settings: MonitoringSettings): Manifest[] {
  const { namespace, monitoring, vips } = settings;
  const exporters = monitoring.exporter.enabled ? [networkPolicy(settings), ...libvirtExporters(settings)] : [];
  if (!monitoring.prometheus.enabled) return exporters;
  const rules = [...recordingRules(settings), ...alertingRules(settings)];
  return [
    ...exporters,
    ...(vips ? [vipExporter(settings, vips)] : []),
    forOperator("PodMonitor", settings, podMonitor()),
    forOperator("PrometheusRule", settings, { groups: [{ name: product, rules }] }),
    dashboardConfigMap(namespace),
  ];
}

/** For every pool's exporter. The one of the virtual addresses is on its node's network, where no policy applies. */
function networkPolicy({ namespace, monitoring }: MonitoringSettings): Manifest {
  const from = monitoring.exporter.allowFrom.map(({ namespace: home, podLabels, cidr }) =>
    cidr
      ? { ipBlock: { cidr } }
      : {
          namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": home } },
          ...(podLabels && { podSelector: { matchLabels: podLabels } }),
        },
  );
  return {
    apiVersion: "networking.k8s.io/v1",
    kind: "NetworkPolicy",
    metadata: metadata(libvirtExporterDaemon.name, namespace),
    spec: {
      podSelector: { matchLabels: { [labels.partOf]: product, [labels.app]: libvirtExporterDaemon.app } },
      policyTypes: ["Ingress"],
      // A rule with an empty `from` would admit everyone.
      ...(from.length > 0 && { ingress: [{ from }] }),
    },
  };
}

function forOperator(kind: string, { namespace, monitoring }: MonitoringSettings, spec: object): Manifest {
  const own = metadata("compute", namespace);
  return {
    apiVersion: "monitoring.coreos.com/v1",
    kind,
    metadata: { ...own, labels: { ...monitoring.prometheus.labels, ...own.labels } },
    spec,
  };
}

function podMonitor(): object {
  const apps = [libvirtExporterDaemon.app, vipExporterDaemon.app];
  const relabelings = [
    { action: "replace", sourceLabels: ["__meta_kubernetes_pod_node_name"], targetLabel: "node" },
    { action: "replace", replacement: job, targetLabel: "job" },
  ];
  return {
    selector: {
      matchLabels: { [labels.partOf]: product },
      matchExpressions: [{ key: labels.app, operator: "In", values: apps }],
    },
    podMetricsEndpoints: [
      { port: "metrics", relabelings },
      { port: "cert-metrics", relabelings },
      // ComputeVipDoubled counts on this interval.
      { port: "vip-metrics", interval: "10s", relabelings },
    ],
  };
}

/** With the label that Grafana's sidecar looks for. It puts the files of all namespaces into one folder. */
function dashboardConfigMap(namespace: string): Manifest {
  const own = metadata("compute-dashboard", namespace);
  return {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { ...own, labels: { ...own.labels, grafana_dashboard: "1" } },
    data: { [`${product}-${namespace}.json`]: JSON.stringify(dashboard(namespace), undefined, 2) },
  };
}
