import { evaluate, Field, type Finding, parseSettings, policies, Resource } from "../../../policies/checks";
import type { Grant } from "../../../policies/model/policy";

export const HYPERVISORS = { "openstack-compute-node": "enabled" };
export const PRIVILEGED = { securityContext: { privileged: true } };

export function findings(policyName: string, object: object, grantsFile = {}, isPatch = false): Finding[] {
  const policy = policies.find(({ name }) => name === policyName);
  if (!policy) throw new Error(`There is no policy ${policyName}.`);
  return evaluate(policy, new Resource(new Field(object), isPatch), parseSettings(grantsFile));
}

/** The DaemonSet tools/agent, on the hypervisors, with one container `main`. */
export function daemonSet(spec = {}, container = {}, metadata = {}) {
  const pod = { nodeSelector: HYPERVISORS, containers: [{ name: "main", ...container }], ...spec };
  return {
    apiVersion: "apps/v1",
    kind: "DaemonSet",
    metadata: { namespace: "tools", name: "agent", ...metadata },
    spec: { template: { spec: pod } },
  };
}

export function suggestedGrant({ message }: { message: string }): Grant {
  return JSON.parse(message.slice(message.indexOf('{"namespace"')));
}

export function granting(...grants: Grant[]) {
  return { "privileged-scope": { grants } };
}
