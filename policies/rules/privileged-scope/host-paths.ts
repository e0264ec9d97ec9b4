import { type Field, UnreadableField } from "../../model/field";
import { isBelow, normalizePath } from "../../model/paths";
import type { Check, Use, Workload } from "./check";

// Each allows those before it.
const ACCESS = ["ro", "rw"];
const PROPAGATION = ["None", "HostToContainer", "Bidirectional"];
const SPELLING = /^hostPath:(\/.*):(ro|rw)(?::(HostToContainer|Bidirectional))?$/s;

const RUNTIME_SOCKETS = [
  "/run/containerd/containerd.sock",
  "/run/k3s/containerd/containerd.sock",
  "/run/crio/crio.sock",
  "/run/docker.sock",
  "/run/cri-dockerd.sock",
  "/run/podman/podman.sock",
];

export const hostPathVolumes: Check = {
  id: "hostPathVolumes",
  privileges: ["hostPath:/PATH:ro|rw[:HostToContainer|Bidirectional]"],

  *pod(workload) {
    const mounts = workload.containers.flatMap(({ field }) => field.get("volumeMounts").items());
    const mounted = new Set(mounts.map((mount) => mount.get("name").text()));
    for (const volume of volumesOf(workload).filter(isHostPath)) {
      const field = volume.get("hostPath", "path");
      // A patch can point a volume elsewhere under containers that it does not show, however they mount it.
      if (workload.isPatch) yield use(field, volume, "rw", "Bidirectional");
      else if (!mounted.has(volume.get("name").text())) yield use(field, volume, "ro", "None");
    }
  },

  *container({ field }, workload) {
    const mounts = field.get("volumeMounts").items();
    const volumes = hostPathsByName(workload);
    for (const mount of mounts) {
      const hostPaths = volumes.size > 0 ? volumes.get(mount.get("name").text()) : undefined;
      if (workload.isPatch && !hostPaths) {
        throw new UnreadableField(mount, "mounts a volume that may be a host path. Repeat the volume in the patch.");
      }
      for (const volume of hostPaths ?? []) {
        const access = mount.get("readOnly").flag() ? "ro" : "rw";
        yield use(mount, volume, access, mount.get("mountPropagation").text());
      }
    }
  },
};

export function isHostPathPrivilege(privilege: string): boolean {
  return SPELLING.test(privilege);
}

/** A path is granted alone, without what lies under it: whoever can write there could plant a link to anywhere. */
export function coversHostPath(granted: string, wanted: string): boolean {
  const [grant, want] = [parse(granted), parse(wanted)];
  return !!grant && grant.path === want?.path && grant.access >= want.access && grant.propagation >= want.propagation;
}

function parse(privilege: string): { path: string; access: number; propagation: number } | undefined {
  const [, path, access = "", propagation = "None"] = SPELLING.exec(privilege) ?? [];
  if (path === undefined) return undefined;
  return { path: normalizePath(path), access: ACCESS.indexOf(access), propagation: PROPAGATION.indexOf(propagation) };
}

function volumesOf({ spec }: Workload): Field[] {
  return spec.get("volumes").items();
}

const indexes = new WeakMap<Workload, Map<string, Field[]>>();

/** Made once for all containers. Other volumes are in it, with no path, only for a patch: their names may be unknown. */
function hostPathsByName(workload: Workload): Map<string, Field[]> {
  const known = indexes.get(workload);
  if (known) return known;
  const index = new Map<string, Field[]>();
  for (const volume of volumesOf(workload).filter((one) => isHostPath(one) || workload.isPatch)) {
    const name = volume.get("name").text();
    const named = index.get(name) ?? [];
    if (isHostPath(volume)) named.push(volume);
    index.set(name, named);
  }
  indexes.set(workload, index);
  return index;
}

function isHostPath(volume: Field): boolean {
  return volume.get("hostPath").isSet;
}

function use(field: Field, volume: Field, access: string, propagation: string): Use {
  const path = normalizePath(volume.get("hostPath", "path").text());
  const socket = RUNTIME_SOCKETS.find((candidate) => candidate === path || isBelow(candidate, path));
  return {
    field,
    privilege: `hostPath:${path}:${access}${["", "None"].includes(propagation) ? "" : `:${propagation}`}`,
    warning: socket && `That reaches a container runtime's socket (${socket}): root on the node, even when read-only.`,
  };
}
