import { posix } from "node:path";
import type {
  KubernetesObject,
  V1Container,
  V1DaemonSet,
  V1EnvVar,
  V1KeyToPath,
  V1PodSpec,
  V1Volume,
  V1VolumeMount,
} from "@kubernetes/client-node";
import { selects } from "../../lib/kube/placement";
import { labels } from "../../lib/labels";
import type { ConfigMapRef, SecretRef } from "../../lib/settings/credentials";
import { isBelow, normalizePath } from "../../policies/model/paths";

/** During a handover, its value says whose pods a node runs: `chart`, `stack` or `none`. */
export const ownerLabel = labels.owner;

export type Source = SecretRef | ConfigMapRef;

/** A key of a Secret or a ConfigMap at a path in a container, or with an empty key all of them in a directory. */
export interface Placed {
  path: string;
  source: Source;
  executable: boolean;
}

/** A container's mount, with what lies behind it. */
export interface Mount {
  path: string;
  given: V1VolumeMount;
  volume?: V1Volume;
  /** Where it is on the node, if it is there. */
  hostPath?: string;
  files: Placed[];
}

/** One DaemonSet of a chart. */
export class Daemon {
  readonly name: string;
  readonly containers: V1Container[];
  /** All that comes from Secrets and ConfigMaps, that of the daemon's own container first. */
  readonly files: Placed[];
  private readonly mountsOf: Map<V1Container, Mount[]>;

  /** `main` is the container that runs the daemon itself. */
  private constructor(
    readonly daemonSet: V1DaemonSet,
    readonly pod: V1PodSpec,
    readonly main: V1Container,
  ) {
    this.name = daemonSet.metadata?.name ?? "";
    this.containers = [main, ...pod.containers.filter((one) => one !== main), ...(pod.initContainers ?? [])];
    this.mountsOf = new Map(this.containers.map((container) => [container, this.resolveMounts(container)]));
    this.files = [...this.mountsOf.values()].flat().flatMap(({ files }) => files);
  }

  /** By the pods' label and a container's name, which all families have kept while names and selectors changed. */
  static among(daemonSets: V1DaemonSet[], application: string, container: string): Daemon[] {
    return structuredClone(daemonSets).flatMap((daemonSet) => {
      const template = daemonSet.spec?.template;
      const main = template?.spec?.containers.find(({ name }) => name === container);
      if (!template?.spec || !main || template.metadata?.labels?.application !== application) return [];
      // As the chart wrote it, so that a handover that has begun changes nothing.
      const strategy = daemonSet.spec?.updateStrategy;
      // The handover sets OnDelete, which leaves the fields of a rolling update in place.
      if (template.spec.nodeSelector?.[ownerLabel] && strategy?.rollingUpdate) strategy.type = "RollingUpdate";
      Reflect.deleteProperty(template.spec.nodeSelector ?? {}, ownerLabel);
      main.env &&= main.env.filter(({ name }) => name !== "DBUS_SYSTEM_BUS_ADDRESS");
      return new Daemon(daemonSet, template.spec, main);
    });
  }

  selects(node: KubernetesObject): boolean {
    return selects(this.daemonSet, node);
  }

  container(name: string): V1Container | undefined {
    return this.containers.find((container) => container.name === name);
  }

  /** A variable of the first container that sets it. Of two in one container, the kubelet takes the last. */
  variable(name: string): V1EnvVar | undefined {
    const candidates = this.containers.map(({ env = [] }) => env.findLast((one) => one.name === name));
    return candidates.find((one) => Boolean(one?.value) || one?.valueFrom);
  }

  env(name: string): string | undefined {
    return this.variable(name)?.value;
  }

  volume(name: string): V1Volume | undefined {
    return this.pod.volumes?.find((volume) => volume.name === name);
  }

  mounts(container = this.main): Mount[] {
    return this.mountsOf.get(container) ?? [];
  }

  private resolveMounts({ volumeMounts = [] }: V1Container): Mount[] {
    return volumeMounts.map((given) => {
      const volume = this.volume(given.name);
      const path = normalizePath(given.mountPath);
      const hostPath = volume?.hostPath && normalizePath(`${volume.hostPath.path}/${given.subPath ?? ""}`);
      return { path, given, volume, hostPath, files: placed(volume, path, given.subPath) };
    });
  }

  /** The mount in which the daemon's container finds a path. */
  mountAt(path: string): Mount | undefined {
    return this.mounts()
      .filter((mount) => isWithin(path, mount.path))
      .sort((a, b) => b.path.length - a.path.length)[0];
  }

  /** The other containers that can write the volume of one of the daemon's mounts. */
  writersOf({ given }: Mount): V1Container[] {
    return this.containers
      .slice(1)
      .filter(({ volumeMounts = [] }) => volumeMounts.some(({ name, readOnly }) => name === given.name && !readOnly));
  }

  hasMount(path: string): boolean {
    return this.mounts().some((mount) => mount.path === path);
  }

  /** Where a file comes from, whether it is mounted by itself or with its directory. */
  sourceOf(path: string): Source | undefined {
    const directory = posix.dirname(path);
    const alone = this.files.find((file) => file.path === path && file.source.key !== "");
    const whole = this.files.find((file) => file.path === directory && file.source.key === "");
    return alone?.source ?? (whole && { ...whole.source, key: posix.basename(path) });
  }
}

/** The two DaemonSets that make a node a hypervisor. */
export interface Pair {
  libvirt: Daemon;
  nova: Daemon;
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || isBelow(path, folder);
}

export function objectOf(source: Source): string {
  return "secret" in source ? `Secret/${source.secret}` : `ConfigMap/${source.configMap}`;
}

function placed(volume: V1Volume | undefined, mountPath: string, subPath = ""): Placed[] {
  const { secret, configMap, projected } = volume ?? {};
  const defaultMode = (secret ?? configMap ?? projected)?.defaultMode ?? 0;
  const of = (object: { secret: string } | { configMap: string }, items: V1KeyToPath[] = []): Placed[] => {
    const file = (path: string, key: string, mode = defaultMode): Placed => ({
      path,
      source: { ...object, key },
      executable: (mode & 0o111) !== 0,
    });
    if (items.length === 0) return [file(mountPath, subPath)];
    const root = normalizePath(subPath);
    return items
      .filter(({ path }) => isWithin(normalizePath(path), root))
      .map(({ key, path, mode }) => file(posix.join(mountPath, posix.relative(root, normalizePath(path))), key, mode));
  };
  const parts = projected?.sources ?? [{ configMap, secret: secret && { ...secret, name: secret.secretName } }];
  return parts.flatMap((part) => [
    ...(part.secret?.name ? of({ secret: part.secret.name }, part.secret.items) : []),
    ...(part.configMap?.name ? of({ configMap: part.configMap.name }, part.configMap.items) : []),
  ]);
}
