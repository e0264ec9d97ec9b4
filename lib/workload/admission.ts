import { product } from "../labels";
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

/** What one ServiceAccount's requests must keep to. */
export interface AccountRule {
  operation: "CREATE" | "DELETE";
  /** In the CEL of a webhook's conditions on Kubernetes 1.28, which has neither variables nor optional values. */
  holds: string;
  /** Letters, digits and spaces, since a webhook can say it only through its name. */
  message: string;
}

const nodeClaim = '"authentication.kubernetes.io/node-name"';

/** In CEL. A token names its node from Kubernetes 1.30 on. Before that, all nodes look alike. */
export const tokenNode = {
  isKnown: `has(request.userInfo.extra) && ${nodeClaim} in request.userInfo.extra`,
  name: `request.userInfo.extra[${nodeClaim}][0]`,
};

interface Account {
  namespace: string;
  name: string;
}

/** A match condition for the requests of one ServiceAccount. */
export function byAccount({ namespace, name }: Account): object {
  return { name: "agent", expression: `request.userInfo.username == "system:serviceaccount:${namespace}:${name}"` };
}

interface AccountRules {
  account: Account;
  /** Of the requests. */
  namespace: string;
  resource: { apiGroups: string[]; apiVersions: string[]; resources: string[] };
  rules: AccountRule[];
}

/** Works from Kubernetes 1.28 on. A request that breaks a rule is sent to a webhook that has no server, and so fails. */
export function refusingWebhooks(name: string, { account, namespace, resource, rules }: AccountRules): Manifest {
  return {
    apiVersion,
    kind: "ValidatingWebhookConfiguration",
    metadata: metadata(name),
    webhooks: rules.map(({ operation, holds, message }) => ({
      name: `${message.toLowerCase().replaceAll(" ", "-")}.${product}.invalid`,
      namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } },
      rules: [{ ...resource, operations: [operation], scope: "Namespaced" }],
      matchConditions: [byAccount(account), { name: "broken", expression: `!(${holds})` }],
      // Without a caBundle, a Service that someone gives this name cannot answer either.
      clientConfig: { service: { namespace, name: "compute-refused" } },
      failurePolicy: "Fail",
      sideEffects: "None",
      admissionReviewVersions: ["v1"],
    })),
  };
}
