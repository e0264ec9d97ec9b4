import type { Field } from "../model/field";
import type { Policy } from "../model/policy";

const BUILT_IN_READERS = ["cluster-admin", "admin", "edit"];

export const secretAccess: Policy = {
  name: "secret-access",
  description: "No role reads every Secret.",
  level: "mandatory",
  inspect({ resource: { kind, root }, report, attempt }) {
    if (kind === "Role" || kind === "ClusterRole") {
      for (const field of root.get("rules").items()) {
        attempt("rules", () => {
          if (!readsEverySecret(field)) return;
          report({ check: "rules", field, problem: "reads every Secret. List those that it needs in resourceNames." });
        });
      }
    }
    if (kind === "RoleBinding" || kind === "ClusterRoleBinding") {
      const field = root.get("roleRef");
      if (field.get("kind").text() !== "ClusterRole" || !BUILT_IN_READERS.includes(field.get("name").text())) return;
      report({ check: "roleRef", field, problem: "is a built-in role that reads every Secret. Bind a narrower one." });
    }
  },
};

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
