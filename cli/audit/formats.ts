import { isAbsolute, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { policies, type Severity } from "../../policies/checks";
import type { Audit } from "./audit";

const mostNotes = 20;

/** Code scanning takes a score on the scale of CVSS, and shows the name of its range. */
const scores: Record<Severity, string> = { low: "2.0", medium: "5.5", high: "8.0", critical: "9.5" };

/** What was not checked, for standard error. */
export function notesOn({ skipped, unreadable }: Audit): string[] {
  const some = (lines: string[], rest: string): string[] =>
    lines.length > mostNotes ? [...lines.slice(0, mostNotes), `${lines.length - mostNotes} more ${rest}`] : lines;
  const notes = skipped.map(({ file, reason }) => `${file}: skipped, since ${reason}.`);
  return [
    ...some(unreadable, "files cannot be read."),
    ...some(notes, "files were skipped; --json lists them all."),
  ].map(printable);
}

export function asText({ objects, findings, counts, omitted, unreadable }: Audit): string {
  const lines = findings.map(({ file, line, level, policy, message }) =>
    printable(`${file}:${line}: ${level} [${policy}] ${message}`),
  );
  const summary = [
    `${objects} ${objects === 1 ? "object" : "objects"} checked: ${counts.mandatory} mandatory, ${counts.advisory} advisory.`,
    ...(omitted > 0 ? [`${omitted} of them are not listed.`] : []),
    ...(unreadable.length > 0 ? [`${unreadable.length} of the files could not be read.`] : []),
  ];
  return [...lines, summary.join(" ")].join("\n");
}

export function asJson({ findings, omitted, skipped, unreadable }: Audit): object {
  const rows = findings.map(({ policy, check, level, file, line, kind, name, container = null, message }) => ({
    policy,
    check,
    level,
    file,
    line,
    kind,
    name,
    container,
    message,
  }));
  return { findings: rows, omitted, skipped, unreadable };
}

export function asSarif({ findings, unreadable }: Audit): string {
  const rules = policies.map(({ name, displayName, description, severity, url, remediationSteps }) => ({
    id: name,
    shortDescription: { text: displayName },
    fullDescription: { text: description },
    help: { text: `${remediationSteps} See "${name}" in docs/policies.md.` },
    helpUri: url,
    properties: { tags: ["security"], "security-severity": scores[severity] },
  }));
  const results = findings.map(({ policy, level, message, file, line }) => ({
    ruleId: policy,
    level: level === "mandatory" ? "error" : "warning",
    message: { text: asSarifText(message) },
    locations: [{ physicalLocation: { artifactLocation: { uri: uriOf(file) }, region: { startLine: line } } }],
  }));
  const invocations = [{ executionSuccessful: unreadable.length === 0 }];
  const run = { tool: { driver: { name: "computectl audit", rules } }, invocations, results };
  return JSON.stringify({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] });
}

/** In a SARIF message, [a](b) is a link and {0} a placeholder. */
function asSarifText(message: string): string {
  return message.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&");
}

function uriOf(file: string): string {
  return isAbsolute(file) ? pathToFileURL(file).href : file.split(sep).map(encodeURIComponent).join("/");
}

/** A name in a manifest must not be able to start a line of its own, or drive the terminal. */
function printable(line: string): string {
  return line.replace(/\p{Cc}/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
