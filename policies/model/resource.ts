import { type Field, ifReadable } from "./field";

/** One Kubernetes object, whether it came from Pulumi or from a manifest. */
export class Resource {
  /** What grants are matched against. Absent when any part is unknown, so that nothing is granted on a guess. */
  readonly identity?: { namespace: string; object: string };
  /** For people: `?` stands for what cannot be read. */
  readonly label: { kind: string; namespace: string; name: string };

  /** @param isPatch The object holds only the fields that it changes in another. */
  constructor(
    readonly root: Field,
    readonly isPatch = false,
  ) {
    const metadata = (key: string): string => root.get("metadata", key).text();
    const kind = ifReadable(() => this.kind);
    const namespace = ifReadable(() => metadata("namespace") || "default");
    const name = ifReadable(() => metadata("name") || metadata("generateName").replace(/.+/, "$&*"));
    this.label = { kind: kind ?? "?", namespace: namespace ?? "?", name: name ?? "?" };
    if (kind && namespace && name) this.identity = { namespace, object: `${kind}/${name}` };
  }

  get kind(): string {
    return this.root.get("kind").text();
  }

  get group(): string {
    return this.root
      .get("apiVersion")
      .text()
      .replace(/\/?[^/]*$/, "");
  }

  /** How a grant should name this object. A name that Pulumi made up ends differently on every preview. */
  get pattern(): string {
    const { kind, name } = this.label;
    const isAutonamed = this.root.has("metadata", "annotations", "pulumi.com/autonamed");
    return `${kind}/${isAutonamed ? name.replace(/(?<=-)[0-9a-f]{8}$/, "*") : name}`;
  }

  toString(): string {
    const { kind, namespace, name } = this.label;
    return this.root.has("metadata", "namespace") ? `${kind} ${namespace}/${name}` : `${kind} ${name}`;
  }
}
