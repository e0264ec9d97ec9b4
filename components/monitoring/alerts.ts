import type { Alert } from "./alert";
import { anyOf, guestLastSeen, Queries } from "./queries";
import { silentHostAlert, watchAlerts } from "./recovery-alerts";
import type { MonitoringSettings } from "./schema";

/** They come before the alerts, which then see each result in the same evaluation. */
export function recordingRules({ namespace, monitoring }: MonitoringSettings): object[] {
  return monitoring.exporter.enabled ? [{ record: guestLastSeen, expr: new Queries(namespace).guestsLastSeen }] : [];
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
function alerts({ namespace, monitoring, vips, rollout, recovery }: MonitoringSettings): Alert[] {
  const queries = new Queries(namespace);
  return [
    ...(monitoring.exporter.enabled ? [silentHostAlert(queries, recovery)] : []),
    ...(monitoring.exporter.enabled ? hypervisorAlerts(queries, rollout?.patienceSeconds) : []),
    {
      name: "ComputeNovaUnready",
      severity: "critical",
      summary: "nova-compute on {{ $labels.node }} is not ready.",
      expr: `${queries.novaReady} == 0`,
      for: "10m",
    },
    ...(recovery?.watch ? watchAlerts(queries, recovery) : []),
    ...(vips ? vipAlerts(queries) : []),
    ...(rollout ? rolloutAlerts(queries, rollout) : []),
    {
      name: "ComputeExporterDown",
      severity: "warning",
      summary: "The container {{ $labels.container }} on {{ $labels.node }} gives no metrics.",
      expr: `max by (namespace, node, container) (${queries.scraped("up")}) == 0`,
      for: "10m",
    },
  ];
}

function hypervisorAlerts(queries: Queries, patienceSeconds = 0): Alert[] {
  const libvirtDown = `max by (namespace, node) (${queries.scraped("libvirt_up")}) == 0`;
  const held = queries.scraped("openstack_compute_host_held", ["reason", "!=", "cordon"]);
  const networkDown = queries.scraped("openstack_compute_host_held", ["reason", "=~", "network-agent|switch"]);
  return [
    {
      name: "ComputeLibvirtDown",
      severity: "critical",
      summary: "libvirtd on {{ $labels.node }} does not answer.",
      expr: libvirtDown,
      for: "5m",
    },
    {
      name: "ComputeNetworkDown",
      severity: "critical",
      summary:
        '{{ $labels.node }} takes no new servers: {{ if eq $labels.reason "switch" }}Open vSwitch does not answer; ' +
        "look at ovsdb-server and ovs-vswitchd{{ else }}its network agent is not ready; look at the agent's pod{{ end }} there.",
      expr: `max by (namespace, node, reason) (${networkDown})`,
      for: "2m",
    },
    // By node, so that one reason after another does not start the clock anew. What another alert names is left out.
    {
      name: "ComputeHostHeld",
      severity: "warning",
      summary:
        "{{ $labels.node }} has kept new servers off for longer than a restart takes; `computectl doctor` says why.",
      expr: `max by (namespace, node) (${held}) unless on (node) (${networkDown} or ${libvirtDown} or ${queries.novaReady} == 0)`,
      for: `${Math.max(3600, 2 * patienceSeconds)}s`,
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
function rolloutAlerts(queries: Queries, rollout: NonNullable<MonitoringSettings["rollout"]>): Alert[] {
  const rolled = anyOf(rollout.daemonSets);
  const outdated = `sum by (namespace) (${queries.outdatedPods(rolled)})`;
  const progress = `sum by (namespace) (changes(${queries.updatedPods(rolled)}[5m]))`;
  return [
    {
      name: "ComputeRolloutStalled",
      severity: "warning",
      summary: "{{ $value }} pods are outdated, and none is being replaced.",
      expr: `${outdated} > 0 unless ${progress} > 0`,
      for: `${rollout.patienceSeconds}s`,
    },
    {
      name: "ComputeNodeOutdated",
      severity: "warning",
      summary:
        "{{ $labels.node }} is left with an outdated pod; uncordon it if need be, and run `computectl resume` or `pulumi up`.",
      expr: `${queries.outdatedNodes(rolled)} unless on (namespace) ${progress} > 0`,
      for: `${rollout.patienceSeconds}s`,
    },
  ];
}
