import { labels, product } from "../../lib/labels";
import { checksum } from "../../lib/workload/checksum";
import { confined, type Container, nobody } from "../../lib/workload/containers";
import { podSpec } from "../../lib/workload/daemon-set";
import { type Manifest, metadata } from "../../lib/workload/manifest";
import { apiToken, configFiles, type Mount } from "../../lib/workload/mounts";
import { offHypervisors } from "../../lib/workload/off-hypervisors";
import { watchAccess, watchName } from "./access";
import type { WatchSettings } from "./schema";

/** Not `part-of`, by which the rollout and the doctor know the nodes' pods. */
const matchLabels = { [labels.app]: "watch" };

const port = { name: "metrics", containerPort: 9179 };
const context = "in-cluster";

/** `record` is the ConfigMap from which it learns the stack. */
export function watchManifests(settings: WatchSettings, record: Manifest): Manifest[] {
  return [deployment(settings, record), ...(settings.prometheus.enabled ? [podMonitor(settings)] : [])];
}

/** It has no disruption budget and no emptyDir, since either can stop a `kubectl drain`. */
function deployment(settings: WatchSettings, record: Manifest): Manifest {
  const { namespace, images, nodes, ca } = settings;
  const { nodeSelector, tolerations, priorityClassName } = settings.watch;
  const config = configFiles({ name: watchName, namespace }, { kubeconfig: kubeconfig(), ...(ca && { "ca.crt": ca }) });
  const spec = podSpec(watchName, images, {
    nodeSelector,
    tolerations,
    priorityClassName,
    affinity: offHypervisors(nodes.selector),
    // Unlike anti-affinity, this lets both run where only one node is left. Dead and cordoned nodes are tainted.
    topologySpreadConstraints: [
      {
        topologyKey: "kubernetes.io/hostname",
        maxSkew: 1,
        whenUnsatisfiable: "DoNotSchedule",
        nodeTaintsPolicy: "Honor",
        labelSelector: { matchLabels },
        matchLabelKeys: ["pod-template-hash"],
      },
    ],
    containers: [container(settings, config)],
  });
  const files = config.objects ?? [];
  const annotations = { [`${product}/hash`]: checksum(spec, files) };
  // Or its removal would wait for the pod on a dead node.
  const own = metadata(watchName, namespace, { "pulumi.com/deletionPropagationPolicy": "background" });
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { ...own, labels: { ...own.labels, ...matchLabels } },
    spec: {
      replicas: 2,
      selector: { matchLabels },
      template: { metadata: { labels: matchLabels, annotations }, spec },
    },
    after: [...files, ...watchAccess(settings, record)],
  };
}

function container({ namespace, images, watch, ca }: WatchSettings, config: Mount): Container {
  const probe = { httpGet: { path: "/healthz", port: port.name }, timeoutSeconds: 5 };
  return {
    name: "watch",
    image: images.watch,
    args: [
      "watch",
      `--kubeconfig=${config.mountPath}/kubeconfig`,
      `--context=${context}`,
      `--namespace=${namespace}`,
      `--hosts-per-hour=${watch.hostsPerHour}`,
      `--metrics-port=${port.containerPort}`,
      ...(watch.dryRun ? ["--dry-run"] : []),
    ],
    envFrom: [{ secretRef: { name: watch.credentials.secret } }],
    env: [
      // The charts' Secrets name a file of their own pods here.
      { name: "OS_CACERT", value: ca ? `${config.mountPath}/ca.crt` : "" },
      { name: "TMPDIR", value: "/dev/shm" },
    ],
    ports: [port],
    // For 3,000 nodes, and its fence agents.
    resources: { requests: { cpu: "100m", memory: "640Mi" }, limits: { memory: "1Gi" } },
    securityContext: { ...confined(nobody, nobody), runAsNonRoot: true },
    startupProbe: { ...probe, periodSeconds: 2, failureThreshold: 150 },
    readinessProbe: probe,
    livenessProbe: { ...probe, failureThreshold: 6 },
    mounts: [config, apiToken],
  };
}

function kubeconfig(): string {
  const cluster = { server: "https://kubernetes.default.svc", "certificate-authority": `${apiToken.mountPath}/ca.crt` };
  const content = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: context, cluster }],
    users: [{ name: context, user: { tokenFile: `${apiToken.mountPath}/token` } }],
    contexts: [{ name: context, context: { cluster: context, user: context } }],
  };
  return `${JSON.stringify(content, undefined, 2)}\n`;
}

/** Apart from the exporters', whose label `node` is the pod's own. Here it is the node that a metric is about. */
function podMonitor({ namespace, prometheus }: WatchSettings): Manifest {
  const own = metadata(watchName, namespace);
  const relabelings = [{ action: "replace", replacement: `${product}-watch`, targetLabel: "job" }];
  return {
    apiVersion: "monitoring.coreos.com/v1",
    kind: "PodMonitor",
    metadata: { ...own, labels: { ...prometheus.labels, ...own.labels } },
    spec: { selector: { matchLabels }, podMetricsEndpoints: [{ port: port.name, relabelings }] },
  };
}
