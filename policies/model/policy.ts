import type { Field } from "./field";
import type { Resource } from "./resource";

export type Labels = Record<string, string>;

export type Level = "mandatory" | "advisory" | "disabled";

export type Severity = "low" | "medium" | "high" | "critical";

export interface Policy {
  name: string;
  displayName: string;
  description: string;
  level: Level;
  /** How much harm a violation can do. Only the level decides whether it stops an update. */
  severity: Severity;
  /** The upstream page that explains what is checked. */
  url: string;
  /** For a catalogue of the policies. Pulumi's CLI does not show it, so each violation gives its own fix. */
  remediationSteps: string;
  /** The published standard that it enforces. */
  framework?: { name: string; version: string; reference: string; specification: string };
  /** Set where exempting a whole object would be too coarse. */
  hasOwnGrants?: true;
  inspect: (inspection: Inspection) => void;
}

export interface Inspection {
  resource: Resource;
  settings: Settings;
  report: (violation: Violation) => void;
  /** Runs a part of a policy on its own, so that an unreadable field in it hides nothing in the other parts. */
  attempt: (check: string, inspect: () => void) => void;
}

export interface Violation {
  /** Defaults to the policy's name. */
  check?: string;
  container?: string;
  field: Field;
  /** Continues a sentence that starts with the field's path, and gives the fix. It quotes no value that may be secret. */
  problem: string;
  remedy?: Remedy;
}

/** How a grants file could allow a privilege. */
export interface Remedy {
  /** In words, to follow the problem. */
  advice: string;
  grant?: Grant;
  /** The built-in grants that are off, and have it. */
  switches: string[];
}

/** A grants file with its defaults filled in. */
export interface Settings {
  levels: Record<string, Level>;
  exemptions: Record<string, Exemption[]>;
  approvedSelectors: Record<string, Labels> & { hypervisors: Labels };
  grants: Grant[];
  /** The built-in grants that are switched off, by name, for a violation to point at. */
  dormantGrants: Record<string, Grant[]>;
  /** What the file says and probably does not mean. */
  warnings: string[];
}

/** What a suggested grant or exemption has for its reason. */
export const placeholderReasons = { grant: "why it is needed", exemption: "why it is safe" };

export interface Grant {
  namespace: string;
  workload: string;
  containers: string[];
  nodeSelector: Labels;
  allow: string[];
  reason: string;
}

export interface Exemption {
  namespace: string;
  object: string;
  reason: string;
}
