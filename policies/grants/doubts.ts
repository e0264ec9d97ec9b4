// What a grants file may say, and probably does not mean.
import { placeholderReasons } from "../model/policy";
import { podKinds } from "../model/pod";
import { isPossible } from "../rules/privileged-scope/privileges";

const judgedKinds = [
  ...podKinds,
  ...["ConfigMap", "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "Certificate", "Release"],
];

interface Entry {
  workload?: string;
  object?: string;
  allow?: string[];
  reason: string;
}

/** Each doubt about a list of grants or of exemptions, with its path. */
export function* doubtsAbout(path: string, entries: Entry[] = []): Iterable<string> {
  for (const [index, { workload, object, allow = [], reason }] of entries.entries()) {
    const [field, kinds] = workload ? ["workload", podKinds] : ["object", judgedKinds];
    if (!kinds.includes((workload ?? object ?? "").replace(/\/.*/, ""))) {
      yield `${path}.${index}.${field}: its kind is none of ${kinds.join(", ")}. Unless it is a custom kind, correct it.`;
    }
    for (const [position, privilege] of allow.entries()) {
      if (isPossible(privilege)) continue;
      yield `${path}.${index}.allow.${position}: ${JSON.stringify(privilege.slice(0, 100))} is not a known privilege. Copy its spelling from the policy violation.`;
    }
    if (Object.values(placeholderReasons).includes(reason.toLowerCase())) {
      yield `${path}.${index}.reason: is still the placeholder. Write the real reason.`;
    }
  }
}
