import type { KubernetesObject, V1Container, V1DaemonSet, V1PodSpec, V1Volume } from "@kubernetes/client-node";
import { selects } from "../../lib/kube/placement";
import type { ConfigMapRef, SecretRef } from "../../lib/settings/credentials";

/** During a handover, its value says whose pods a node runs: `chart`, `stack` or `none`. */
export const ownerLabel = "openstack-compute/owner";

export type Source = SecretRef | ConfigMapRef;

/** One DaemonSet of a chart. */
export class Daemon {
  readonly name: string;
  readonly containers: V1Container[];

  /** `main` is the container that runs the daemon itself. */
  private constructor(
    private readonly daemonSet: V1DaemonSet,
    readonly pod: V1PodSpec,
    readonly main: V1Container,
  ) {
    this.name = daemonSet.metadata?.name ?? "";
    this.containers = [main, ...pod.containers.filter((one) => one !== main), ...(pod.initContainers ?? [])];
  }

  /** By the pods' label and a container's name, which both families have kept while names and selectors changed. */
  static among(daemonSets: V1DaemonSet[], application: string, container: string): Daemon[] {
    return structuredClone(daemonSets).flatMap((daemonSet) => {
      const template = daemonSet.spec?.template;
      const main = template?.spec?.containers.find(({ name }) => name === container);
      if (!template?.spec || !main || template.metadata?.labels?.application !== application) return [];
      // As the chart wrote it, so that a handover that has begun changes nothing.
      Reflect.deleteProperty(template.spec.nodeSelector ?? {}, ownerLabel);
      return new Daemon(daemonSet, template.spec, main);
    });
  }

  selects(node: KubernetesObject): boolean {
    return selects(this.daemonSet, node);
  }

  container(name: string): V1Container | undefined {
    return this.containers.find((container) => container.name === name);
  }

  /** A variable's value in the first container that has one. */
  env(name: string): string | undefined {
    return this.containers.flatMap(({ env = [] }) => env).find((one) => one.name === name && one.value)?.value;
  }

  volume(name: string): V1Volume | undefined {
    return this.pod.volumes?.find((volume) => volume.name === name);
  }

  /** The Secrets and ConfigMaps that are mounted at a path. `key` is empty where a whole one is. */
  sourcesAt(path: string): Source[] {
    const mounts = this.containers.flatMap(({ volumeMounts = [] }) => volumeMounts);
    const mount = mounts.find(({ mountPath }) => withoutSlash(mountPath) === withoutSlash(path));
    const volume = mount && this.volume(mount.name);
    const key = mount?.subPath ?? "";
    const named = (secret?: string, configMap?: string): Source[] =>
      secret ? [{ secret, key }] : configMap ? [{ configMap, key }] : [];
    return (
      volume?.projected?.sources?.flatMap(({ secret, configMap }) => named(secret?.name, configMap?.name)) ??
      named(volume?.secret?.secretName, volume?.configMap?.name)
    );
  }

  /** Where a file comes from, whether it is mounted by itself or with its directory. */
  sourceOf(path: string): Source | undefined {
    const [, directory = "", key = ""] = /^(.*)\/(.*)$/.exec(path) ?? [];
    const [[file], [whole]] = [this.sourcesAt(path), this.sourcesAt(directory)];
    return file ?? (whole && { ...whole, key });
  }
}

export function withoutSlash(path: string): string {
  return path.replace(/\/$/, "");
}
