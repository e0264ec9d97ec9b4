import { isCredential, namesCredential } from "../model/credentials";
import type { Field } from "../model/field";
import { eachContainer } from "../model/pod";
import type { Inspection, Policy } from "../model/policy";
import { isBlank, isPointer } from "../model/references";

// `name = value` or `name: value`, at the start of a line or of an entry in JSON. The value is caught twice: a
// comma ends it in JSON, but may be part of a reference.
const SETTING =
  /(?:^[\s-]*(?:export )?["']?|[{,] ?")([\w.-]{1,100})["']?[ \t]{0,80}[=:][ \t]*(\\?["']|)(?=([^\s"']{0,200}))([^\s"',]*)/g;
/** Where a pattern has a group, that is the credential, which may be a blank. */
const SIGNATURES: [description: string, pattern: RegExp][] = [
  ["a URL with a password", /:\/\/[^\s/:@"]{0,200}:(?![$<{%])([^\s/@"]{1,200})@/g],
  ["a Ceph key", /(?<![\w+/])AQ[A-Za-z0-9+/]{36}==/g],
  ["a VRRP password", /^\s*auth_pass\s+(?![$@])(\S.*)/g],
];
/** A script that looks for a key, or wraps a variable as one, has the first line with no key after it. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY( BLOCK)?-----(?:\\[rn]|[\s"',+#\\]|echo |- ){0,200}(?:[A-Za-z-]{1,20}: |[A-Za-z\d+/][\w+/-]{11})/;

export const plainCredentials: Policy = {
  name: "plain-credentials",
  displayName: "Credentials are kept in Secrets",
  description: "Credentials are kept in Secrets, not in a ConfigMap or a literal variable.",
  level: "mandatory",
  severity: "high",
  url: "https://kubernetes.io/docs/concepts/security/secrets-good-practices/",
  remediationSteps:
    "Move the value into a Secret, and mount that or refer to it with secretKeyRef. If the value was ever deployed, change it.",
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
  if (PRIVATE_KEY.test(text)) return "a private key";
  const lines = text.split("\n");
  const line = lines.findIndex((candidate) => setsCredential(candidate, isProgram));
  return signatureIn(lines) ?? (line >= 0 ? `a credential on its line ${line + 1}` : undefined);
}

/** In a program, a value without quotes is an expression. */
function setsCredential(line: string, isProgram: boolean): boolean {
  return [...line.matchAll(SETTING)].some(
    ([, name = "", quote, word = "", value = ""]) =>
      (quote !== "" || !isProgram) && isCredential(name, value) && !isPointer(word),
  );
}

function signatureIn(lines: string[]): string | undefined {
  const isIn = (line: string, pattern: RegExp): boolean =>
    [...line.matchAll(pattern)].some(([whole, value = whole]) => !isBlank(value));
  return SIGNATURES.find(([, pattern]) => lines.some((line) => isIn(line, pattern)))?.[0];
}
