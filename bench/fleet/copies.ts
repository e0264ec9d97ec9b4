// Lists in which each node and each pod stands many times. A client cannot tell them from those of a large fleet, and the
// API server need not hold one.
import type { KubernetesObject } from "@kubernetes/client-node";

export interface List {
  metadata: { resourceVersion: string; continue?: string };
  items: KubernetesObject[];
}

/** The page that the query asks for. The first copy of each object is the object itself. */
export function pageOfCopies({ items, ...list }: List, copies: number, query: URLSearchParams): List {
  const [total, first] = [items.length * copies, Number(query.get("continue"))];
  const end = Math.min(total, first + Number(query.get("limit") ?? total));
  const page = Array.from({ length: end - first }, (_, offset) => first + offset);
  return {
    ...list,
    metadata: { ...list.metadata, continue: end < total ? String(end) : undefined },
    items: page.map((index) => copyOf(items[index % items.length] ?? {}, Math.floor(index / items.length))),
  };
}

function copyOf(item: KubernetesObject, nth: number): KubernetesObject {
  if (nth === 0) return item;
  const { name = "", uid = "" } = item.metadata ?? {};
  const ownNames = new RegExp(`"(${name}|${uid}|node\\d+)"`, "g");
  return JSON.parse(JSON.stringify(item).replace(ownNames, `"$1-${nth}"`)) as KubernetesObject;
}
