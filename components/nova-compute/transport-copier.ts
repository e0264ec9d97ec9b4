// A kubelet may read the whole of any Secret that one of its pods refers to, and the nova chart keeps RabbitMQ's URL
// only beside the databases' passwords. So a pod among the control plane's copies what hypervisors need.
import { labels, product } from "../../lib/labels";
import { type Credential, isLate, type SecretRef } from "../../lib/settings/credentials";
import { imageFor } from "../../lib/settings/images";
import type { Pools } from "../../lib/settings/pools";
import type { Site } from "../../lib/settings/site";
import { accessFor } from "../../lib/workload/access";
import { checksum } from "../../lib/workload/checksum";
import { confined, helperResources, nobody, script } from "../../lib/workload/containers";
import { podSpec } from "../../lib/workload/daemon-set";
import { type Manifest, metadata } from "../../lib/workload/manifest";
import { apiToken, type Mount } from "../../lib/workload/mounts";
import { offHypervisors } from "../../lib/workload/off-hypervisors";
import { snapshot } from "../../lib/workload/snapshot";
import { type ControlPlane, profileOf } from "./control-plane";
import { novaImage } from "./daemon";

export const copier = {
  /** Of the Deployment, its account, and the Secret that it fills. */
  name: "compute-transport",
  source: "nova-etc",
  /** Where the chart runs its own pods that refer to the source. */
  nodeSelector: { "openstack-control-plane": "enabled" },
};

export function isCopied(source?: Credential): source is SecretRef {
  return source !== undefined && !isLate(source) && source.secret === copier.source;
}

/** The keys of the source that these pools name. */
export function copiedKeys(pools: { controlPlane: ControlPlane }[]): string[] {
  const sources = pools.map(({ controlPlane }) => profileOf(controlPlane).transportUrl);
  return [...new Set(sources.filter(isCopied).map(({ key }) => key))].sort();
}

/** Pulumi waits until it is ready, which it is once the copy is made. So no pod of nova starts without that. */
export function transportCopier(pools: Pools<Site & { controlPlane: ControlPlane }>, scripts: Manifest): Manifest[] {
  const [{ namespace, images, release, nodes }] = pools;
  const { name, source, nodeSelector } = copier;
  const keys = copiedKeys(pools);
  if (keys.length === 0) return [];

  // Made here and empty, since whoever may create a Secret can have it filled with any account's token.
  const copy = { apiVersion: "v1", kind: "Secret", metadata: metadata(name, namespace) };
  const access = accessFor({ name }, namespace, [
    { apiGroups: [""], resources: ["secrets"], resourceNames: [source], verbs: ["get"] },
    { apiGroups: [""], resources: ["secrets"], resourceNames: [name], verbs: ["get", "update"] },
  ]);
  const files: Mount = { ...snapshot, volume: { name: "scripts", configMap: { name: scripts.metadata.name } } };
  const spec = podSpec(name, images, {
    nodeSelector,
    affinity: offHypervisors(nodes.selector),
    tolerations: [{ key: "node-role.kubernetes.io/control-plane", operator: "Exists", effect: "NoSchedule" }],
    containers: [
      {
        name: "copier",
        image: imageFor(novaImage, images, release),
        command: script("copy_transport.py", namespace, source, name, ...keys),
        resources: helperResources,
        securityContext: confined(nobody, nobody),
        readinessProbe: { exec: { command: ["test", "-e", "/dev/shm/copied"] }, timeoutSeconds: 5 },
        mounts: [files, apiToken],
      },
    ],
  });
  // Not `part-of`, by which the rollout and the doctor know the nodes' pods.
  const matchLabels = { [labels.app]: name };
  const template = {
    metadata: { labels: matchLabels, annotations: { [`${product}/hash`]: checksum(spec, [scripts]) } },
    spec,
  };
  return [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: metadata(name, namespace),
      spec: { selector: { matchLabels }, strategy: { type: "Recreate" }, template },
      after: [copy, scripts, ...access],
    },
  ];
}
