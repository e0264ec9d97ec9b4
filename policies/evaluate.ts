import { type FieldPath, UnreadableField } from "./model/field";
import { matchesName } from "./model/names";
import {
  type Exemption,
  type Inspection,
  placeholderReasons,
  type Policy,
  type Remedy,
  type Settings,
  type Violation,
} from "./model/policy";
import type { Resource } from "./model/resource";
import { policies } from "./rules";

export interface Finding {
  policy: string;
  check: string;
  level: "mandatory" | "advisory";
  kind: string;
  name: string;
  container?: string;
  path: FieldPath;
  /** What is wrong. */
  fault: string;
  /** The fault, and how to allow it. */
  message: string;
  remedy?: Remedy;
  exemption?: Exemption;
}

type Description = Pick<Finding, "fault" | "message" | "exemption">;

/** In characters. Every finding takes some, a repeated one too, so one object has a few hundred at most. */
const room = { all: 300_000, eachFinding: 500, longestMessage: 4000 };

class OutOfRoom extends Error {}

export function findingsOf(resources: Resource[], settings: Settings): Finding[] {
  return resources.flatMap((resource) => policies.flatMap((policy) => evaluate(policy, resource, settings)));
}

/** What one policy has against one object. It fails closed: a field that a check needs and cannot read is a finding. */
export function evaluate(policy: Policy, resource: Resource, settings: Settings): Finding[] {
  const level = settings.levels[policy.name] ?? policy.level;
  if (level === "disabled" || isExempt(policy, resource, settings)) return [];

  const findings: Finding[] = [];
  const unreadable = new Set<string>();
  let left = room.all;
  const add = ({ check = policy.name, container, field, remedy }: Violation, described: Description): void => {
    const { kind, name } = resource.label;
    const texts = { ...described, fault: cut(described.fault), message: cut(described.message) };
    findings.push({ policy: policy.name, check, level, kind, name, container, path: field.path, remedy, ...texts });
  };
  const report = (violation: Violation, isRepeated = false): void => {
    if (left < 0) throw new OutOfRoom();
    const described = describe(violation, policy, resource);
    left -= room.eachFinding + described.message.length;
    if (!isRepeated) add(violation, described);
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
    const fault = `${resource.toString()}: has too many findings to list. Fix these, and check again.`;
    add({ field: resource.root, problem: fault }, { fault, message: fault });
  }
  return findings;
}

function cut(text: string): string {
  return text.length > room.longestMessage ? `${text.slice(0, room.longestMessage)}…` : text;
}

function describe({ container, field, problem, remedy }: Violation, policy: Policy, resource: Resource): Description {
  const subject = container === undefined ? resource.toString() : `${resource.toString()}, container ${container}`;
  const fault = `${subject}: ${field.toString()} ${problem}`;
  if (policy.hasOwnGrants || !resource.identity)
    return { fault, message: remedy ? `${fault} ${remedy.advice}` : fault };
  const { namespace } = resource.identity;
  const exemption = { namespace, object: resource.pattern, reason: placeholderReasons.exemption };
  const message = `${fault} To allow it as it is, add to "${policy.name}".exempt: ${JSON.stringify(exemption)}`;
  return { fault, message, exemption };
}

function isExempt(policy: Policy, { identity }: Resource, settings: Settings): boolean {
  return (settings.exemptions[policy.name] ?? []).some(
    ({ namespace, object }) => namespace === identity?.namespace && matchesName(object, identity.object),
  );
}
