// Nodes and pods of the size that real kubelets make them.
import { createHash } from "node:crypto";
import type {
  V1Container,
  V1ControllerRevision,
  V1DaemonSet,
  V1Node,
  V1NodeSystemInfo,
  V1Pod,
} from "@kubernetes/client-node";

const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex");

export const systemUuidOf = (node: string): string =>
  digestOf(node).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");

export function nodeNamed(name: string): V1Node {
  const now = new Date();
  const conditions = ["MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable", "Ready"].map((type) => ({
    type,
    status: type === "Ready" ? "True" : "False",
    reason: `Kubelet${type}`,
    message: "the kubelet is posting its status",
    lastHeartbeatTime: now,
    lastTransitionTime: now,
  }));
  // A kubelet reports its fifty largest.
  const images = Array.from({ length: 50 }, (_, index) => {
    const repository = `registry.example.com/openstack/image-${index}`;
    return { names: [`${repository}@sha256:${digestOf(name + repository)}`, `${repository}:2025.2`], sizeBytes: 5e8 };
  });
  const features = Array.from(
    { length: 40 },
    (_, index) => [`feature.node.kubernetes.io/cpu-flag-${index}`, "true"] as const,
  );
  const labels = {
    ...Object.fromEntries(features),
    "kubernetes.io/hostname": name,
    "openstack-compute-node": "enabled",
  };
  const capacity = { cpu: "128", memory: "1Ti", pods: "110" };
  const nodeInfo = { systemUUID: systemUuidOf(name) } as V1NodeSystemInfo;
  return { metadata: { name, labels }, status: { nodeInfo, conditions, images, capacity, allocatable: capacity } };
}

/** As the DaemonSet's controller would make it, and the scheduler bind it. */
export function podOf(
  { metadata, spec }: V1DaemonSet,
  revision: V1ControllerRevision | undefined,
  nodeName: string,
): V1Pod {
  const { name = "", uid = "" } = metadata ?? {};
  const hash = revision?.metadata?.labels?.["controller-revision-hash"] ?? "";
  return {
    metadata: {
      generateName: `${name}-`,
      annotations: spec?.template.metadata?.annotations,
      labels: { ...spec?.template.metadata?.labels, "controller-revision-hash": hash },
      ownerReferences: [{ apiVersion: "apps/v1", kind: "DaemonSet", name, uid, controller: true }],
    },
    spec: { containers: [], ...spec?.template.spec, nodeName },
  };
}

/** With its containers running, and ready since then if there is such a time. */
export function statusOf({ metadata, spec }: V1Pod, startedAt: Date, readyAt?: Date): object {
  const ready = readyAt !== undefined;
  const common = ({ name, image = "", volumeMounts = [] }: V1Container): object => ({
    name,
    image,
    imageID: `${image}@sha256:${digestOf(image)}`,
    containerID: `containerd://${digestOf(`${metadata?.uid ?? ""}${name}`)}`,
    restartCount: 0,
    volumeMounts: volumeMounts.map(({ name, mountPath, readOnly }) => ({ name, mountPath, readOnly })),
  });
  const ended = { terminated: { exitCode: 0, reason: "Completed", startedAt, finishedAt: startedAt } };
  return {
    phase: "Running",
    startTime: startedAt,
    conditions: ["PodScheduled", "Initialized", "ContainersReady", "Ready"].map((type) => ({
      type,
      status: ready || !type.endsWith("Ready") ? "True" : "False",
      lastTransitionTime: readyAt ?? startedAt,
    })),
    initContainerStatuses: spec?.initContainers?.map((one) => ({ ...common(one), ready: true, state: ended })),
    containerStatuses: spec?.containers.map((one) => ({
      ...common(one),
      ready,
      started: ready,
      state: { running: { startedAt } },
    })),
  };
}
