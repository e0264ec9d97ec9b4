import type { V1DaemonSet, V1Deployment } from "@kubernetes/client-node";
import type { Plan } from "../../components/compute-stack/offline";
import { groups } from "../../lib/groups";

export interface NeededImage {
  /** As the pods name it. */
  image: string;
  /** What to copy. It has a tag or a digest, because skopeo takes no name with both. */
  source: string;
  /** Where to copy it to, if the pods pull it from a mirror. */
  target?: string;
  daemonSets: string[];
}

export function imagesOf({ settings, manifests }: Plan): NeededImage[] {
  const mirrors = [settings, ...Object.values(settings.pools)].flatMap(({ images }) => images.mirror ?? []);
  const workloads = manifests.filter(({ kind }) => kind === "DaemonSet" || kind === "Deployment");
  const uses = (workloads as unknown as (V1DaemonSet | V1Deployment)[]).flatMap(({ kind, metadata, spec }) => {
    const daemonSet = kind === "DaemonSet" ? metadata?.name : undefined;
    const { initContainers = [], containers = [] } = spec?.template.spec ?? {};
    return [...initContainers, ...containers].map(({ image = "" }) => ({ image, daemonSet }));
  });
  const needed = groups(uses, ({ image }) => image).map((same): NeededImage => {
    const [{ image }] = same;
    const original = originalOf(image, mirrors);
    return {
      image,
      source: (original ?? image).replace(/:[^:/]+@/, "@"),
      target: original && image.replace(/(:[^:/@]+)@.*/, "$1"),
      daemonSets: [...new Set(same.flatMap(({ daemonSet }) => daemonSet ?? []))],
    };
  });
  return needed.sort((a, b) => (a.image < b.image ? -1 : 1));
}

/** Below a mirror, an image has its whole name, which starts with its registry's host. */
function originalOf(image: string, mirrors: string[]): string | undefined {
  return mirrors
    .map((mirror) => mirror.replace(/\/?$/, "/"))
    .filter((prefix) => image.startsWith(prefix))
    .map((prefix) => image.slice(prefix.length))
    .find((rest) => /^[^/]+\.[^/]+\//.test(rest));
}
