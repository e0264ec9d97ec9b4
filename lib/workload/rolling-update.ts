// Where no rollout of ours runs, Kubernetes replaces the pods.
import type { V1Container, V1DaemonSetSpec } from "@kubernetes/client-node";
import { labels } from "../labels";
import type { Manifest } from "./manifest";

/** Kubernetes deletes all unready pods at once, so checks.py and keepalived's probe must pass over shared faults. */
const tolerance = { name: "IGNORE_REMOTE_FAULTS", value: "true" };

/** Of a pool's or the fleet's `rollout` settings, what Kubernetes can follow. */
type PaceFor = (pool?: string) => { manual: boolean; settleSeconds: number };

/** A part that is used alone has no such settings. */
const usualPace: PaceFor = () => ({ manual: false, settleSeconds: 60 });

/** The same objects, with each DaemonSet that is not rolled by hand updated one node at a time. */
export function withRollingUpdates(manifests: Manifest[], paceFor = usualPace): Manifest[] {
  return manifests.map((manifest) => {
    const { manual, settleSeconds } = paceFor(manifest.metadata.labels[labels.pool]);
    if (manifest.kind !== "DaemonSet" || manual) return manifest;
    const { template, ...spec } = manifest.spec as V1DaemonSetSpec;
    return {
      ...manifest,
      spec: {
        ...spec,
        updateStrategy: { type: "RollingUpdate", rollingUpdate: { maxUnavailable: 1, maxSurge: 0 } },
        minReadySeconds: settleSeconds,
        template: { ...template, spec: { ...template.spec, containers: template.spec?.containers.map(tolerant) } },
      },
    };
  });
}

function tolerant(container: V1Container): V1Container {
  return container.readinessProbe?.exec ? { ...container, env: [...(container.env ?? []), tolerance] } : container;
}
