import type { Daemon } from "../daemon";
import { type Manifest, metadata } from "./manifest";
import type { Rule } from "./snapshot";

/** A daemon's account, with a Role only if it has rules. */
export function accessFor({ name }: Daemon, namespace: string, needed: Rule[]): Manifest[] {
  const rules = [...new Map(needed.map((rule) => [JSON.stringify(rule), rule])).values()];
  const account = { apiVersion: "v1", kind: "ServiceAccount", metadata: metadata(name, namespace) };
  if (rules.length === 0) return [account];

  const apiGroup = "rbac.authorization.k8s.io";
  const role = { apiVersion: `${apiGroup}/v1`, kind: "Role", metadata: metadata(name, namespace), rules };
  const binding = {
    apiVersion: `${apiGroup}/v1`,
    kind: "RoleBinding",
    metadata: metadata(name, namespace),
    roleRef: { apiGroup, kind: "Role", name },
    subjects: [{ kind: "ServiceAccount", name, namespace }],
    after: [role],
  };
  return [account, binding];
}
