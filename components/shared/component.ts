import * as pulumi from "@pulumi/pulumi";
import type { Manifest } from "./manifest";
import { register } from "./register";

/** The DaemonSets of one daemon, and what they need. */
export abstract class DaemonComponent extends pulumi.ComponentResource {
  /** Settles once all of its objects are applied. Its pods are then outdated or new, and not yet ready. */
  readonly applied: pulumi.Output<string[]>;

  protected constructor(type: string, name: string, manifests: Manifest[], options?: pulumi.ComponentResourceOptions) {
    super(`openstack-compute:index:${type}`, name, {}, options);
    this.applied = pulumi.all(register(this, name, manifests).map(({ id }) => id));
    this.registerOutputs();
  }
}
