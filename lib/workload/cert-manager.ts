import { secondsOf } from "../settings/signers";
import { type Manifest, metadata } from "./manifest";
import type { Owner } from "./mounts";

/** To Pulumi a custom resource is ready as soon as it exists, unless it is told what to wait for. */
function awaited(kind: string, { name, namespace }: Owner, spec: object, after: Manifest[]): Manifest {
  const annotations = { "pulumi.com/waitFor": "condition=Ready", "pulumi.com/timeoutSeconds": "120" };
  return { apiVersion: "cert-manager.io/v1", kind, metadata: metadata(name, namespace, annotations), spec, after };
}

export function selfSignedIssuer(owner: Owner): Manifest {
  return awaited("Issuer", owner, { selfSigned: {} }, []);
}

export function caIssuer(owner: Owner, ca: Manifest): Manifest {
  return awaited("Issuer", owner, { ca: { secretName: ca.metadata.name } }, [ca]);
}

interface Terms {
  duration: string;
  renewBefore?: string;
  isCA?: true;
}

/**
 * A certificate whose key lasts as long as its Secret, which has the same name and which cert-manager leaves behind
 * at a destroy. By default cert-manager would make a new key at every renewal.
 */
export function lastingKey(owner: Owner, issuer: Manifest, { duration, renewBefore, ...terms }: Terms): Manifest {
  const fixed = {
    commonName: owner.name,
    secretName: owner.name,
    issuerRef: { group: "cert-manager.io", kind: issuer.kind, name: issuer.metadata.name },
    privateKey: { algorithm: "ECDSA", size: 256, rotationPolicy: "Never" },
  };
  const life = { duration: asGoPrints(duration), ...(renewBefore && { renewBefore: asGoPrints(renewBefore) }) };
  return awaited("Certificate", owner, { ...fixed, ...terms, ...life }, [issuer]);
}

/** Up to cert-manager 1.13 its webhook stores a duration in this form. Any other would differ at every preview. */
function asGoPrints(duration: string): string {
  const total = secondsOf(duration);
  const [hours, minutes, seconds] = [Math.floor(total / 3600), Math.floor(total / 60) % 60, total % 60];
  return `${hours}h${minutes}m${seconds}s`.replace(/^0h(0m)?/, "");
}
