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

const noGuard =
  "nodes.drainGuard is an admission policy, which needs Kubernetes 1.30. Upgrade the cluster, or turn the guard off " +
  "and run `computectl drain` before each `kubectl drain`.";

/** Admission policies are all that needs a recent Kubernetes, and only a stack with hypervisors has them. */
export function admissionChecks({ settings: { controlPlane, issuers, nodes } }: Plan): Check[] {
  const check: Check = {
    what: "the cluster's version",
    async run(reader) {
      const isServed = servesAdmissionPolicy(await reader.version());
      if (issuers.admissionPolicy) return isServed ? [] : [error(noAdmissionApi)];
      const remedy = isServed ? "This cluster can have it, so turn it on." : "Turn it on with Kubernetes 1.30.";
      return [warning(`issuers.admissionPolicy is off. ${cost} ${remedy}`)];
    },
  };
  const guardCheck: Check = {
    what: "that the cluster can enforce nodes.drainGuard",
    run: async (reader) => (servesAdmissionPolicy(await reader.version()) ? [] : [error(noGuard)]),
  };
  return controlPlane ? [check, ...(nodes.drainGuard ? [guardCheck] : [])] : [];
}
