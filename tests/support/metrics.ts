// The metrics that alerts and panels may use. Add one only after you have seen it in its emitter's source or output.

const ofPod = ["job", "namespace", "pod", "container"];
/** What Prometheus adds to all that it scrapes through the PodMonitor. */
const ofTarget = [...ofPod, "node"];

/** Each metric's labels, as far as they are used. */
export const emitted = {
  // The unit tier runs the scripts.
  scripts: {
    openstack_compute_certificate_start_timestamp_seconds: [...ofTarget, "purpose"],
    openstack_compute_certificate_expiry_timestamp_seconds: [...ofTarget, "purpose"],
    openstack_compute_host_held: [...ofTarget, "reason"],
    openstack_compute_vip_held: [...ofTarget, "vrrp_instance", "address"],
  },
  // From pkg/exporter of inovex/prometheus-libvirt-exporter 2.4.0. The lab finds the same in Debian's exporter.
  exporter: {
    libvirt_up: ofTarget,
    libvirt_domain_info_cpu_time_seconds_total: [...ofTarget, "domain"],
    libvirt_domain_info_maximum_memory_bytes: [...ofTarget, "domain"],
    libvirt_domain_info_virtual_cpus: [...ofTarget, "domain"],
  },
  // From the same source. No test runs it, and Debian's exporter lacks most of these.
  guests: {
    libvirt_domain_openstack_info: [...ofTarget, "domain", "instance_id"],
    libvirt_domain_vcpu_delay_seconds_total: [...ofTarget, "domain", "vcpu"],
    libvirt_domain_block_stats_read_requests_total: [...ofTarget, "domain", "target_device"],
    libvirt_domain_block_stats_read_time_seconds_total: [...ofTarget, "domain", "target_device"],
    libvirt_domain_block_stats_write_requests_total: [...ofTarget, "domain", "target_device"],
    libvirt_domain_block_stats_write_time_seconds_total: [...ofTarget, "domain", "target_device"],
    libvirt_domain_interface_stats_receive_drops_total: [...ofTarget, "domain", "target_device"],
    libvirt_domain_interface_stats_transmit_drops_total: [...ofTarget, "domain", "target_device"],
    libvirt_domain_job_info_memory_remaining_bytes: [...ofTarget, "domain"],
  },
  // Through a PodMonitor of its own, which adds no node.
  watch: {
    computectl_watch_leader: ofPod,
    computectl_watch_cut_off: ofPod,
    computectl_watch_blocked: [...ofPod, "node", "reason"],
    computectl_watch_bmc_fault: [...ofPod, "node"],
  },
  recorded: { "openstack_compute:guest_last_seen": ["namespace", "node", "domain", "instance_id"] },
  prometheus: { up: ofTarget },
  // From docs/metrics of kube-state-metrics, where all are stable. No test runs it.
  kubeStateMetrics: {
    kube_pod_info: ["namespace", "pod", "node", "created_by_kind", "created_by_name"],
    kube_pod_created: ["namespace", "pod"],
    kube_node_status_condition: ["node", "condition", "status"],
    kube_node_spec_taint: ["node", "key", "value"],
    kube_pod_status_ready: ["namespace", "pod", "condition"],
    kube_daemonset_status_desired_number_scheduled: ["namespace", "daemonset"],
    kube_daemonset_status_updated_number_scheduled: ["namespace", "daemonset"],
  },
};

export const labelsOf: Record<string, string[] | undefined> = Object.fromEntries(
  Object.values(emitted).flatMap((metrics) => Object.entries(metrics)),
);

const grouping = /\b(?:by|without|on|ignoring|group_left|group_right) *\(([^)]*)\)/g;

/** The metrics that a query names, and the labels that it matches or groups by. */
export function namesIn(query: string): { metrics: string[]; labels: string[] } {
  const code = query.replace(/"(\\.|[^"\\])*"/g, "").replace(/\[\w+\]|offset \w+/g, "");
  const words = (text: string): string[] => text.match(/[A-Za-z_][\w:]*/g) ?? [];
  const lists = [...code.matchAll(grouping), ...code.matchAll(/\{([^}]*)\}/g)];
  const rest = code
    .replace(grouping, "")
    .replace(/\{[^}]*\}/g, " ")
    .replace(/\b(and|or|unless|bool)\b|\w+ *\(/g, " ");
  return { metrics: [...new Set(words(rest))], labels: [...new Set(lists.flatMap(([, list = ""]) => words(list)))] };
}

/** Stand-ins for the Prometheus operator's two definitions. They accept any spec. */
export const operatorDefinitions = ["PodMonitor", "PrometheusRule"].map((kind) => {
  const [group, plural] = ["monitoring.coreos.com", `${kind.toLowerCase()}s`];
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind, plural },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  };
});
