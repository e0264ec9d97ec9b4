// Finds nodes that do not trust each other's certificates. A CA is known by its key, which a renewal keeps.
import { createHash, X509Certificate } from "node:crypto";
import type { Finding } from "../../lib/checkup";
import { few } from "../../lib/settings/text";

const casualties = { api: "migrations between them fail", vnc: "the console proxy cannot trust them all" };

type Purpose = keyof typeof casualties;

/** A node's certificates and the CAs that it trusts, in PEM. */
export type Chains = Partial<Record<Purpose, { own: string; trusted: string }>>;

interface Authority {
  certificate: X509Certificate;
  key: string;
}

/** Nodes whose certificates have the same signers, and which trust the same CAs. */
interface Camp {
  purpose: Purpose;
  /** From the certificate's issuer up to its root. */
  signers: Authority[];
  trusted: Authority[];
  nodes: string[];
}

export class Authorities {
  private readonly camps = new Map<string, Camp>();
  private readonly bundles = new Map<string, Authority[]>();

  add(node: string, chains: Chains): void {
    for (const purpose of Object.keys(casualties) as Purpose[]) {
      const chain = chains[purpose];
      if (!chain) continue;
      const trusted = this.bundles.get(chain.trusted) ?? authoritiesIn(chain.trusted);
      this.bundles.set(chain.trusted, trusted);
      const signers = signersOf(new X509Certificate(chain.own), trusted);

      const name = [purpose, ...[signers, trusted].map((all) => all.map(({ key }) => key).sort())].join(" ");
      const camp = this.camps.get(name) ?? { purpose, signers, trusted, nodes: [] };
      this.camps.set(name, camp);
      camp.nodes.push(node);
    }
  }

  splits(): Finding[] {
    return Object.entries(casualties).flatMap(([purpose, casualty]): Finding[] => {
      const camps = [...this.camps.values()].filter((camp) => camp.purpose === purpose);
      if (camps.every((one) => camps.every((other) => one === other || trusts(one, other)))) return [];
      const fix = 'To bring every node under one CA, follow "Replacing a CA" in docs/operations.md';
      return [
        {
          cause: "split-ca",
          summary: `nodes have ${purpose} certificates of different CAs, so ${casualty}`,
          evidence: [...camps.map(describe).sort(), fix].join("\n"),
          next: ["kubectl", "get", "certificates,issuers", "-o", "wide"],
        },
      ];
    });
  }
}

function authoritiesIn(pem: string): Authority[] {
  return (pem.match(/-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----/gs) ?? []).map((one) => {
    const certificate = new X509Certificate(one);
    const key = certificate.publicKey.export({ type: "spki", format: "der" });
    return { certificate, key: createHash("sha256").update(key).digest("hex") };
  });
}

function signersOf(signed: X509Certificate, candidates: Authority[]): Authority[] {
  const signer = candidates.find(({ certificate }) => signed.verify(certificate.publicKey));
  if (!signer) return [];
  const rest = candidates.filter(({ key }) => key !== signer.key);
  return [signer, ...signersOf(signer.certificate, rest)];
}

function trusts({ trusted }: Camp, { signers }: Camp): boolean {
  return signers.some((signer) => trusted.some(({ key }) => key === signer.key));
}

function describe({ nodes, signers }: Camp): string {
  const root = signers.at(-1);
  if (!root) return `${few(nodes)}: a CA that they do not trust themselves`;
  const { subject, validFrom } = root.certificate;
  return `${few(nodes)}: ${subject.replaceAll("\n", ", ")}, with the key ${root.key.slice(0, 8)}, made ${validFrom}`;
}
