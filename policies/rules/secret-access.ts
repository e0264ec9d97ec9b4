import type { Field } from "../model/field";
import type { Policy } from "../model/policy";

// Kubernetes' own ClusterRoles that read every Secret, and the labels that they have.
const BUILT_IN_READERS = [
  ...["cluster-admin", "admin", "edit", "system:aggregate-to-edit", "system:node", "system:kube-controller-manager"],
  "system:controller:generic-garbage-collector",
  "system:controller:namespace-controller",
  "system:controller:resourcequota-controller",
];
const READERS_LABELS = [
  "kubernetes.io/bootstrapping",
  "rbac.authorization.k8s.io/aggregate-to-admin",
  "rbac.authorization.k8s.io/aggregate-to-edit",
];

export const secretAccess: Policy = {
  name: "secret-access",
  displayName: "Roles name the Secrets that they read",
  description: "No role reads every Secret.",
  level: "mandatory",
  severity: "high",
  url: "https://kubernetes.io/docs/concepts/security/rbac-good-practices/",
  remediationSteps:
    "List the Secrets in the rule's resourceNames. In place of a built-in ClusterRole, bind a role that does so.",
  inspect({ resource: { kind, root }, report, attempt }) {
    if (kind === "Role" || kind === "ClusterRole") {
      for (const field of root.get("rules").items()) {
        attempt("rules", () => {
          if (!readsEverySecret(field)) return;
          report({ check: "rules", field, problem: "reads every Secret. List those that it needs in resourceNames." });
        });
      }
      for (const field of root.get("aggregationRule", "clusterRoleSelectors").items()) {
        if (!maySelectReader(field)) continue;
        const problem = "aggregates built-in roles that read every Secret. Select by a label of your own.";
        report({ check: "aggregationRule", field, problem });
      }
    }
    if (kind === "RoleBinding" || kind === "ClusterRoleBinding") {
      const field = root.get("roleRef");
      if (field.get("kind").text() !== "ClusterRole" || !BUILT_IN_READERS.includes(field.get("name").text())) return;
      report({ check: "roleRef", field, problem: "is a built-in role that reads every Secret. Bind a narrower one." });
    }
  },
};

function maySelectReader(selector: Field): boolean {
  const labels = selector.get("matchLabels").entries();
  const expressions = selector.get("matchExpressions").items();
  const demands = expressions.filter((expression) => ["In", "Exists"].includes(expression.get("operator").text()));
  const required = [...labels.map(([key]) => key), ...demands.map((expression) => expression.get("key").text())];
  return required.every((key) => READERS_LABELS.includes(key));
}

function readsEverySecret(rule: Field): boolean {
  const lists = (key: string, ...wanted: string[]): boolean =>
    rule
      .get(key)
      .texts()
      .some((entry) => entry === "*" || wanted.includes(entry));
  // A list or a watch is authorized under the empty name, so that name confines nothing.
  const isConfined = (names: string[]): boolean => names.length > 0 && !names.includes("");
  return (
    lists("resources", "secrets") &&
    lists("apiGroups", "") &&
    lists("verbs", "get", "list", "watch") &&
    !isConfined(rule.get("resourceNames").texts())
  );
}
