import { isBelow, normalizePath } from "../model/paths";
import { type Container, eachContainer, type Pod } from "../model/pod";
import type { Policy } from "../model/policy";

export const nestedMounts: Policy = {
  name: "nested-mounts",
  displayName: "No mount under a Bidirectional one",
  description: "Nothing is mounted under a Bidirectional mount, where it would leak to the host and multiply.",
  level: "mandatory",
  severity: "medium",
  url: "https://kubernetes.io/docs/concepts/storage/volumes/#mount-propagation",
  remediationSteps: "Move the inner mount elsewhere, or give the outer one the propagation HostToContainer.",
  inspect(inspection) {
    eachContainer(inspection, "nested-mounts", (container, pod) => {
      const mounts = container.field.get("volumeMounts").items();
      const shared = mounts.filter((mount) => mount.get("mountPropagation").text() === "Bidirectional");
      if (shared.length === 0) return;
      const declared = mounts.map((mount) => mount.get("mountPath").text());
      // With a slash at their ends, whatever is below a folder sorts right after it.
      const paths = [...new Set([...declared, ...implicitMounts(container, pod)].map(normalizePath))];
      paths.sort((a, b) => (withSlash(a) < withSlash(b) ? -1 : 1));
      const following = new Map(paths.map((path, index) => [path, paths[index + 1]]));
      for (const field of shared) {
        const folder = normalizePath(field.get("mountPath").text());
        const nested = following.get(folder);
        if (nested === undefined || !isBelow(nested, folder)) continue;
        const problem = `is Bidirectional, and ${nested} is mounted under it. Move that, or use HostToContainer.`;
        inspection.report({ container: container.name, field, problem });
      }
    });
  },
};

function withSlash(path: string): string {
  return path === "/" ? path : `${path}/`;
}

/** What Kubernetes mounts without being asked. */
function implicitMounts(container: Container, { spec }: Pod): string[] {
  const hasToken = spec.get("automountServiceAccountToken").flag(true);
  return [
    container.field.get("terminationMessagePath").text() || "/dev/termination-log",
    ...(hasToken ? ["/var/run/secrets/kubernetes.io/serviceaccount"] : []),
    "/dev/shm",
    "/etc/hosts",
    "/etc/hostname",
    "/etc/resolv.conf",
  ];
}
