import { purposes } from "../../lib/settings/signers";
import { caIssuer, lastingKey, selfSignedIssuer } from "../../lib/workload/cert-manager";
import type { Manifest } from "../../lib/workload/manifest";
import { admissionPolicy, admissionWebhooks } from "./admission";
import { type IssuersSettings, ownIssuer, signersOf, sourcesOf } from "./schema";

export function issuersManifests({ namespace, issuers }: IssuersSettings): Manifest[] {
  const root = selfSignedIssuer({ name: "compute-self-signed", namespace });
  // Each CA signs itself. Under a common root, a console's certificate would also open the API.
  const own = purposes.flatMap((purpose) =>
    sourcesOf(issuers, purpose)
      .filter(({ issuer }) => issuer === "own")
      .map(({ generation }) => {
        const { name } = ownIssuer(purpose, generation);
        const ca = lastingKey({ name: `${name}-ca`, namespace }, root, { isCA: true, ...issuers.ca });
        return caIssuer({ name, namespace }, ca);
      }),
  );
  const admission = issuers.admissionPolicy ? admissionPolicy : admissionWebhooks;
  return [...own, admission(namespace, signersOf(issuers))];
}
