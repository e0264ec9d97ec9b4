import type { z } from "zod";
import { didYouMean } from "../suggest";
import { isOutput } from "./late";

export interface Place {
  file: string;
  line?: number;
}

export interface Problem {
  path: PropertyKey[];
  /** The fault and the fix. It never repeats the value, which may be a secret in the wrong place. */
  message: string;
  place?: Place;
  /** One that mends it. */
  command?: string;
}

/** Nobody reads more, so a check that has found more than these may stop. */
export const mostProblems = 50;

export class SettingsError extends Error {
  /** Pulumi prints an error with this mark as it prints its own RunError: without a stack. */
  readonly __pulumiRunError = true;
  readonly problems: Problem[];

  /** `isPartial` says that there may be more problems than those listed. */
  constructor(
    found: Problem[],
    readonly isPartial = found.length > mostProblems,
  ) {
    const problems = found.slice(0, mostProblems);
    const count = `${isPartial ? "at least " : ""}${problems.length} ${problems.length === 1 ? "problem" : "problems"}`;
    super([`The configuration has ${count}:`, ...problems.map((problem) => `  ${formatProblem(problem)}`)].join("\n"));
    this.problems = problems;
  }
}

export function formatProblem({ path, message, place, command }: Problem): string {
  const line = `${formatPath(path).slice(0, 500)}: ${message}${place ? ` (${formatPlace(place)})` : ""}`;
  return command ? `${line}\n    ${command}` : line;
}

export function formatPlace({ file, line }: Place): string {
  return line ? `${file}:${line}` : file;
}

/** Parsed settings, or else their problems. */
export function check<T>(schema: z.ZodType<T>, input: unknown): { data?: T; problems: Problem[] } {
  const { data, error } = schema.safeParse(input, { error: describe, reportInput: true });
  const problems = error?.issues.slice(0, mostProblems + 1).flatMap(toProblems) ?? [];
  return { data, problems: problems.map(({ path, message }) => ({ path, message })) };
}

/** Parses settings, or throws every problem in them at once. */
export function parseOrThrow<T>(schema: z.ZodType<T>, input: unknown): T {
  const { data, problems } = check(schema, input);
  if (problems.length > 0) throw new SettingsError(problems);
  return data as T;
}

/** Hands a rule's findings to zod, which puts the enclosing path before each. */
export function report(context: z.core.$RefinementCtx, problems: Problem[]): void {
  for (const problem of problems) context.addIssue({ code: "custom", ...problem });
}

export function under(parent: PropertyKey[], problems: Problem[]): Problem[] {
  return problems.map(({ path, message }) => ({ path: [...parent, ...path], message }));
}

/** The spelling that `pulumi config set --path` takes. */
export function formatPath(path: PropertyKey[]): string {
  return path
    .map((step) => (typeof step === "string" && /^[\w-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`))
    .join("")
    .replace(/^\./, "");
}

const notPlain = "is a secret or an Output, which this setting cannot be; give a plain value";

const kinds: Record<string, string> = { string: "text", array: "a list", object: "a map", record: "a map" };

export function wrongType(input: unknown, expected: string): string {
  if (input === undefined) return `is missing; set it to ${expected}`;
  if (input === null || input === "") return `is empty; set it to ${expected}, or remove the key if it is optional`;
  if (typeof input === "string" && input.includes("\u00a0")) return "holds a no-break space; retype it as a plain one";
  return `must be ${expected}`;
}

function describe(issue: z.core.$ZodRawIssue): string | undefined {
  const retyped = typeof issue.input === "number" || typeof issue.input === "boolean";
  switch (issue.code) {
    case "invalid_type":
      // 2023.10 and 01234567 have lost a digit by now, so the text is never guessed back.
      if (issue.expected === "string" && retyped)
        return `must be text, but was read as a ${typeof issue.input}; quote it`;
      return wrongType(issue.input, kinds[issue.expected] ?? `a ${issue.expected}`);
    case "invalid_value": {
      const choices = issue.values.map((value) => JSON.stringify(value)).join(", ");
      return wrongType(issue.input, `one of ${choices}${retyped ? " (with the quotes)" : ""}`);
    }
    default:
      return undefined;
  }
}

function toProblems(issue: z.core.$ZodIssue): Problem[] {
  const nested = (issues: z.core.$ZodIssue[]): Problem[] => under(issue.path, issues.flatMap(toProblems));
  if (isOutput(issue.input)) return [{ path: issue.path, message: notPlain }];
  switch (issue.code) {
    case "unrecognized_keys":
      return issue.keys.slice(0, mostProblems + 1).map((key) => unknownKey(issue, key));
    case "invalid_key":
      return nested(issue.issues);
    case "invalid_union": {
      const nearest = issue.errors.filter(hasTheRightType).sort((a, b) => distance(a) - distance(b))[0];
      return nearest ? nested(nearest) : [issue];
    }
    default:
      return [issue];
  }
}

/** Those of a reference to a Secret, which stands wherever a password may. */
const referenceKeys = "secret, key";

/** `section` leaves the list of its keys as the issue's message. */
function unknownKey({ path, input, message: known }: z.core.$ZodIssueUnrecognizedKeys, key: string): Problem {
  const guess = didYouMean(key, known.split(", "));
  if (guess) return { path: [...path, key], message: `is not a setting; did you mean "${guess}"?` };
  // YAML reads the unquoted password {hunter2} as a key with no value.
  if (known === referenceKeys && (input?.[key] ?? "") === "")
    return {
      path,
      message: `has an unknown key with no value; quote text that starts with "{", or use one of: ${known}`,
    };
  return { path: [...path, key], message: `is not a setting; remove it, or use one of: ${known}` };
}

function hasTheRightType(branch: z.core.$ZodIssue[]): boolean {
  return !branch.some((issue) => issue.path.length === 0 && issue.code === "invalid_type");
}

function distance(branch: z.core.$ZodIssue[]): number {
  return branch.flatMap(toProblems).length;
}
