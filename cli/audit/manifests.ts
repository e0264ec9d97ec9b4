import type { YamlFile } from "../../lib/yaml";
import { evaluate, Field, type Finding, type Policy, Resource, type Settings } from "../../policies/checks";

export interface LocatedFinding extends Finding {
  file: string;
  line: number;
}

export interface Audit {
  objects: number;
  findings: LocatedFinding[];
}

type Manifest = Record<string, unknown>;

export function auditFile(file: YamlFile, policies: Policy[], settings: Settings): Audit {
  const audit: Audit = { objects: 0, findings: [] };
  for (const manifest of objectsIn(file, file.documents)) {
    const resource = new Resource(new Field(manifest));
    audit.objects += 1;
    for (const finding of policies.flatMap((policy) => evaluate(policy, resource, settings))) {
      audit.findings.push({ ...finding, file: file.name, line: file.lineOf(manifest, finding.path) });
    }
  }
  audit.findings.sort((a, b) => a.line - b.line);
  return audit;
}

/** @param itemType What the items of a typed list, such as a PodList, do not repeat. */
function* objectsIn(file: YamlFile, documents: unknown[], itemType: Manifest = {}): Iterable<Manifest> {
  for (const document of documents) {
    if (document === null) continue;
    if (Array.isArray(document)) {
      yield* objectsIn(file, document);
      continue;
    }
    if (typeof document !== "object") throw file.fault(1, "holds plain text where a Kubernetes object should be.");
    const manifest = document as Manifest;
    if (!manifest.kind) Object.assign(manifest, { ...itemType, ...manifest, kind: itemType.kind });
    const { apiVersion, kind, items } = manifest;
    if (typeof kind !== "string" || kind === "") {
      throw file.fault(file.lineOf(manifest), 'not a Kubernetes object: it has no "kind".');
    }
    // kubectl applies the items of any object that has them, whatever it calls itself.
    if (Array.isArray(items)) yield* objectsIn(file, items, { apiVersion, kind: kind.replace(/List$/, "") });
    if (!(kind.endsWith("List") && "items" in manifest)) yield manifest;
  }
}
