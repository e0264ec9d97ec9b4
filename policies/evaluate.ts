import { type FieldPath, UnreadableField } from "./model/field";
import { matchesName } from "./model/names";
import { type Inspection, placeholderReasons, type Policy, type Settings, type Violation } from "./model/policy";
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

/** In characters. Every finding takes some, a repeated one too, so one object has a few hundred at most. */
const room = { all: 300_000, eachFinding: 500, longestMessage: 4000 };

class OutOfRoom extends Error {}

/** What one policy has against one object. It fails closed: a field that a check needs and cannot read is a finding. */
export function evaluate(policy: Policy, resource: Resource, settings: Settings): Finding[] {
  const level = settings.levels[policy.name] ?? policy.level;
  if (level === "disabled" || isExempt(policy, resource, settings)) return [];

  const findings: Finding[] = [];
  const unreadable = new Set<string>();
  let left = room.all;
  const add = ({ check = policy.name, container, field }: Omit<Violation, "problem">, text: string): void => {
    const { kind, name } = resource.label;
    const message = text.length > room.longestMessage ? `${text.slice(0, room.longestMessage)}…` : text;
    findings.push({ policy: policy.name, check, level, kind, name, container, path: field.path, message });
  };
  const report = (violation: Violation, isRepeated = false): void => {
    if (left < 0) throw new OutOfRoom();
    const message = describe(violation, policy, resource);
    left -= room.eachFinding + message.length;
    if (!isRepeated) add(violation, message);
  };
  const attempt: Inspection["attempt"] = (check, inspect) => {
    try {
      inspect();
    } catch (error) {
      if (!(error instanceof UnreadableField)) throw error;
      const { field, message } = error;
      report({ check, field, problem: message }, unreadable.has(field.toString()));
      unreadable.add(field.toString());
    }
  };
  try {
    attempt(policy.name, () => policy.inspect({ resource, settings, report, attempt }));
  } catch (error) {
    if (!(error instanceof OutOfRoom)) throw error;
    add({ field: resource.root }, `${resource.toString()}: has too many findings to list. Fix these, and check again.`);
  }
  return findings;
}

function describe({ container, field, problem }: Violation, policy: Policy, resource: Resource): string {
  const subject = container === undefined ? resource.toString() : `${resource.toString()}, container ${container}`;
  const sentence = `${subject}: ${field.toString()} ${problem}`;
  if (policy.hasOwnGrants || !resource.identity) return sentence;
  const { namespace } = resource.identity;
  const exemption = { namespace, object: resource.pattern, reason: placeholderReasons.exemption };
  return `${sentence} To allow it as it is, add to "${policy.name}".exempt: ${JSON.stringify(exemption)}`;
}

function isExempt(policy: Policy, { identity }: Resource, settings: Settings): boolean {
  return (settings.exemptions[policy.name] ?? []).some(
    ({ namespace, object }) => namespace === identity?.namespace && matchesName(object, identity.object),
  );
}
