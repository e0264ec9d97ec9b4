import type { YamlFile } from "../../lib/yaml";
import { evaluate, Field, type Policy, Resource, type Settings } from "../../policies/checks";
import type { Audit } from "./audit";

export interface Rules {
  policies: Policy[];
  settings: Settings;
  /** For objects that name none. */
  namespace?: string;
}

type Manifest = Record<string, unknown>;

export function auditFile(file: YamlFile, { policies, settings, namespace }: Rules, audit: Audit): void {
  let firstStray: number | undefined;
  const before = audit.objects;
  for (const { manifest, stray } of contentsOf(file.documents)) {
    if (!manifest) {
      firstStray ??= file.lineOf(stray);
      continue;
    }
    if (namespace) place(manifest, namespace);
    const resource = new Resource(new Field(manifest));
    const findings = policies
      .flatMap((policy) => evaluate(policy, resource, settings))
      .map((finding) => ({ ...finding, file: file.name, line: file.lineOf(manifest, finding.path) }));
    audit.addObject(findings.sort((a, b) => a.line - b.line));
  }
  if (audit.objects === before) audit.skipped.push({ file: file.name, reason: "it holds no Kubernetes object" });
  else if (firstStray) audit.skipped.push({ file: file.name, reason: `what is at line ${firstStray} has no "kind"` });
}

/**
 * The Kubernetes objects, and the strays that kubectl would not apply.
 * @param itemType What the items of a typed list, such as a PodList, do not repeat.
 */
function* contentsOf(documents: unknown[], itemType?: Manifest): Iterable<{ manifest?: Manifest; stray?: unknown }> {
  for (const document of documents) {
    if (Array.isArray(document)) yield* contentsOf(document);
    else if (isMap(document)) {
      if (!document.kind) Object.assign(document, { ...itemType, ...document, kind: itemType?.kind });
      const { apiVersion, kind, items } = document;
      if (typeof kind !== "string" || kind === "") {
        yield { stray: document };
        continue;
      }
      // kubectl applies the items of any object that has them, whatever it calls itself.
      if (Array.isArray(items)) yield* contentsOf(items, { apiVersion, kind: kind.replace(/List$/, "") });
      if (!(kind.endsWith("List") && "items" in document)) yield { manifest: document };
    } else if (document !== null) yield { stray: document };
  }
}

/** Of the kinds that policies judge, only ClusterRole and ClusterRoleBinding have no namespace. */
function place({ kind, metadata }: Manifest, namespace: string): void {
  if (isMap(metadata) && !metadata.namespace && !String(kind).startsWith("ClusterRole")) metadata.namespace = namespace;
}

function isMap(value: unknown): value is Manifest {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
