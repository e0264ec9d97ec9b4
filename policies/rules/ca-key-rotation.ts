import type { Policy } from "../model/policy";

export const caKeyRotation: Policy = {
  name: "ca-key-rotation",
  displayName: "A CA keeps its key",
  description: "A CA keeps its key when it is renewed, so that the certificates it has signed stay valid.",
  level: "mandatory",
  severity: "high",
  url: "https://cert-manager.io/docs/usage/certificate/",
  remediationSteps: "Set spec.privateKey.rotationPolicy to Never on the CA's Certificate.",
  inspect({ resource, report }) {
    if (resource.kind !== "Certificate" || resource.group !== "cert-manager.io") return;
    const spec = resource.root.get("spec");
    const field = spec.get("privateKey", "rotationPolicy");
    // A patch that sets a rotation policy may be aimed at a CA without saying so.
    const mayBeCa = spec.get("isCA").flag(resource.isPatch && field.isSet);
    if (mayBeCa && field.text() !== "Never") {
      report({ field, problem: "must be Never on a CA: since 1.18, cert-manager makes a new key at every renewal." });
    }
  },
};
