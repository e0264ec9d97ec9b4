import { DaemonSet } from "@pulumi/kubernetes/apps/v1";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { isCredentialAt } from "../settings/credentials";
import type { Manifest } from "./manifest";
import { register } from "./register";
import { withRollingUpdates } from "./rolling-update";
import { enforcePolicies, parseGuarded } from "./safeguards";

/** What ComputeStack gives a part in place of its arguments, so that nothing is parsed or built a second time. */
export class Planned<Settings = unknown> {
  constructor(
    readonly settings: Settings,
    readonly manifests: Manifest[],
    /** For the objects, where they differ from the component's. */
    readonly objectOptions: pulumi.CustomResourceOptions = {},
  ) {}
}

/**
 * The plan that ComputeStack passed or, for a part that is used alone, one from its arguments. A part
 * that takes credentials gives the `schema` that says where.
 */
export function planned<Settings>(
  args: unknown,
  parse: (args: unknown) => Settings,
  build: (settings: Settings) => Manifest[],
  schema?: z.ZodType,
): Planned<Settings> {
  if (args instanceof Planned) return args as Planned<Settings>;
  const settings = parseGuarded(args, parse, (path) => isCredentialAt(schema, path));
  const manifests = withRollingUpdates(build(settings));
  enforcePolicies(manifests);
  return new Planned(settings, manifests);
}

/** A component whose children are the objects of a plan. */
export abstract class Part extends pulumi.ComponentResource {
  /** Its Kubernetes objects by kind and name, such as `ServiceAccount/compute-libvirt`. */
  readonly objects: Record<string, pulumi.CustomResource> = {};

  protected constructor(type: string, name: string, plan: Planned, options?: pulumi.ComponentResourceOptions) {
    super(`openstack-compute:index:${type}`, name, {}, options);
    const registered = register(name, plan.manifests, { ...plan.objectOptions, parent: this });
    for (const [{ kind, metadata }, object] of registered) this.objects[`${kind}/${metadata.name}`] = object;
  }
}

/** A part that runs pods. */
export abstract class DaemonPart extends Part {
  /** Its DaemonSets by name, such as `compute-libvirt-default`. */
  readonly daemonSets: Record<string, DaemonSet> = {};

  protected constructor(type: string, name: string, plan: Planned, options?: pulumi.ComponentResourceOptions) {
    super(type, name, plan, options);
    for (const [key, object] of Object.entries(this.objects)) {
      if (DaemonSet.isInstance(object)) this.daemonSets[key.slice(key.indexOf("/") + 1)] = object;
    }
    this.registerOutputs({ objects: this.objects, daemonSets: this.daemonSets });
  }
}
