import type { z } from "zod";
import { daemonFields, tolerations } from "../../lib/settings/daemon-settings";
import {
  address,
  entryName,
  integer,
  interfaceName,
  labelKey,
  labelValue,
  listOf,
  mapOf,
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

const exporter = section({
  enabled: toggle.default(true).describe("Serves libvirt's metrics from a pod on each hypervisor."),
  port: integer(1024, 65535)
    .refine((port) => port !== certificatesPort, "is where the same pod serves the certificates' metrics; use another")
    .default(9177)
    .describe("On the pod's own address."),
  ...daemonFields(["exporter"], { cpu: "10m", memory: "32Mi" }),
});

const prometheus = section({
  enabled: toggle
    .default(false)
    .describe("Adds a PodMonitor, alerts, a dashboard, and metrics of certificates and virtual addresses."),
  labels: mapOf(labelKey, labelValue)
    .default({})
    .describe("For the PodMonitor and the PrometheusRule, if your Prometheus selects them by label."),
  vipPort: nodePort.default(9178).describe("Where each of keepalived's nodes says which addresses it has."),
});

export const monitoring = section({
  exporter: exporter.prefault({}).describe("The Prometheus exporter."),
  prometheus: prometheus.prefault({}).describe("For a cluster with the Prometheus operator and kube-state-metrics."),
}).prefault({});

const vips = section({
  nodeSelector: nodeSelector.describe("The nodes that may hold them."),
  tolerations: tolerations.default([]).describe("For the pods that watch them."),
  instances: mapOf(
    entryName,
    section({
      interface: interfaceName.describe("Where the holder has them."),
      addresses: listOf(address).describe("Without a prefix length."),
    }),
  ).describe("By the name of their VRRP instance."),
});

/** The DaemonSets whose pods should not stay outdated, and how long their rollout may rightly stand still. */
export interface WatchedRollout {
  daemonSets: string[];
  patienceSeconds: number;
}

export const args = section({
  namespace: site.namespace,
  images: site.images,
  nodes: site.nodes,
  monitoring,
  vips: vips.optional().describe("The virtual addresses to watch."),
});

/** Only a ComputeStack has a rollout, and pools. */
export type MonitoringSettings = z.output<typeof args> & {
  rollout?: WatchedRollout;
  /** Those that need an exporter DaemonSet of their own. */
  pools?: { pool: Pool; images: Images }[];
};

export function parseMonitoring(input: unknown): MonitoringSettings {
  return parseOrThrow(args, input);
}
