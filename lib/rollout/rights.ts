// What the identity of a rollout must be allowed. It is asked first, so that no rollout ends halfway for want of one.
import type { Client, Right } from "../kube/client";
import { rolloutLease } from "./lease";
import type { Source } from "./rotation";

function to(verbs: string[], object: Omit<Right, "verb">): Right[] {
  return verbs.map((verb) => ({ verb, ...object }));
}

const leases = { group: "coordination.k8s.io", resource: "leases" };

const needed = [
  ...to(["get", "list", "watch"], { resource: "nodes", isClusterWide: true }),
  ...to(["list", "watch", "create", "delete"], { resource: "pods" }),
  ...to(["get", "create"], { resource: "pods", subresource: "exec" }),
  ...to(["list", "watch"], { resource: "events" }),
  ...to(["list", "watch"], { group: "apps", resource: "daemonsets" }),
  ...to(["list"], { group: "apps", resource: "controllerrevisions" }),
  ...to(["create"], leases),
  ...to(["get", "update"], { ...leases, name: rolloutLease }),
];

/** Each as `kubectl auth can-i` takes it. */
export async function missingRights(client: Client): Promise<string[]> {
  const allowed = await Promise.all(needed.map((right) => client.may(right)));
  return needed
    .filter((_, index) => !allowed[index])
    .map(({ verb, resource, subresource }) => `${verb} ${resource}${subresource ? `/${subresource}` : ""}`);
}

export function rightsToRead(sources: Source[]): string[] {
  return sources.map(({ kind, name }) => `get ${kind.toLowerCase()}s/${name}`);
}

export function lackOf(rights: string[]): string {
  const fix = "Grant that in the stack's namespace, and for nodes in the cluster; docs/rollouts.md lists all rights.";
  return `This identity may not ${rights.join(", ")}, which the rollout needs. ${fix}`;
}
