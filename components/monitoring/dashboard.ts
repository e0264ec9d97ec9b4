import { createHash } from "node:crypto";
import { product } from "../../lib/labels";
import { Queries } from "./queries";

interface Panel {
  title: string;
  expr: string;
  legend: string;
  unit?: "bytes" | "percentunit";
}

function panels(queries: Queries): Panel[] {
  const byNode = (title: string, operator: string, series: string, unit?: Panel["unit"]): Panel => ({
    title,
    expr: `${operator} by (node) (${series})`,
    legend: "{{node}}",
    unit,
  });
  const cpuTime = queries.scraped("libvirt_domain_info_cpu_time_seconds_total");
  // The exporter lists stopped guests too. libvirt gives those no processor time.
  const ofRunning = (metric: string): string => `${queries.scraped(metric)} and on (node, domain) ${cpuTime} > 0`;
  const virtualCpus = ofRunning("libvirt_domain_info_virtual_cpus");
  const daemonSets = "compute-.+";
  return [
    byNode("libvirtd answers", "max", queries.scraped("libvirt_up")),
    { title: "nova-compute is ready", expr: queries.novaReady, legend: "{{node}}" },
    { title: "Holders of each virtual address", expr: queries.vipHolders, legend: "{{vrrp_instance}} {{address}}" },
    {
      title: "Where the virtual addresses are",
      expr: `${queries.scraped("openstack_compute_vip_held")} == 1`,
      legend: "{{address}} on {{node}}",
    },
    {
      title: "Life left in certificates, renewed at a third",
      expr: queries.certificateLifeLeft,
      legend: "{{node}} {{purpose}}",
      unit: "percentunit",
    },
    { title: "Outdated pods", expr: queries.outdatedPods(daemonSets), legend: "{{daemonset}}" },
    byNode("Running guests", "count", virtualCpus),
    byNode("Guests' memory", "sum", ofRunning("libvirt_domain_info_maximum_memory_bytes"), "bytes"),
    byNode("Guests' virtual CPUs", "sum", virtualCpus),
    byNode("Cores that guests use", "sum", `rate(${cpuTime}[5m])`),
  ];
}

/** Two columns of graphs, on whichever Prometheus the viewer picks. */
export function dashboard(namespace: string): object {
  const datasource = { type: "prometheus", uid: "${datasource}" };
  return {
    // Grafana takes 40 characters, and a namespace may have 63.
    uid: `${product}-${createHash("sha256").update(namespace).digest("hex").slice(0, 12)}`,
    title: `OpenStack compute (${namespace})`,
    schemaVersion: 39,
    time: { from: "now-6h", to: "now" },
    templating: { list: [{ name: "datasource", type: "datasource", query: "prometheus" }] },
    panels: panels(new Queries(namespace)).map(({ title, expr, legend, unit = "short" }, index) => ({
      id: index + 1,
      type: "timeseries",
      title,
      datasource,
      gridPos: { x: 12 * (index % 2), y: 8 * Math.floor(index / 2), w: 12, h: 8 },
      fieldConfig: { defaults: { unit, min: 0 }, overrides: [] },
      targets: [{ refId: "A", datasource, expr, legendFormat: legend }],
    })),
  };
}
