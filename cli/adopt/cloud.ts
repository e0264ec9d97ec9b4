import type { KubernetesObject, V1ConfigMap, V1DaemonSet, V1ServiceAccount } from "@kubernetes/client-node";
import type { Reader } from "../../lib/kube/reader";
import { Daemon, type Source } from "./daemon";

/** A chart's compute plane, as the cluster shows it. */
export interface Cloud {
  namespace: string;
  nodes: KubernetesObject[];
  libvirt: Daemon[];
  nova: Daemon[];
  keepalived: Daemon[];
  hasSecret(name: string): boolean;
  pullSecretsOf(daemon: Daemon): string[];
  /** The text at a source, or for an empty key that of each key in order. */
  textsOf(source: Source | undefined): string[];
}

/** Where the charts keep RabbitMQ's URL in a Secret that outlasts their DaemonSets. */
export const transportSources = [
  { secret: "nova-rabbitmq-user", key: "TRANSPORT_URL" },
  { secret: "nova-etc", key: "nova-compute.conf" },
  { secret: "nova-etc", key: "nova.conf" },
];

const configuration = /\.(conf|sh)$|\.conf\.d\/?$|^\/etc\/keepalived\/?$/;

function objectOf(source: Source): string {
  return "secret" in source ? `Secret/${source.secret}` : `ConfigMap/${source.configMap}`;
}

/** Only lists, and takes the data of no Secret but those with config files and RabbitMQ's URL. */
export async function readCloud(reader: Reader, namespace: string): Promise<Cloud> {
  const [daemonSets, accounts, secrets, nodes] = await Promise.all([
    reader.whole<V1DaemonSet>({ apiVersion: "apps/v1", kind: "DaemonSet", namespace }),
    reader.whole<V1ServiceAccount>({ apiVersion: "v1", kind: "ServiceAccount", namespace }),
    reader.metadata({ apiVersion: "v1", kind: "Secret", namespace }),
    reader.metadata({ apiVersion: "v1", kind: "Node" }),
  ]);
  const daemons = {
    libvirt: Daemon.among(daemonSets, "libvirt", "libvirt"),
    nova: Daemon.among(daemonSets, "nova", "nova-compute"),
    keepalived: Daemon.among(daemonSets, "keepalived", "keepalived"),
  };
  const objects = [...Object.values(daemons).flat().flatMap(configurationOf), ...transportSources].map(objectOf);
  const data = new Map<string, Record<string, string>>();
  for (const object of new Set(objects)) data.set(object, await dataOf(reader, namespace, object));

  return {
    namespace,
    nodes,
    ...daemons,
    hasSecret: (name) => secrets.some(({ metadata }) => metadata?.name === name),
    pullSecretsOf({ pod }) {
      const account = accounts.find(({ metadata }) => metadata?.name === pod.serviceAccountName);
      return (pod.imagePullSecrets ?? account?.imagePullSecrets ?? []).flatMap(({ name }) => name ?? []);
    },
    textsOf(source) {
      const files = Object.entries((source && data.get(objectOf(source))) ?? {}).sort();
      return files.filter(([key]) => [key, ""].includes(source?.key ?? "")).map(([, text]) => text);
    },
  };
}

function configurationOf(daemon: Daemon): Source[] {
  return daemon.containers
    .flatMap(({ volumeMounts = [] }) => volumeMounts)
    .flatMap(({ mountPath }) => (configuration.test(mountPath) ? daemon.sourcesAt(mountPath) : []));
}

async function dataOf(reader: Reader, namespace: string, object: string): Promise<Record<string, string>> {
  const [kind = "", name = ""] = object.split("/");
  const collection = { apiVersion: "v1", kind, namespace, fieldSelector: `metadata.name=${name}` };
  const [found] = await reader.whole<V1ConfigMap>(collection);
  const decode = (value: string): string => (kind === "Secret" ? Buffer.from(value, "base64").toString() : value);
  return Object.fromEntries(Object.entries(found?.data ?? {}).map(([key, value]) => [key, decode(value)]));
}

/** The text of a file in a daemon's pod. */
export function fileOf(cloud: Cloud, daemon: Daemon, path: string): string | undefined {
  return cloud.textsOf(daemon.sourceOf(path))[0];
}
