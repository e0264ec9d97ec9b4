// Which CAs the nodes trust, and which of them signs.
import { createHash } from "node:crypto";
import type { IssuerRef, Purpose, Rotation, Signers } from "./signers";

/** One CA. An issuer that has been given another CA is another generation. */
export interface Authority {
  /** Of the CertificateRequest whose status pins the CA's certificate. Nodes keep it on their disks. */
  name: string;
  issuerRef: IssuerRef;
  generation: number;
}

/** The first signs. There are two while one replaces the other. */
export type Trusted<T = Authority> = [signer: T, ...others: T[]];

/** What a step makes of the present generation, whose issuer is `next`, and of the one before it. */
export function atStep<Issuer>(
  { generation, step }: Omit<Rotation, "from">,
  next: Issuer,
  previous: Issuer,
): Trusted<{ issuer: Issuer; generation: number }> {
  const [newer, older] = [
    { issuer: next, generation },
    { issuer: previous, generation: generation - 1 },
  ];
  if (step === "done") return [newer];
  return step === "sign" ? [newer, older] : [older, newer];
}

export function authoritiesOf(signers: Signers, purpose: Purpose): Trusted {
  const rotation = signers.rotation[purpose];
  const named = ({ issuer, generation }: { issuer: IssuerRef; generation: number }): Authority => {
    const digest = createHash("sha256").update(spellIssuer(issuer)).digest("hex").slice(0, 8);
    return { name: `compute-ca-${purpose}-${generation}-${digest}`, issuerRef: issuer, generation };
  };
  const [signer, ...others] = atStep(rotation, signers[purpose], rotation.from ?? signers[purpose]);
  return [named(signer), ...others.map(named)];
}

export function spellIssuer({ kind, group, name }: IssuerRef): string {
  return `${kind}.${group}/${name}`;
}
