import type { Daemon } from "../daemon";
import { groups } from "../groups";
import { type Manifest, metadata } from "./manifest";
import type { Rule } from "./snapshot";

/** A daemon's account, with a Role in each namespace where it has rules, and a ClusterRole for the rest. */
export function accessFor({ name }: Pick<Daemon, "name">, namespace: string, needed: Rule[]): Manifest[] {
  const distinct = [...new Map(needed.map((rule) => [JSON.stringify(rule), rule])).values()];
  const account = { apiVersion: "v1", kind: "ServiceAccount", metadata: metadata(name, namespace) };
  const homeOf = (rule: Rule): string | undefined => (rule.isClusterWide ? undefined : (rule.namespace ?? namespace));
  const bindings = groups(distinct, (rule) => homeOf(rule) ?? "").map((rules) => {
    const home = homeOf(rules[0]);
    const kind = home ? "Role" : "ClusterRole";
    // Another stack may need a Role there too, and this one may need one in several namespaces.
    const roleName = home === namespace ? name : [name, namespace, ...(home ? [home] : [])].join(".");
    const apiGroup = "rbac.authorization.k8s.io";
    const role = {
      apiVersion: `${apiGroup}/v1`,
      kind,
      metadata: metadata(roleName, home),
      rules: rules.map(({ apiGroups, resources, resourceNames, verbs }) => ({
        apiGroups,
        resources,
        ...(resourceNames && { resourceNames }),
        verbs,
      })),
    };
    return {
      apiVersion: `${apiGroup}/v1`,
      kind: `${kind}Binding`,
      metadata: metadata(roleName, home),
      roleRef: { apiGroup, kind, name: roleName },
      subjects: [{ kind: "ServiceAccount", name, namespace }],
      after: [role],
    };
  });
  return [account, ...bindings];
}
