import { isCredential, namesCredential } from "../model/credentials";
import type { Field } from "../model/field";
import { eachContainer } from "../model/pod";
import type { Inspection, Policy } from "../model/policy";

// `name = value` or `name: value`, at the start of a line or of an entry in JSON.
const SETTING = /(?:^[\s-]*(?:export )?["']?|[{,] ?")([\w.-]{1,100})["']?[ \t]{0,80}[=:][ \t]*(["']?)([^\s"',]*)/g;
const SIGNATURES: [description: string, pattern: RegExp][] = [
  ["a private key", /-----BEGIN [A-Z ]{0,20}PRIVATE KEY( BLOCK)?-----/],
  ["a URL with a password", /:\/\/[^\s/:@"]{0,200}:(?![$<{%])[^\s/@"]{1,200}@/],
  ["a Ceph key", /(?<![\w+/])AQ[A-Za-z0-9+/]{36}==/],
  ["a VRRP password", /^\s*auth_pass\s+[^\s$@]/],
];

export const plainCredentials: Policy = {
  name: "plain-credentials",
  description: "Credentials are kept in Secrets, not in a ConfigMap or a literal variable.",
  level: "mandatory",
  inspect(inspection) {
    if (inspection.resource.kind === "ConfigMap") inspectConfigMap(inspection);
    eachContainer(inspection, "env", (container) => {
      for (const variable of container.field.get("env").items()) {
        inspection.attempt("env", () => {
          const field = variable.get("value");
          const found = credentialIn(variable.get("name").text(), field);
          if (!found) return;
          const problem = `holds ${found}. Put it in a Secret and use valueFrom.secretKeyRef.`;
          inspection.report({ check: "env", container: container.name, field, problem });
        });
      }
    });
  },
};

function inspectConfigMap({ resource, report, attempt }: Inspection): void {
  for (const [section, encoding] of [
    ["data", "utf8"],
    ["binaryData", "base64"],
  ] as const) {
    for (const [key, field] of resource.root.get(section).entries()) {
      attempt("configMap", () => {
        const found = credentialIn(key, field, encoding);
        if (found) report({ check: "configMap", field, problem: `holds ${found}. Put it in a Secret.` });
      });
    }
  }
}

/** Describes the credential in a named value, without quoting any of the value. */
function credentialIn(name: string, field: Field, encoding: BufferEncoding = "utf8"): string | undefined {
  // Generated ids are unknown in a first preview. The update, which knows them, is checked before it creates anything.
  if (field.isUnknown && !namesCredential(name)) return undefined;
  const text = Buffer.from(field.text(), encoding).toString();
  if (isCredential(name, text.trim())) return "what its name says is a credential";
  const isProgram = /\.(py|js|rb|pl|lua)$/.test(name) || /^#!(?!.*sh\b)/.test(text);
  const lines = text.split("\n");
  const line = lines.findIndex((candidate) => setsCredential(candidate, isProgram));
  return signatureIn(lines) ?? (line >= 0 ? `a credential on its line ${line + 1}` : undefined);
}

/** In a program, a value without quotes is an expression. */
function setsCredential(line: string, isProgram: boolean): boolean {
  return [...line.matchAll(SETTING)].some(
    ([, name = "", quote, value = ""]) => (quote !== "" || !isProgram) && isCredential(name, value),
  );
}

function signatureIn(lines: string[]): string | undefined {
  return SIGNATURES.find(([, pattern]) => lines.some((line) => pattern.test(line)))?.[0];
}
