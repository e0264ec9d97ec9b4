import type { z } from "zod";
import { daemonFields, tolerations } from "../../lib/settings/daemon-settings";
import {
  address,
  cidr,
  entryName,
  integer,
  interfaceName,
  labelKey,
  labelValue,
  listOf,
  mapOf,
  namespaceName,
  nodePort,
  nodeSelector,
  section,
  toggle,
} from "../../lib/settings/fields";
import type { Images } from "../../lib/settings/images";
import type { Pool } from "../../lib/settings/pools";
import { parseOrThrow } from "../../lib/settings/problems";
import { site } from "../../lib/settings/site";

export const certificatesPort = 9178;

const scraper = section({
  namespace: namespaceName.optional().describe("A namespace whose pods may scrape the exporter."),
  podLabels: mapOf(labelKey, labelValue).optional().describe("Admits only the pods of `namespace` with these labels."),
  cidr: cidr
    .optional()
    .describe("A network that may scrape the exporter, for a Prometheus on a node's network or outside the cluster."),
}).refine(
  ({ namespace, podLabels, cidr }) => (cidr ? !namespace && !podLabels : namespace),
  "needs either a namespace, with or without podLabels, or a cidr alone",
);

const exporter = section({
  enabled: toggle.default(true).describe("Serves libvirt's metrics from a pod on each hypervisor."),
  port: integer(1024, 65535)
    .refine((port) => port !== certificatesPort, "is where the same pod serves the certificates' metrics; use another")
    .default(9177)
    .describe("The port on which the exporter serves metrics, at the pod's IP address."),
  allowFrom: listOf(scraper)
    .default([{ namespace: "monitoring", podLabels: { "app.kubernetes.io/name": "prometheus" } }])
    .describe(
      "Who may reach the exporter, which names every guest and its owner. The default is the Prometheus of kube-prometheus and of Atmosphere.",
    ),
  ...daemonFields(["exporter"], { cpu: "10m", memory: "32Mi" }),
});

const prometheus = section({
  enabled: toggle
    .default(false)
    .describe("Adds a PodMonitor, alerts, a dashboard, and metrics of certificates and virtual addresses."),
  labels: mapOf(labelKey, labelValue)
    .default({})
    .describe("Labels for the PodMonitor and the PrometheusRule, if your Prometheus selects them by label."),
  vipPort: nodePort
    .default(9178)
    .describe("The port on each keepalived node that serves metrics of the virtual addresses that the node holds."),
});

export const monitoring = section({
  exporter: exporter.prefault({}).describe("The Prometheus exporter of libvirt's metrics."),
  prometheus: prometheus
    .prefault({})
    .describe("Scraping, alerts and a dashboard, for a cluster with the Prometheus operator and kube-state-metrics."),
}).prefault({});

const vips = section({
  nodeSelector: nodeSelector.describe("The labels of the nodes that may hold the virtual addresses."),
  tolerations: tolerations.default([]).describe("Tolerations for the pods that report the virtual addresses."),
  instances: mapOf(
    entryName,
    section({
      interface: interfaceName.describe("The network interface that carries the virtual addresses."),
      addresses: listOf(address).describe("The virtual addresses, without a prefix length."),
    }),
  ).describe("The virtual addresses, by the name of their VRRP instance."),
});

/** The DaemonSets whose pods should not stay outdated, and how long their rollout may rightly stand still. */
export interface WatchedRollout {
  daemonSets: string[];
  patienceSeconds: number;
}

/** What the stack has for a dead host. */
export interface Recovery {
  hasBmcs: boolean;
  watch?: { dryRun: boolean };
}

export const args = section({
  namespace: site.namespace,
  images: site.images,
  nodes: site.nodes,
  monitoring,
  vips: vips.optional().describe("The virtual addresses to watch."),
});

/** Only a ComputeStack has a rollout, pools, BMCs and watch. */
export type MonitoringSettings = z.output<typeof args> & {
  rollout?: WatchedRollout;
  recovery?: Recovery;
  /** Those that need an exporter DaemonSet of their own. */
  pools?: { pool: Pool; images: Images }[];
};

export function parseMonitoring(input: unknown): MonitoringSettings {
  return parseOrThrow(args, input);
}
