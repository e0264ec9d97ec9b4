import type { KubernetesObject } from "@kubernetes/client-node";
import type { Follower } from "../../lib/kube/lists";

type Item = KubernetesObject & {
  status?: unknown;
  spec?: { unschedulable?: boolean; taints?: unknown; renewTime?: Date };
};

const stateOf = ({ metadata, spec, status }: Item): string =>
  JSON.stringify([
    metadata?.generation,
    metadata?.deletionTimestamp,
    Object.entries(metadata?.annotations ?? {}).filter(([key]) => !key.includes("hash")),
    spec?.renewTime,
    spec?.unschedulable,
    spec?.taints,
    status,
    Object.keys(metadata?.labels ?? {}),
    metadata?.labels?.["openstack-compute/pool"],
  ]);

/** Tells a follower what has changed in a list since it last did, and nothing in between. */
export class FakeWatch<T extends Item> {
  changedAt = 0;
  private known?: Map<string | undefined, { item: T; state: string }>;

  constructor(
    private readonly list: () => Promise<T[]>,
    private readonly follower: Follower<T>,
    private readonly signal: AbortSignal,
  ) {}

  get isOver(): boolean {
    return this.signal.aborted;
  }

  async catchUp(): Promise<void> {
    let items: T[];
    try {
      items = await this.list();
    } catch (error) {
      this.known = undefined;
      return this.follower.interrupted((error as Error).message);
    }
    const before = this.known;
    const now = (this.known = new Map(items.map((item) => [item.metadata?.uid, { item, state: stateOf(item) }])));
    const gone = [...(before ?? [])].filter(([uid]) => !now.has(uid));
    const changed = [...now].filter(([uid, { state }]) => before?.get(uid)?.state !== state);
    if (gone.length + changed.length > 0) this.changedAt = Date.now();
    if (!before) return this.follower.listed(items);
    for (const [, { item }] of gone) this.follower.deleted(item);
    for (const [, { item }] of changed) this.follower.changed(item);
  }
}
