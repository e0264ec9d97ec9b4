import type { KubernetesObject } from "@kubernetes/client-node";
import type { Follower } from "./lists";

export const nameOf = ({ metadata }: KubernetesObject): string => metadata?.name ?? "";

/** The latest of one list's objects, in groups such as the pods of a node. */
export class Mirror<T extends KubernetesObject> implements Follower<T> {
  fault?: string = "Reading the nodes and the pods";
  private readonly groups = new Map<string, Map<string | undefined, T>>();

  constructor(
    private readonly keyOf: (item: T) => string,
    /** Without a key, anything may have changed. */
    private readonly onChange: (key?: string) => void = () => undefined,
  ) {}

  of(key: string): T[] {
    return [...(this.groups.get(key)?.values() ?? [])];
  }

  all(): T[] {
    return [...this.groups.values()].flatMap((group) => [...group.values()]);
  }

  listed(items: T[]): void {
    this.groups.clear();
    for (const item of items) this.keep(item);
    this.fault = undefined;
    this.onChange();
  }

  changed(item: T): void {
    this.keep(item);
    this.onChange(this.keyOf(item));
  }

  deleted(item: T): void {
    const key = this.keyOf(item);
    const group = this.groups.get(key);
    group?.delete(item.metadata?.uid);
    if (group?.size === 0) this.groups.delete(key);
    this.onChange(key);
  }

  interrupted(fault: string): void {
    this.fault = fault;
  }

  private keep(item: T): void {
    const key = this.keyOf(item);
    this.groups.set(key, (this.groups.get(key) ?? new Map<string | undefined, T>()).set(item.metadata?.uid, item));
  }
}
