import { posix } from "node:path";
import type {
  KubernetesObject,
  V1ConfigMap,
  V1DaemonSet,
  V1ServiceAccount,
  VersionInfo,
} from "@kubernetes/client-node";
import type { Reader } from "../../lib/kube/reader";
import { commandLine } from "../../lib/shell";
import { Daemon, objectOf, type Source } from "./daemon";

/** A chart's compute plane, as the cluster shows it. */
export interface Cloud {
  namespace: string;
  version: VersionInfo;
  nodes: KubernetesObject[];
  libvirt: Daemon[];
  nova: Daemon[];
  keepalived: Daemon[];
  /** Whether there is such an object, as in "Secret/nova-etc". */
  has(object: string): boolean;
  pullSecretsOf(daemon: Daemon): string[];
  /** The data of a source's Secret or ConfigMap, if it is one of those that were read. */
  dataOf(source: Source): Map<string, string>;
}

/** Where the charts keep RabbitMQ's URL in a Secret that outlasts their DaemonSets. */
export const transportSources = [
  { secret: "nova-rabbitmq-user", key: "TRANSPORT_URL" },
  { secret: "nova-etc", key: "nova-compute.conf" },
  { secret: "nova-etc", key: "nova.conf" },
];

const configuration = /\.(conf|sh|conf\.d)$|^\/etc\/(keepalived|nova|libvirt)$/;

/** Only lists, and takes the data of no Secret but those with config files and RabbitMQ's URL. */
export async function readCloud(reader: Reader, namespace: string): Promise<Cloud> {
  const [version, daemonSets, accounts, secrets, configMaps, nodes] = await Promise.all([
    reader.version(),
    reader.whole<V1DaemonSet>({ apiVersion: "apps/v1", kind: "DaemonSet", namespace }),
    reader.whole<V1ServiceAccount>({ apiVersion: "v1", kind: "ServiceAccount", namespace }),
    reader.metadata({ apiVersion: "v1", kind: "Secret", namespace }),
    reader.metadata({ apiVersion: "v1", kind: "ConfigMap", namespace }),
    reader.metadata({ apiVersion: "v1", kind: "Node" }),
  ]);
  const daemons = {
    libvirt: Daemon.among(daemonSets, "libvirt", "libvirt"),
    nova: Daemon.among(daemonSets, "nova", "nova-compute"),
    keepalived: Daemon.among(daemonSets, "keepalived", "keepalived"),
  };
  const objects = [...Object.values(daemons).flat().flatMap(configurationOf), ...transportSources].map(objectOf);
  const data = new Map<string, Map<string, string>>();
  for (const object of new Set(objects)) data.set(object, await dataOf(reader, namespace, object));
  const named = (kind: string, list: KubernetesObject[]): string[] =>
    list.map(({ metadata }) => `${kind}/${metadata?.name ?? ""}`);
  const present = new Set([...named("Secret", secrets), ...named("ConfigMap", configMaps)]);

  return {
    namespace,
    version,
    nodes,
    ...daemons,
    has: (object) => present.has(object),
    pullSecretsOf({ pod }) {
      const account = accounts.find(({ metadata }) => metadata?.name === pod.serviceAccountName);
      return (pod.imagePullSecrets ?? account?.imagePullSecrets ?? []).flatMap(({ name }) => name ?? []);
    },
    dataOf: (source) => data.get(objectOf(source)) ?? new Map<string, string>(),
  };
}

function configurationOf(daemon: Daemon): Source[] {
  return daemon.files.flatMap(({ path, source }) => (configuration.test(path) ? source : []));
}

async function dataOf(reader: Reader, namespace: string, object: string): Promise<Map<string, string>> {
  const [kind = "", name = ""] = object.split("/");
  const collection = { apiVersion: "v1", kind, namespace, fieldSelector: `metadata.name=${name}` };
  const [found] = await reader.whole<V1ConfigMap>(collection);
  const decode = (value: string): string => (kind === "Secret" ? Buffer.from(value, "base64").toString() : value);
  return new Map(Object.entries(found?.data ?? {}).map(([key, value]) => [key, decode(value)]));
}

/** The text of a file in a daemon's pod. */
export function fileOf(cloud: Cloud, daemon: Daemon, path: string): string | undefined {
  const source = daemon.sourceOf(path);
  return source && cloud.dataOf(source).get(source.key);
}

/** The files in a directory of a daemon's pod, in the order of their paths. A text that was not read is missing. */
export function filesIn(cloud: Cloud, daemon: Daemon, directory: string): [path: string, text: string | undefined][] {
  const files = daemon.files.flatMap(({ path, source }): [string, string | undefined][] => {
    const data = cloud.dataOf(source);
    if (source.key !== "") return posix.dirname(path) === directory ? [[path, data.get(source.key)]] : [];
    if (path !== directory) return [];
    return data.size > 0 ? [...data].map(([key, text]) => [`${path}/${key}`, text]) : [[`${path}/*.conf`, undefined]];
  });
  return [...new Map(files)].sort(([a], [b]) => (a < b ? -1 : 1));
}

/** A command that prints one key of a Secret or a ConfigMap. */
export function printCommand({ namespace }: Cloud, source: Source): string {
  const template = `{{index .data ${JSON.stringify(source.key)}${"secret" in source ? " | base64decode" : ""}}}`;
  return commandLine(["kubectl", "-n", namespace, "get", objectOf(source), "-o", `go-template=${template}`]);
}

/** A command that makes a Secret or a ConfigMap with its input as the one key. */
export function createCommand({ namespace }: Cloud, source: Source): string {
  const object = "secret" in source ? ["secret", "generic", source.secret] : ["configmap", source.configMap];
  return commandLine(["kubectl", "-n", namespace, "create", ...object, `--from-file=${source.key}=/dev/stdin`]);
}
