import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { inOrder, type Manifest, product } from "./manifest";

type ResourceClass = new (name: string, args: never, options: pulumi.CustomResourceOptions) => pulumi.CustomResource;

// Functions, because the SDK loads a class when it is first named.
const classes: Record<string, () => ResourceClass> = {
  ConfigMap: () => k8s.core.v1.ConfigMap,
  DaemonSet: () => k8s.apps.v1.DaemonSet,
  Role: () => k8s.rbac.v1.Role,
  RoleBinding: () => k8s.rbac.v1.RoleBinding,
  Secret: () => k8s.core.v1.Secret,
  ServiceAccount: () => k8s.core.v1.ServiceAccount,
  ValidatingAdmissionPolicy: () => k8s.admissionregistration.v1.ValidatingAdmissionPolicy,
  ValidatingAdmissionPolicyBinding: () => k8s.admissionregistration.v1.ValidatingAdmissionPolicyBinding,
};

/**
 * Makes each manifest a child of `parent`. Order comes from `dependsOn` alone: an object's output in another's spec
 * would be unknown at preview, and would replace a DaemonSet whenever its ConfigMap was replaced.
 */
export function register(
  parent: pulumi.ComponentResource,
  prefix: string,
  manifests: Manifest[],
): pulumi.CustomResource[] {
  const resources = new Map<Manifest, pulumi.CustomResource>();
  for (const manifest of inOrder(manifests)) {
    const { after = [], ...object } = withFieldManager(manifest);
    const Resource = classes[object.kind]?.() ?? k8s.apiextensions.CustomResource;
    const dependsOn = after.flatMap((earlier) => resources.get(earlier) ?? []);
    resources.set(manifest, new Resource(`${prefix}/${object.metadata.name}`, object as never, { parent, dependsOn }));
  }
  return [...resources.values()];
}

/**
 * The provider's own field manager is random, and known only to the state. If an `up` were killed before it recorded
 * an object, that manager would keep the object's fields, and every later change to them would conflict.
 */
function withFieldManager({ metadata, ...manifest }: Manifest): Manifest {
  const annotations = { ...metadata.annotations, "pulumi.com/patchFieldManager": `${product}.${pulumi.getStack()}` };
  return { ...manifest, metadata: { ...metadata, annotations } };
}
