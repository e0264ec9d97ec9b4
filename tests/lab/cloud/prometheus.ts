// A real Prometheus on the control host. The lab has no operator, so this does its work on the deployed objects.
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { condaEnvironment } from "../../../tools/toolchain";
import { operatorDefinitions } from "../../support/metrics";
import { Daemon } from "../machine/daemon";
import { control } from "../machine/host";
import { images } from "../build/images";
import { apply, kubectl, list } from "./kubectl";
import { words } from "../machine/shell";

interface PodMonitor {
  metadata: { name: string; namespace: string };
  spec: {
    selector: { matchLabels: Record<string, string>; matchExpressions: { key: string; values: string[] }[] };
    podMetricsEndpoints: { port: string; interval?: string; relabelings: Relabeling[] }[];
  };
}

interface Relabeling {
  sourceLabels?: string[];
  targetLabel?: string;
}

interface Sample {
  metric: Record<string, string>;
  value: [time: number, value: string];
}

const address = "127.0.0.1:9090";

const daemon = new Daemon(
  control,
  "prometheus",
  words(`/opt/prometheus --config.file /etc/prometheus.json --web.listen-address ${address}
    --storage.tsdb.path /run/prometheus`),
  words(`curl --fail http://${address}/-/ready`),
);

/** The changes that turn monitoring on. */
export const monitored = { images: { metrics: images.keepalived }, monitoring: { prometheus: { enabled: true } } };

export async function defineOperatorKinds(): Promise<void> {
  await apply(...operatorDefinitions);
  await kubectl(["wait", "--for=condition=Established", "--all", "customresourcedefinitions"]);
}

function scrapeConfigs({ metadata, spec }: PodMonitor): object[] {
  const keep = (label: string, regex: string): object => ({ action: "keep", source_labels: [label], regex });
  const podLabel = (key: string): string => `__meta_kubernetes_pod_label_${key.replace(/\W/g, "_")}`;
  const copied = { namespace: "namespace", pod: "pod_name", container: "pod_container_name" };
  return spec.podMetricsEndpoints.map(({ port, interval, relabelings }) => ({
    job_name: `podMonitor/${metadata.namespace}/${metadata.name}/${port}`,
    scrape_interval: interval,
    kubernetes_sd_configs: [
      { role: "pod", kubeconfig_file: "/pki/admin.conf", namespaces: { names: [metadata.namespace] } },
    ],
    relabel_configs: [
      ...Object.entries(spec.selector.matchLabels).map(([key, value]) => keep(podLabel(key), value)),
      ...spec.selector.matchExpressions.map(({ key, values }) => keep(podLabel(key), values.join("|"))),
      keep("__meta_kubernetes_pod_container_port_name", port),
      ...Object.entries(copied).map(([to, from]) => ({
        source_labels: [`__meta_kubernetes_${from}`],
        target_label: to,
      })),
      ...relabelings.map(({ sourceLabels, targetLabel, ...rest }) => ({
        ...rest,
        source_labels: sourceLabels,
        target_label: targetLabel,
      })),
    ],
  }));
}

export const prometheus = {
  async start(): Promise<void> {
    // Debian's is newer and has promtool, but cannot discover Kubernetes' pods.
    const programs = await condaEnvironment("prometheus", ["prometheus=2.34"]);
    await cp(join(programs, "prometheus"), control.file("/opt/prometheus"));
    const [monitors, rules] = [await list<PodMonitor>("podmonitors"), await list<{ spec: object }>("prometheusrules")];
    const config = {
      global: { scrape_interval: "2s", evaluation_interval: "1s" },
      rule_files: ["/etc/rules.json"],
      scrape_configs: monitors.flatMap(scrapeConfigs),
    };
    await control.write("/etc/rules.json", JSON.stringify(rules[0]?.spec));
    await control.write("/etc/prometheus.json", JSON.stringify(config));
    await daemon.start();
  },

  async stop(): Promise<void> {
    await daemon.stop();
    await control.sh("rm -rf /run/prometheus");
  },

  async query(expression: string): Promise<Sample[]> {
    const curl = words(`curl --silent --fail-with-body http://${address}/api/v1/query --data-urlencode`);
    const answer = await control.run([...curl, `query=${expression}`]);
    return (JSON.parse(answer) as { data: { result: Sample[] } }).data.result;
  },
};
