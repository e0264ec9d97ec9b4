// Runs copies of the deployed libvirt pod on the spare node: one as it is, and one with the probes of upstream's chart.
import assert from "node:assert/strict";
import { apply, kubectl, list, node3, Workload } from "../../tests/lab/drivers";
import { waitFor } from "../../tests/support/wait";
import { runs, type Timings } from "./timings";

interface PodSpec {
  containers: { name: string }[];
}

interface DaemonSet {
  spec: { template: { spec: PodSpec } };
}

const name = "libvirt-bench";
const copy = new Workload(name);

function withUpstreamProbes(spec: PodSpec): PodSpec {
  const probe = { exec: { command: ["bash", "-c", "/usr/bin/virsh connect"] }, periodSeconds: 60, timeoutSeconds: 5 };
  const probes = {
    startupProbe: undefined,
    livenessProbe: { ...probe, initialDelaySeconds: 30 },
    readinessProbe: { ...probe, initialDelaySeconds: 15 },
  };
  return { ...spec, containers: spec.containers.map((one) => (one.name === "libvirt" ? { ...one, ...probes } : one)) };
}

async function timeRestart(): Promise<number> {
  const started = performance.now();
  await copy.delete(node3);
  const successor = await waitFor("the next pod", () => copy.podName(node3));
  await kubectl(["wait", "--for=condition=Ready", "--timeout=5m", `pod/${successor}`]);
  return (performance.now() - started) / 1000;
}

async function timeRestarts(spec: PodSpec): Promise<number[]> {
  const labels = { "app.kubernetes.io/name": name };
  const template = { metadata: { labels }, spec: { ...spec, nodeSelector: { "kubernetes.io/hostname": node3.name } } };
  await apply({
    apiVersion: "apps/v1",
    kind: "DaemonSet",
    metadata: { name },
    spec: { selector: { matchLabels: labels }, template },
  });
  try {
    await copy.ready(node3);
    const seconds = [];
    while (seconds.length < runs) seconds.push(await timeRestart());
    return seconds;
  } finally {
    await kubectl(["delete", "--cascade=foreground", "daemonset", name]);
  }
}

export async function measureRestarts(): Promise<Timings> {
  const [deployed] = await list<DaemonSet>("daemonsets", "--field-selector=metadata.name=compute-libvirt-default");
  assert.ok(deployed);
  const { spec } = deployed.spec.template;
  return { ours: await timeRestarts(spec), upstream: await timeRestarts(withUpstreamProbes(spec)) };
}
