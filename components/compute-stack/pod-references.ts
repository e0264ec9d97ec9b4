import type { V1DaemonSet, V1Deployment } from "@kubernetes/client-node";
import type { Collection } from "../../lib/kube/paths";

export interface Reference extends Collection {
  name: string;
  keys: string[];
  /** A workload or a setting. */
  user: string;
}

/** The objects that a workload's pods need. */
export function referencesOf({ metadata, spec }: V1DaemonSet | V1Deployment): Reference[] {
  const { volumes = [], containers = [], imagePullSecrets = [], priorityClassName } = spec?.template.spec ?? {};
  const user = metadata?.name ?? "";
  const to = (kind: string, name?: string, items: { key: string }[] = []): Reference[] =>
    name
      ? [{ apiVersion: "v1", kind, namespace: metadata?.namespace, name, keys: items.map(({ key }) => key), user }]
      : [];
  const priority = { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", keys: [], user };
  return [
    ...volumes.flatMap(({ secret, configMap }) => [
      ...to("Secret", secret?.secretName, secret?.items),
      ...to("ConfigMap", configMap?.name, configMap?.items),
    ]),
    ...volumes
      .flatMap(({ projected }) => projected?.sources ?? [])
      .flatMap(({ secret, configMap }) => [
        ...to("Secret", secret?.name, secret?.items),
        ...to("ConfigMap", configMap?.name, configMap?.items),
      ]),
    ...containers
      .flatMap(({ env = [] }) => env.flatMap(({ valueFrom }) => valueFrom ?? []))
      .flatMap(({ secretKeyRef, configMapKeyRef }) => [
        ...to("Secret", secretKeyRef?.name, secretKeyRef && [secretKeyRef]),
        ...to("ConfigMap", configMapKeyRef?.name, configMapKeyRef && [configMapKeyRef]),
      ]),
    ...containers.flatMap(({ envFrom = [] }) => envFrom.flatMap(({ secretRef }) => to("Secret", secretRef?.name))),
    ...imagePullSecrets.flatMap(({ name }) => to("Secret", name)),
    ...(priorityClassName ? [{ ...priority, name: priorityClassName }] : []),
  ];
}
