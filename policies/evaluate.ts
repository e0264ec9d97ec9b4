import { type FieldPath, UnreadableField } from "./model/field";
import { matchesName } from "./model/names";
import type { Inspection, Policy, Settings, Violation } from "./model/policy";
import type { Resource } from "./model/resource";

export interface Finding {
  policy: string;
  check: string;
  level: "mandatory" | "advisory";
  kind: string;
  name: string;
  container?: string;
  path: FieldPath;
  message: string;
}

/** What one policy has against one object. It fails closed: a field that a check needs and cannot read is a finding. */
export function evaluate(policy: Policy, resource: Resource, settings: Settings): Finding[] {
  const level = settings.levels[policy.name] ?? policy.level;
  if (level === "disabled" || isExempt(policy, resource, settings)) return [];

  const violations: Violation[] = [];
  const unreadable = new Set<string>();
  const inspection: Inspection = {
    resource,
    settings,
    report: (violation) => violations.push(violation),
    attempt: (check, inspect) => {
      try {
        inspect();
      } catch (error) {
        if (!(error instanceof UnreadableField)) throw error;
        const { field, message } = error;
        if (!unreadable.has(field.toString())) violations.push({ check, field, problem: message });
        unreadable.add(field.toString());
      }
    },
  };
  inspection.attempt(policy.name, () => policy.inspect(inspection));

  return violations.map(({ check = policy.name, container, field, problem }) => {
    const subject = container === undefined ? resource.toString() : `${resource.toString()}, container ${container}`;
    const sentences = [`${subject}: ${field.toString()} ${problem}`];
    if (!policy.hasOwnGrants && resource.identity) {
      const exemption = { namespace: resource.identity.namespace, object: resource.pattern, reason: "why it is safe" };
      sentences.push(`To allow it as it is, add to "${policy.name}".exempt: ${JSON.stringify(exemption)}`);
    }
    const { kind, name } = resource.label;
    return { policy: policy.name, check, level, kind, name, container, path: field.path, message: sentences.join(" ") };
  });
}

function isExempt(policy: Policy, { identity }: Resource, settings: Settings): boolean {
  return (settings.exemptions[policy.name] ?? []).some(
    ({ namespace, object }) => namespace === identity?.namespace && matchesName(object, identity.object),
  );
}
