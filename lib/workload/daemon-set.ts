import { isDeepStrictEqual } from "node:util";
import type { types } from "@pulumi/kubernetes";
import { type Daemon, daemonSetName } from "../daemon";
import { annotations, labels, product } from "../labels";
import type { DaemonSettings } from "../settings/daemon-settings";
import type { Images } from "../settings/images";
import { checksum, plainChecksum } from "./checksum";
import type { Container } from "./containers";
import { withExtraMounts, withExtraVariables } from "./extras";
import { type Manifest, metadata } from "./manifest";
import type { Mount } from "./mounts";

export interface Pod extends Omit<types.input.core.v1.PodSpec, "initContainers" | "containers" | "volumes"> {
  initContainers?: Container[];
  /** The daemon's own comes first. */
  containers: [Container, ...Container[]];
}

export interface Workload {
  daemon: Daemon;
  namespace: string;
  pool?: string;
  images: Images;
  settings: DaemonSettings;
  /** Where `settings` are in the configuration, for messages. */
  path: string[];
  /** What must exist before its pods can run, besides the objects behind their mounts. */
  needs: Manifest[];
  /** On the DaemonSet itself, so a change to them restarts nothing. */
  annotations?: Record<string, string>;
  /** The names of its files that hold a Ceph entry's UUID. */
  uuidFiles?: RegExp;
  pod: Pod;
}

/** A DaemonSet that waits for its account and its files. It leaves restarts to the rollout, but see rolling-update.ts. */
export function daemonSet(workload: Workload): Manifest {
  const { daemon, namespace, pool, images, settings, pod } = workload;
  const initContainers = pod.initContainers?.map((container) => withExtraMounts(container, workload));
  const [own, ...helpers] = pod.containers;
  const containers = [withExtraVariables(own, workload), ...helpers].map((one) => withExtraMounts(one, workload));
  const mounts = [...(initContainers ?? []), ...containers].flatMap((container) => container.mounts);
  const objects = [...new Set(mounts.flatMap((mount) => mount.objects ?? []))];

  // A selector cannot change, so it holds nothing that might.
  const matchLabels = { [labels.partOf]: product, [labels.app]: daemon.app, ...(pool && { [labels.pool]: pool }) };
  const { priorityClassName } = settings;
  const spec = podSpec(daemon.name, images, { ...pod, priorityClassName, initContainers, containers });
  const { podLabels, podAnnotations } = settings;
  const extraMetadata = unlessEmpty([podLabels, podAnnotations].flatMap(Object.keys)) && [podLabels, podAnnotations];
  const hash = checksum({ ...spec, extraMetadata }, objects);
  const ownAnnotations = {
    ...workload.annotations,
    [annotations.settingsHash]: plainChecksum({ ...spec, extraMetadata }, objects, workload.uuidFiles),
    "pulumi.com/skipAwait": "true",
  };
  return {
    apiVersion: "apps/v1",
    kind: "DaemonSet",
    metadata: {
      ...metadata(daemonSetName(daemon, pool), namespace, ownAnnotations),
      labels: matchLabels,
    },
    spec: {
      selector: { matchLabels },
      updateStrategy: { type: "OnDelete" },
      template: {
        metadata: {
          labels: { ...podLabels, ...matchLabels },
          annotations: { ...podAnnotations, [`${product}/hash`]: hash },
        },
        spec,
      },
    },
    after: [...workload.needs, ...objects],
  };
}

export function podSpec(
  account: string,
  images: Images,
  pod: Omit<Pod, "containers"> & { containers: Container[] },
): types.input.core.v1.PodSpec {
  const { initContainers, containers } = pod;
  return {
    ...pod,
    serviceAccountName: account,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    imagePullSecrets: unlessEmpty([...new Set(images.pullSecrets)].map((name) => ({ name }))),
    initContainers: initContainers?.map((container) => finish(container, images)),
    containers: containers.map((container) => finish(container, images)),
    volumes: volumesOf([...(initContainers ?? []), ...containers].flatMap(({ mounts }) => mounts)),
  };
}

function volumesOf(mounts: Mount[]): Mount["volume"][] {
  const volumes = new Map(mounts.map(({ volume }) => [volume.name, volume]));
  const rival = mounts.find(({ volume }) => !isDeepStrictEqual(volume, volumes.get(volume.name)));
  if (rival) throw new Error(`The volume of ${rival.mountPath} has the name of another: ${rival.volume.name}.`);
  return [...volumes.values()];
}

function unlessEmpty<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}

function finish({ mounts, ...container }: Container, images: Images): types.input.core.v1.Container {
  return {
    ...container,
    imagePullPolicy: images.pullPolicy,
    // The default is under /dev, which is the node's own in some containers.
    terminationMessagePath: "/termination-log",
    terminationMessagePolicy: "FallbackToLogsOnError",
    volumeMounts: mounts.map(({ volume, mountPath, subPath, readOnly, mountPropagation }) => ({
      name: volume.name,
      mountPath,
      subPath,
      readOnly,
      mountPropagation,
    })),
  };
}
