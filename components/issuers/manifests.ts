import { caIssuer, lastingKey, selfSignedIssuer } from "../../lib/workload/cert-manager";
import type { Manifest } from "../../lib/workload/manifest";
import { admissionPolicy } from "./admission";
import { type IssuersSettings, purposes, signersOf } from "./schema";

export function issuersManifests({ namespace, issuers }: IssuersSettings): Manifest[] {
  const signers = signersOf(issuers);
  const root = selfSignedIssuer({ name: "compute-self-signed", namespace });
  // Each CA signs itself. Under a common root, a console's certificate would also open the API.
  const own = purposes
    .filter((purpose) => !issuers[purpose])
    .map((purpose) => {
      const { name } = signers[purpose];
      const ca = lastingKey({ name: `${name}-ca`, namespace }, root, { isCA: true, ...issuers.ca });
      return caIssuer({ name, namespace }, ca);
    });
  return [...own, ...(issuers.admissionPolicy ? admissionPolicy(namespace, signers) : [])];
}
