import { servesAdmissionPolicy } from "../../issuers/schema";
import { error, warning } from "../finding";
import type { Plan } from "../plan";
import type { Check } from "./check";

const cost =
  "Without the admission policy, whoever has root on a hypervisor can have any Issuer of the namespace, or any " +
  "ClusterIssuer, sign a certificate of any kind, a CA's included.";

export const noAdmissionApi =
  "The cluster does not serve ValidatingAdmissionPolicy, which came with Kubernetes 1.30. " +
  `Upgrade it, or set issuers.admissionPolicy to false. ${cost}`;

/** The admission policy is all that needs a recent Kubernetes, and only a stack with hypervisors has it. */
export function admissionChecks({ settings: { controlPlane, issuers } }: Plan): Check[] {
  const check: Check = {
    what: "the cluster's version",
    async run(reader) {
      const isServed = servesAdmissionPolicy(await reader.version());
      if (issuers.admissionPolicy) return isServed ? [] : [error(noAdmissionApi)];
      const remedy = isServed ? "This cluster can have it, so turn it on." : "Turn it on with Kubernetes 1.30.";
      return [warning(`issuers.admissionPolicy is off. ${cost} ${remedy}`)];
    },
  };
  return controlPlane ? [check] : [];
}
