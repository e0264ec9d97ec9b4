import { labels, product } from "../labels";
import { isOutput, type Late } from "../settings/late";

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

export function metadata(name: string, namespace?: string, annotations?: Record<string, string>): Metadata {
  return { name, namespace, labels: { [labels.partOf]: product }, annotations };
}

/** The manifests with everything that they wait for, each once, and each after what it waits for. */
export function inOrder(manifests: Manifest[]): Manifest[] {
  return [...new Set(manifests.flatMap((manifest) => [...inOrder(manifest.after ?? []), manifest]))];
}

/** The object alone, with placeholders for secrets and for what is not known yet. */
export function printable({ stringData, ...manifest }: Manifest): Manifest {
  const masked = stringData && Object.fromEntries(Object.keys(stringData).map((key) => [key, "<placeholder: secret>"]));
  return withPlaceholders({ ...manifest, after: undefined, stringData: masked }) as Manifest;
}

function withPlaceholders(value: unknown): unknown {
  if (isOutput(value)) return "<placeholder: known after pulumi up>";
  if (Array.isArray(value)) return value.map(withPlaceholders);
  if (typeof value !== "object" || value === null) return value;
  const set = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(set.map(([name, field]) => [name, withPlaceholders(field)]));
}
