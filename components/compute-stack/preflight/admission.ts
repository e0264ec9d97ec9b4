import { servesAdmissionPolicy, servesMatchConditions } from "../../issuers/schema";
import { error } from "../finding";
import type { Plan } from "../plan";
import type { Check } from "./check";

export const noAdmissionApi =
  "The cluster does not serve ValidatingAdmissionPolicy, which came with Kubernetes 1.30. " +
  "So set issuers.admissionPolicy to false: a webhook configuration then limits the nodes' certificates in its place.";

const tooOld =
  "The cluster is older than Kubernetes 1.28, so nothing can keep a hypervisor from asking any issuer for any " +
  "certificate. Upgrade it.";

/** Admission policies are all that needs a recent Kubernetes, and only a stack with hypervisors has them. */
export function admissionChecks({ settings: { controlPlane, issuers } }: Plan): Check[] {
  const check: Check = {
    what: "the cluster's version",
    async run(reader) {
      const version = await reader.version();
      if (!servesMatchConditions(version)) return [error(tooOld)];
      return issuers.admissionPolicy && !servesAdmissionPolicy(version) ? [error(noAdmissionApi)] : [];
    },
  };
  return controlPlane ? [check] : [];
}
