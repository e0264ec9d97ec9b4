import { z } from "zod";
import { integer, objectName, section, text } from "./fields";

/** The seconds in a duration as cert-manager spells it. */
export function secondsOf(duration: string): number {
  const part = (unit: string): number => Number(new RegExp(`(\\d+)${unit}`).exec(duration)?.[1] ?? 0);
  return part("h") * 3600 + part("m") * 60 + part("s");
}

export function duration(shortest: string): z.ZodString {
  return text(
    /^(?=.)(\d{1,6}h)?(\d{1,6}m)?(\d{1,6}s)?$/,
    "a duration in h, m and s, such as 720h; cert-manager has no unit for days",
  ).refine((value) => secondsOf(value) >= secondsOf(shortest), `must be ${shortest} or longer`);
}

export const issuerRef = section({
  name: objectName.describe("The name of the cert-manager issuer."),
  kind: text(/^[A-Z][A-Za-z0-9]{0,62}$/, "a kind, such as Issuer or ClusterIssuer")
    .default("Issuer")
    .describe("The issuer's kind: `Issuer`, `ClusterIssuer`, or the kind of an external issuer."),
  group: objectName.default("cert-manager.io").describe("The API group of an external issuer."),
}).refine(({ kind, group }) => group !== "cert-manager.io" || kind === "Issuer" || kind === "ClusterIssuer", {
  path: ["kind"],
  error: "must be Issuer or ClusterIssuer; for an external issuer, set its group too",
});

export type IssuerRef = z.output<typeof issuerRef>;

export const purposes = ["api", "vnc"] as const;
export type Purpose = (typeof purposes)[number];

export const certificateDuration = duration("1m")
  .default("720h")
  .describe("The lifetime of a node's certificates. They are renewed when a third of it is left.");

/** `from` names the issuer of the CA that is being replaced. */
export function rotations<From extends z.ZodType>(from: From) {
  const one = section({
    generation: integer(1, 1000)
      .default(1)
      .describe("Counts the CAs that the stack has had for this purpose. To replace the CA, add one."),
    step: z
      .enum(["trust", "sign", "done"])
      .default("done")
      .describe(
        "How far this generation has replaced the one before. At `trust` nodes trust both CAs, at `sign` they also use the new one, and at `done` they refuse the old one.",
      ),
    from: from.optional(),
  }).refine((rotation) => rotation.generation > 1 || rotation.step === "done", {
    path: ["generation"],
    error: "must be 2 or more at this step, since the first CA replaces none; add one to it",
  });
  return section({
    api: one.prefault({}).describe("Replaces the CA of libvirt's API and of migrations."),
    vnc: one.prefault({}).describe("Replaces the CA of consoles."),
  })
    .prefault({})
    .describe("Replaces a CA in three updates, with no restart, while nodes trust both the old and the new one.");
}

/** Who signs the nodes' certificates: what Issuers hands to Libvirt. */
export const signers = section({
  api: issuerRef.describe("The issuer for libvirt's API and for migrations."),
  vnc: issuerRef.describe("The issuer for consoles."),
  certificateDuration,
  rotation: rotations(issuerRef.describe("The issuer of the generation before, if it is another.")),
});

export type Signers = z.output<typeof signers>;
export type Rotation = Signers["rotation"][Purpose];
