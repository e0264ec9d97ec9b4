// By API group, because the SDK's root loads every one of them.
import * as admission from "@pulumi/kubernetes/admissionregistration/v1";
import { CustomResource } from "@pulumi/kubernetes/apiextensions/customResource";
import * as apps from "@pulumi/kubernetes/apps/v1";
import * as core from "@pulumi/kubernetes/core/v1";
import * as networking from "@pulumi/kubernetes/networking/v1";
import * as policy from "@pulumi/kubernetes/policy/v1";
import * as rbac from "@pulumi/kubernetes/rbac/v1";
import * as pulumi from "@pulumi/pulumi";
import { product } from "../labels";
import { inOrder, type Manifest } from "./manifest";

type ResourceClass = new (name: string, args: never, options: pulumi.CustomResourceOptions) => pulumi.CustomResource;

// Functions, because the SDK loads a class when it is first named.
const classes: Record<string, () => ResourceClass> = {
  ClusterRole: () => rbac.ClusterRole,
  ClusterRoleBinding: () => rbac.ClusterRoleBinding,
  ConfigMap: () => core.ConfigMap,
  DaemonSet: () => apps.DaemonSet,
  Deployment: () => apps.Deployment,
  Namespace: () => core.Namespace,
  NetworkPolicy: () => networking.NetworkPolicy,
  PodDisruptionBudget: () => policy.PodDisruptionBudget,
  Role: () => rbac.Role,
  RoleBinding: () => rbac.RoleBinding,
  Secret: () => core.Secret,
  ServiceAccount: () => core.ServiceAccount,
  ValidatingAdmissionPolicy: () => admission.ValidatingAdmissionPolicy,
  ValidatingAdmissionPolicyBinding: () => admission.ValidatingAdmissionPolicyBinding,
  ValidatingWebhookConfiguration: () => admission.ValidatingWebhookConfiguration,
};

/**
 * Makes a resource of each manifest. Order comes from `dependsOn` alone: an object's output in another's spec
 * would be unknown at preview, and would replace a DaemonSet whenever its ConfigMap was replaced.
 */
export function register(
  prefix: string,
  manifests: Manifest[],
  options: pulumi.CustomResourceOptions,
): Map<Manifest, pulumi.CustomResource> {
  const resources = new Map<Manifest, pulumi.CustomResource>();
  for (const manifest of inOrder(manifests)) {
    const { after = [], ...object } = withFieldManager(manifest);
    const Resource = classes[object.kind]?.() ?? CustomResource;
    const dependsOn = after.flatMap((earlier) => resources.get(earlier) ?? []);
    resources.set(
      manifest,
      new Resource(`${prefix}/${object.metadata.name}`, object as never, pulumi.mergeOptions(options, { dependsOn })),
    );
  }
  return resources;
}

/**
 * The provider's own field manager is random, and known only to the state. If an `up` were killed before it recorded
 * an object, that manager would keep the object's fields, and every later change to them would conflict.
 */
function withFieldManager({ metadata, ...manifest }: Manifest): Manifest {
  const annotations = { ...metadata.annotations, "pulumi.com/patchFieldManager": `${product}.${pulumi.getStack()}` };
  return { ...manifest, metadata: { ...metadata, annotations } };
}
