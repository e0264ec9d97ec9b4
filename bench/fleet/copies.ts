// Lists in which each node, with its pods and its Lease, stands many times. A client cannot tell them from those of a large
// fleet, and the API server need not hold one.
import type { KubernetesObject, V1Node } from "@kubernetes/client-node";
import { nameOf } from "../../lib/kube/mirror";
import { nodeOf } from "../../lib/kube/pods";
import { systemUuidOf } from "./objects";

export interface List {
  metadata: { resourceVersion: string; continue?: string };
  items: KubernetesObject[];
}

export class Copies {
  /** How often each node stands in a list. */
  times = 1;
  /** Nodes that stand there once, so that what happens to them happens to no other. */
  singles: string[] = [];

  /** The page that the query asks for. The first copy of each object is the object itself. */
  page({ items, ...list }: List, query: URLSearchParams): List {
    const copied = items.filter((item) => this.isCopied(item));
    const [total, first] = [items.length + copied.length * (this.times - 1), Number(query.get("continue"))];
    const end = Math.min(total, first + Number(query.get("limit") ?? total));
    const at = (index: number): KubernetesObject => {
      const beyond = index - items.length;
      return items[index] ?? copyOf(copied[beyond % copied.length] ?? {}, 1 + Math.floor(beyond / copied.length));
    };
    return {
      ...list,
      metadata: { ...list.metadata, continue: end < total ? String(end) : undefined },
      items: Array.from({ length: end - first }, (_, offset) => at(first + offset)),
    };
  }

  /** A line of a watch, and the same for each copy. */
  events(line: string): string {
    const { type, object } = JSON.parse(line) as { type: string; object: KubernetesObject };
    const length = this.isCopied(object) ? this.times : 1;
    return Array.from({ length }, (_, nth) => `${JSON.stringify({ type, object: copyOf(object, nth) })}\n`).join("");
  }

  /** Of these nodes and their copies. */
  names(nodes: string[]): string[] {
    const copied = nodes.filter((node) => !this.singles.includes(node));
    const rounds = Array.from({ length: this.times - 1 }, (_, index) => copied.map((node) => `${node}-${index + 1}`));
    return [...nodes, ...rounds.flat()];
  }

  private isCopied(item: KubernetesObject): boolean {
    const node = nodeOf(item) || nameOf(item);
    return node !== "" && !this.singles.includes(node);
  }
}

export function copyOf(item: KubernetesObject, nth: number): KubernetesObject {
  if (nth === 0) return item;
  const { name = "", uid = "" } = item.metadata ?? {};
  const ownNames = new RegExp(`"(${name}|${uid}|node\\d+)"`, "g");
  const copy = JSON.parse(JSON.stringify(item).replace(ownNames, `"$1-${nth}"`)) as V1Node;
  if (copy.status?.nodeInfo) copy.status.nodeInfo.systemUUID = systemUuidOf(nameOf(copy));
  return copy;
}
