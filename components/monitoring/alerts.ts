import { anyOf, Queries } from "./queries";
import type { MonitoringSettings } from "./schema";

interface Alert {
  name: string;
  severity: "critical" | "warning";
  summary: string;
  expr: string;
  for: string;
}

/** As a PrometheusRule holds them. */
export function alertingRules(settings: MonitoringSettings): object[] {
  return alerts(settings).map(({ name, severity, summary, ...condition }) => ({
    alert: name,
    ...condition,
    labels: { severity },
    annotations: { summary, runbook: `docs/monitoring.md#${name.toLowerCase()}` },
  }));
}

/** Those that the stack has metrics for. */
function alerts({ namespace, monitoring, vips, rollout }: MonitoringSettings): Alert[] {
  const queries = new Queries(namespace);
  return [
    ...(monitoring.exporter.enabled ? hypervisorAlerts(queries) : []),
    {
      name: "ComputeNovaUnready",
      severity: "critical",
      summary: "nova-compute on {{ $labels.node }} is not ready.",
      expr: `${queries.novaReady} == 0`,
      for: "10m",
    },
    ...(vips ? vipAlerts(queries) : []),
    ...(rollout ? [rolloutAlert(queries, rollout)] : []),
    {
      name: "ComputeExporterDown",
      severity: "warning",
      summary: "The container {{ $labels.container }} on {{ $labels.node }} gives no metrics.",
      expr: `max by (namespace, node, container) (${queries.scraped("up")}) == 0`,
      for: "10m",
    },
  ];
}

function hypervisorAlerts(queries: Queries): Alert[] {
  return [
    {
      name: "ComputeLibvirtDown",
      severity: "critical",
      summary: "libvirtd on {{ $labels.node }} does not answer.",
      expr: `max by (namespace, node) (${queries.scraped("libvirt_up")}) == 0`,
      for: "5m",
    },
    // A share, since a lifetime may be a minute or a year. The agent renews at a third.
    {
      name: "ComputeCertificateExpiring",
      severity: "warning",
      summary: "The {{ $labels.purpose }} certificate of {{ $labels.node }} is overdue for renewal.",
      expr: `${queries.certificateLifeLeft} < 0.25`,
      for: "2m",
    },
  ];
}

function vipAlerts(queries: Queries): Alert[] {
  return [
    // If no node reports at all, there is no address to name.
    {
      name: "ComputeVipAbsent",
      severity: "critical",
      summary: 'No node is seen to hold {{ or $labels.address "any virtual address" }}.',
      expr: `${queries.vipHolders} == 0 or absent(${queries.scraped("openstack_compute_vip_held")})`,
      for: "2m",
    },
    // Longer than two scrapes, which may see one address on both sides of a failover.
    {
      name: "ComputeVipDoubled",
      severity: "critical",
      summary: "{{ $value }} nodes hold {{ $labels.address }}.",
      expr: `${queries.vipHolders} > 1`,
      for: "30s",
    },
  ];
}

/** Over all DaemonSets together: they share one budget, so one may stand still for hours while another moves. */
function rolloutAlert(queries: Queries, rollout: NonNullable<MonitoringSettings["rollout"]>): Alert {
  const rolled = anyOf(rollout.daemonSets);
  const outdated = `sum by (namespace) (${queries.outdatedPods(rolled)})`;
  const progress = `sum by (namespace) (changes(${queries.updatedPods(rolled)}[5m]))`;
  return {
    name: "ComputeRolloutStalled",
    severity: "warning",
    summary: "{{ $value }} pods are outdated, and none is being replaced.",
    expr: `${outdated} > 0 unless ${progress} > 0`,
    for: `${rollout.patienceSeconds}s`,
  };
}
