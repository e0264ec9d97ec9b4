import { z } from "zod";
import { atStep, authoritiesOf, spellIssuer, type Trusted } from "../../lib/settings/authorities";
import { section, toggle } from "../../lib/settings/fields";
import { parseOrThrow } from "../../lib/settings/problems";
import {
  certificateDuration,
  duration,
  issuerRef,
  type IssuerRef,
  type Purpose,
  purposes,
  type Rotation,
  rotations,
  secondsOf,
  type Signers,
} from "../../lib/settings/signers";
import { site } from "../../lib/settings/site";

const ca = section({
  duration: duration("1h")
    .default("87600h")
    .describe("The lifetime of a CA's certificate. A renewal keeps the CA's key."),
  renewBefore: duration("5m").default("8760h").describe("How long before it expires a CA's certificate is renewed."),
});

const source = z
  .union([z.enum(["own"]), issuerRef])
  .describe("The issuer of the generation before, if it is another: `own` for the stack's, or an existing issuer.");

const fields = section({
  api: issuerRef.optional().describe("An existing issuer for libvirt's API and migrations, instead of `libvirt-api`."),
  vnc: issuerRef.optional().describe("An existing issuer for consoles, instead of `libvirt-vnc`."),
  certificateDuration,
  rotation: rotations(source),
  ca: ca.prefault({}).describe("The lifetimes of the certificate authorities (CAs) that the stack creates."),
  admissionPolicy: toggle
    .default(true)
    .describe(
      "Limits what nodes may request with an admission policy, which needs Kubernetes 1.30. If false, a webhook configuration sets the same limits.",
    ),
});

type Issuers = z.output<typeof fields>;

export const issuers = fields.superRefine((settings, context) => {
  const problem = (path: string[], message: string): void => {
    context.addIssue({ code: "custom", path, message });
  };
  const issuersFor = (purpose: Purpose): string[] =>
    authoritiesOf(signersOf(settings), purpose).map((one) => spellIssuer(one.issuerRef));
  if (issuersFor("vnc").some((issuer) => issuersFor("api").includes(issuer))) {
    problem(["vnc"], "is the issuer of the API too, so a console client could control hypervisors; use another");
  }
  if (purposes.flatMap((purpose) => sourcesOf(settings, purpose)).every(({ issuer }) => issuer !== "own")) return;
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

/** Kubernetes 1.28 is the first that heeds a webhook's conditions. An earlier one would refuse everybody's requests. */
export function servesMatchConditions({ minor }: { minor: string }): boolean {
  return parseInt(minor) >= 28;
}

type Source = z.output<typeof source>;

/** Where the trusted CAs come from. */
export function sourcesOf(settings: Issuers, purpose: Purpose): Trusted<{ issuer: Source; generation: number }> {
  const [rotation, next] = [settings.rotation[purpose], settings[purpose] ?? ("own" as const)];
  return atStep<Source>(rotation, next, rotation.from ?? next);
}

export function ownIssuer(purpose: Purpose, generation: number): IssuerRef {
  const name = `libvirt-${purpose}${generation > 1 ? `-${generation}` : ""}`;
  return { name, kind: "Issuer", group: "cert-manager.io" };
}

export function signersOf(settings: Issuers): Signers {
  const issuerOf = (purpose: Purpose): IssuerRef =>
    settings[purpose] ?? ownIssuer(purpose, settings.rotation[purpose].generation);
  const rotationOf = (purpose: Purpose): Rotation => {
    const { generation, step, from = settings[purpose] ?? "own" } = settings.rotation[purpose];
    if (step === "done") return { generation, step };
    return { generation, step, from: from === "own" ? ownIssuer(purpose, generation - 1) : from };
  };
  return {
    api: issuerOf("api"),
    vnc: issuerOf("vnc"),
    certificateDuration: settings.certificateDuration,
    rotation: { api: rotationOf("api"), vnc: rotationOf("vnc") },
  };
}

export const args = section({ namespace: site.namespace, issuers: issuers.prefault({}) });

export type IssuersSettings = z.output<typeof args>;

export function parseIssuers(input: unknown): IssuersSettings {
  return parseOrThrow(args, input);
}
