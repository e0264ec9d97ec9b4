import { isAbsolute, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { policies } from "../../policies/checks";
import type { Audit } from "./manifests";

export function asText({ objects, findings }: Audit): string {
  const mandatory = findings.filter(({ level }) => level === "mandatory").length;
  const lines = findings.map(({ file, line, level, policy, message }) =>
    printable(`${file}:${line}: ${level} [${policy}] ${message}`),
  );
  const checked = `${objects} ${objects === 1 ? "object" : "objects"} checked`;
  return [...lines, `${checked}: ${mandatory} mandatory, ${findings.length - mandatory} advisory.`].join("\n");
}

export function asJson({ findings }: Audit): string {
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
  return JSON.stringify({ findings: rows }, null, 2);
}

export function asSarif({ findings }: Audit): string {
  const rules = policies.map(({ name, description }) => ({ id: name, shortDescription: { text: description } }));
  const results = findings.map(({ policy, level, message, file, line }) => ({
    ruleId: policy,
    level: level === "mandatory" ? "error" : "warning",
    message: { text: message },
    locations: [{ physicalLocation: { artifactLocation: { uri: uriOf(file) }, region: { startLine: line } } }],
  }));
  const run = { tool: { driver: { name: "computectl audit", rules } }, results };
  return JSON.stringify({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] });
}

function uriOf(file: string): string {
  return isAbsolute(file) ? pathToFileURL(file).href : file.split(sep).map(encodeURIComponent).join("/");
}

/** A name in a manifest must not be able to start a line of its own, or drive the terminal. */
function printable(line: string): string {
  return line.replace(/\p{Cc}/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
