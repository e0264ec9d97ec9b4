import { type Manifest, metadata } from "./manifest";

const apiVersion = "admissionregistration.k8s.io/v1";

/** The binding that enforces a ValidatingAdmissionPolicy of this spec, and waits for it. */
export function admissionBinding(name: string, spec: object, binding: object = {}): Manifest {
  const policy = {
    apiVersion,
    kind: "ValidatingAdmissionPolicy",
    metadata: metadata(name),
    spec: { failurePolicy: "Fail", ...spec },
  };
  return {
    apiVersion,
    kind: "ValidatingAdmissionPolicyBinding",
    metadata: metadata(name),
    spec: { policyName: name, validationActions: ["Deny"], ...binding },
    after: [policy],
  };
}
