// Alerts on dead hosts, and on `computectl watch`, which recovers them.
import type { Alert } from "./alert";
import { guestLastSeen, type Queries } from "./queries";
import type { Recovery } from "./schema";

const outOfService = "node.kubernetes.io/out-of-service";
const node = "{{ $labels.node }}";
const tainted = `kube_node_spec_taint{key="${outOfService}"}`;

/** With no `for`: Kubernetes has waited 50 s, and a scrape and an evaluation may take 30 s each. */
export function silentHostAlert(queries: Queries, { hasBmcs, watch }: Recovery = { hasBmcs: false }): Alert {
  const silent = 'kube_node_status_condition{condition="Ready", status="unknown"} == 1';
  const stranded = `count by (namespace, node) (${queries.recorded(guestLastSeen)}) and on (node) ${silent}`;
  const next = hasBmcs
    ? `Run \`computectl evacuate ${node} --fence\`.`
    : `Switch it off and make sure of that. Then run \`kubectl taint node ${node} ${outOfService}=nodeshutdown:NoExecute\` ` +
      `and \`computectl evacuate ${node} --wait\`.`;
  return {
    name: "ComputeHostSilent",
    severity: "critical",
    summary: `${node} is silent, and has {{ $value }} {{ if eq $value 1.0 }}guest{{ else }}guests{{ end }}. ${next}`,
    // Nobody is woken for an evacuation that watch has just begun.
    expr:
      watch?.dryRun === false
        ? `${stranded} unless on (node) (${tainted} unless on (node) ${tainted} offset 10m)`
        : stranded,
  };
}

export function watchAlerts(queries: Queries, { hasBmcs }: Recovery): Alert[] {
  const chores = "drain|resume|readmission";
  const blocked = (operator: "=~" | "!~"): string =>
    `max by (namespace, node, reason) (${queries.ofWatch("computectl_watch_blocked", ["reason", operator, chores])}) == 1`;
  const why = `\`kubectl describe node ${node}\` says why.`;
  return [
    {
      name: "ComputeWatchLeaderless",
      severity: "warning",
      summary: "No pod of compute-watch leads, so no host is drained or recovered.",
      expr: queries.inNamespace(`absent(${queries.ofWatch("computectl_watch_leader")} == 1)`),
      for: "5m",
    },
    {
      name: "ComputeWatchCutOff",
      severity: "warning",
      summary: "{{ $labels.pod }} is cut off, and acts on no host; read its log.",
      expr: `max by (namespace, pod) (${queries.ofWatch("computectl_watch_cut_off")}) == 1`,
      for: "5m",
    },
    {
      name: "ComputeRecoveryBlocked",
      severity: "critical",
      summary: `watch does not recover the guests of ${node} ({{ $labels.reason }}); ${why}`,
      expr: blocked("!~"),
      for: "2m",
    },
    {
      name: "ComputeMaintenanceBlocked",
      severity: "warning",
      summary: `The {{ $labels.reason }} of ${node} has failed; ${why}`,
      expr: blocked("=~"),
      for: "10m",
    },
    ...(hasBmcs ? bmcAlerts(queries) : []),
  ];
}

function bmcAlerts(queries: Queries): Alert[] {
  return [
    // Two more checks, and a BMC's own restart, fit into the wait.
    {
      name: "ComputeBmcFault",
      severity: "warning",
      summary: `${node} could not be fenced if it died; \`computectl doctor\` says what is wrong with its BMC.`,
      expr: `max by (namespace, node) (${queries.ofWatch("computectl_watch_bmc_fault")}) == 1`,
      for: "15m",
    },
    // By the taint, which names the node and outlasts the pod that set it.
    {
      name: "ComputeHostFenced",
      severity: "warning",
      summary: `${node} was fenced. Repair it, switch it on and run \`computectl resume ${node}\`.`,
      expr: queries.inNamespace(`max by (node) (kube_node_spec_taint{key="${outOfService}", value="computectl"})`),
    },
  ];
}
