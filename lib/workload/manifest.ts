import { labels, product } from "../labels";
import type { Late } from "../settings/late";

/** A Kubernetes object, as `pulumi up` registers it and `computectl render` prints it. */
export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  /** What must exist first. This is the engine's business, and no part of the object. */
  after?: Manifest[];
  data?: Record<string, Late>;
  stringData?: Record<string, Late>;
  [field: string]: unknown;
}

export interface Metadata {
  name: string;
  namespace?: string;
  labels: Record<string, string>;
  annotations?: Record<string, string>;
}

export type App = "libvirt" | "nova-compute" | "libvirt-exporter" | "keepalived" | "vip-exporter";

/** The prefix keeps clear of the charts' names, so that both can share a namespace during a handover. */
export const names = {
  libvirt: "compute-libvirt",
  "nova-compute": "compute-nova",
  "libvirt-exporter": "compute-exporter",
  keepalived: "compute-keepalived",
  "vip-exporter": "compute-vip-exporter",
} satisfies Record<App, string>;

export function metadata(name: string, namespace?: string, annotations?: Record<string, string>): Metadata {
  return { name, namespace, labels: { [labels.partOf]: product }, annotations };
}

/** The manifests with everything that they wait for, each once, and each after what it waits for. */
export function inOrder(manifests: Manifest[]): Manifest[] {
  return [...new Set(manifests.flatMap((manifest) => [...inOrder(manifest.after ?? []), manifest]))];
}
