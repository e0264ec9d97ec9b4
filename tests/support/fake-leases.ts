import type { V1Lease } from "@kubernetes/client-node";

/** One Lease, which like the API server's takes a write only on top of its latest version. */
export class FakeLeases {
  private stored?: V1Lease;
  private version = 0;

  get holder(): string | undefined {
    return this.stored?.spec?.holderIdentity;
  }

  read(): V1Lease | undefined {
    return structuredClone(this.stored);
  }

  write({ metadata, spec }: V1Lease): V1Lease | undefined {
    if (metadata?.resourceVersion !== this.stored?.metadata?.resourceVersion) return undefined;
    this.stored = structuredClone({ metadata: { ...metadata, resourceVersion: String(++this.version) }, spec });
    return this.read();
  }

  delete(): void {
    this.stored = undefined;
  }
}
