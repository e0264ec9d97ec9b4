import type { z } from "zod";
import { section, toggle } from "../../lib/settings/fields";
import { parseOrThrow } from "../../lib/settings/problems";
import { certificateDuration, duration, issuerRef, secondsOf, type Signers } from "../../lib/settings/signers";
import { site } from "../../lib/settings/site";

const ca = section({
  duration: duration("1h")
    .default("87600h")
    .describe("The lifetime of a CA's certificate. A renewal keeps the CA's key."),
  renewBefore: duration("5m").default("8760h").describe("How long before it expires a CA's certificate is renewed."),
});

export const issuers = section({
  api: issuerRef.optional().describe("An existing issuer for libvirt's API and migrations, instead of `libvirt-api`."),
  vnc: issuerRef.optional().describe("An existing issuer for consoles, instead of `libvirt-vnc`."),
  certificateDuration,
  ca: ca.prefault({}).describe("The lifetimes of the certificate authorities (CAs) that the stack creates."),
  admissionPolicy: toggle
    .default(true)
    .describe(
      "Adds an admission policy that lets nodes request only short-lived leaf certificates from these issuers. Needs Kubernetes 1.30.",
    ),
}).superRefine((settings, context) => {
  const problem = (path: string[], message: string): void => {
    context.addIssue({ code: "custom", path, message });
  };
  const { api, vnc } = signersOf(settings);
  if (api.name === vnc.name && api.kind === vnc.kind && api.group === vnc.group) {
    problem(["vnc"], "is the issuer of the API too, so a console client could control hypervisors; use another");
  }
  if (settings.api && settings.vnc) return;
  const renewBefore = secondsOf(settings.ca.renewBefore);
  if (renewBefore <= secondsOf(settings.certificateDuration)) {
    problem(["ca", "renewBefore"], "must be longer than certificateDuration, or a node could hold an expired CA");
  } else if (renewBefore >= secondsOf(settings.ca.duration)) {
    problem(["ca", "renewBefore"], "must be shorter than ca.duration, or the CA would renew without end");
  }
});

/** Kubernetes 1.30 is the first with ValidatingAdmissionPolicy in a stable API. A minor version may read "28+". */
export function servesAdmissionPolicy({ minor }: { minor: string }): boolean {
  return parseInt(minor) >= 30;
}

export const purposes = ["api", "vnc"] as const;

export function signersOf(settings: Partial<Signers> & Pick<Signers, "certificateDuration">): Signers {
  const own = (purpose: string): Signers["api"] => issuerRef.parse({ name: `libvirt-${purpose}` });
  return {
    api: settings.api ?? own("api"),
    vnc: settings.vnc ?? own("vnc"),
    certificateDuration: settings.certificateDuration,
  };
}

export const args = section({ namespace: site.namespace, issuers: issuers.prefault({}) });

export type IssuersSettings = z.output<typeof args>;

export function parseIssuers(input: unknown): IssuersSettings {
  return parseOrThrow(args, input);
}
