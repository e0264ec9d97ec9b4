import type { Grant, Level, Settings } from "../model/policy";
import { policies } from "../rules";
import {
  type BuiltInGrant,
  defaultExemptions,
  defaultGrants,
  defaultNamespace,
  defaultSelectors,
  optionalGrants,
} from "./built-in";
import { doubtsAbout } from "./doubts";
import { grantsFile, type Section } from "./schema";

export class InvalidGrants extends Error {
  // Pulumi prints an error's stack, and the fault is in the file, not in the code.
  override stack = this.message;
}

/** Enough for about 3,000 grants. */
const mostValues = 50_000;
const mostProblems = 50;

/** Checks the contents of a grants file and fills in the defaults. `{}` gives the default grants. */
export function parseSettings(contents: unknown): Settings {
  if (valuesIn(contents) > mostValues) {
    throw new InvalidGrants(`The grants file has over ${mostValues} values. Name workloads by a prefix and "*".`);
  }
  const parsed = grantsFile.safeParse(contents);
  if (!parsed.success) {
    const problems = parsed.error.issues.map(({ path, message }) => `${path.join(".") || "top level"}: ${message}`);
    throw new InvalidGrants(["The grants file is not valid:", ...theFirstOf(problems)].join("\n  "));
  }
  const file = parsed.data;
  const sections: Record<string, Section | undefined> = file;
  const { namespace = defaultNamespace, builtIn = {}, grants = [] } = file["privileged-scope"] ?? {};
  const approvedSelectors = { ...defaultSelectors, ...file["node-selector"]?.approved };

  const inEach = <T extends object>(one: T): (T & { namespace: string })[] =>
    [namespace].flat().map((name) => ({ ...one, namespace: name }));
  const place = ({ nodes, ...grant }: BuiltInGrant): Grant[] =>
    inEach({ ...grant, nodeSelector: approvedSelectors[nodes] });
  const warnings = theFirstOf([
    ...doubtsAbout("privileged-scope.grants", grants),
    ...policies.flatMap(({ name }) => [...doubtsAbout(`${name}.exempt`, sections[name]?.exempt)]),
  ]);
  const settings: Settings = {
    levels: {},
    exemptions: {},
    approvedSelectors,
    grants: [...grants],
    dormantGrants: {},
    warnings,
  };
  for (const [name, group] of Object.entries({ ...defaultGrants, ...optionalGrants })) {
    if (builtIn[name] ?? name in defaultGrants) settings.grants.push(...group.flatMap(place));
    else settings.dormantGrants[name] = group.flatMap(place);
  }
  for (const { name, level } of policies) {
    settings.levels[name] = levelOf(sections[name]) ?? levelOf(file.all) ?? level;
    // The engine sends a section for every policy, so only what a section changes can end the default exemptions.
    const defaults = settings.levels[name] === level ? (defaultExemptions[name] ?? []) : [];
    settings.exemptions[name] = sections[name]?.exempt ?? defaults.flatMap(inEach);
  }
  return settings;
}

function valuesIn(value: unknown): number {
  const children = typeof value === "object" ? Object.values(value ?? {}) : [];
  return children.reduce((sum: number, child) => sum + valuesIn(child), 1);
}

function theFirstOf(problems: string[]): string[] {
  const shown = problems.slice(0, mostProblems).map((problem) => problem.slice(0, 2000));
  return problems.length > mostProblems ? [...shown, `and ${problems.length - mostProblems} more.`] : shown;
}

/** No policy rewrites a pod, since that would move or restart it. As in the engine, "remediate" then blocks. */
function levelOf(section: Section | undefined): Level | undefined {
  return section?.enforcementLevel === "remediate" ? "mandatory" : section?.enforcementLevel;
}
