// What the policies say of the program's own objects, before Pulumi sees any.
import { Field, type Finding, findingsOf, proposalFor, Resource } from "../../policies/checks";
import { groups } from "../groups";
import type { Grants } from "./grants";

/**
 * `computectl impact` sets this. Its preview then goes on after a violation, so that it can show the changes too, and
 * it fails the report itself. An update pays no heed to it.
 */
export const reportVariable = "OPENSTACK_COMPUTE_IMPACT";

const mostListed = 10;
const longestLine = 110;

export interface Verdict {
  findings: Finding[];
  /** Doubts about the grants file, and the first violation of each advisory policy. */
  warnings: string[];
  /** The mandatory violations, and what would allow them. */
  refusal?: string;
}

export class PolicyRefusal extends Error {
  /** Pulumi prints an error with this mark without a stack. */
  readonly __pulumiRunError = true;
}

export function verdictOn(objects: object[], grants: Grants): Verdict {
  const resources = objects.map((object) => new Resource(new Field(object)));
  const findings = findingsOf(resources, grants.settings);
  const refused = findings.filter(({ level }) => level === "mandatory");
  const advice = groups(
    findings.filter(({ level }) => level === "advisory"),
    ({ policy }) => policy,
  ).map(([first, ...rest]) => lineOf(first) + (rest.length > 0 ? ` And ${rest.length} more like it.` : ""));
  return {
    findings,
    warnings: [...grants.settings.warnings.map((warning) => `${grants.name}: ${warning}`), ...advice],
    refusal: refused.length > 0 ? refusalOf(refused, proposalFor(resources, grants.contents), grants) : undefined,
  };
}

/** With `text`, as `violationIn` reads it. */
export function lineOf({ level, policy, fault }: Finding, text = fault): string {
  return `Policy ${policy} (${level}): ${text}`;
}

export function violationIn(line: string): { policy: string; level: string; message: string } | undefined {
  const [, policy, level = "", message = ""] = /^Policy (\S+) \((mandatory|advisory)\): (.*)/s.exec(line) ?? [];
  return policy ? { policy, level, message } : undefined;
}

function refusalOf(refused: Finding[], proposal: object, { name, exists }: Grants): string {
  return [
    "The policies refuse this stack:",
    ...refused.slice(0, mostListed).map((finding) => `  ${lineOf(finding)}`),
    ...(refused.length > mostListed ? [`  And ${refused.length - mostListed} more.`] : []),
    `If the settings are as you mean them, ${exists ? "merge this into" : "save this as"} ${name}:`,
    pasteable(proposal),
  ].join("\n");
}

/** JSON, with one line for each item of a list. */
function pasteable(value: unknown, indent = ""): string {
  const line = JSON.stringify(value);
  if (typeof value !== "object" || value === null || line.length <= longestLine) return line;
  const inner = `${indent}  `;
  if (Array.isArray(value)) return `[\n${value.map((item) => inner + JSON.stringify(item)).join(",\n")}\n${indent}]`;
  const entries = Object.entries(value).map(([key, one]) => `${inner}${JSON.stringify(key)}: ${pasteable(one, inner)}`);
  return `{\n${entries.join(",\n")}\n${indent}}`;
}
