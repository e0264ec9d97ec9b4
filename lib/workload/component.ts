import * as pulumi from "@pulumi/pulumi";
import type { Manifest } from "./manifest";
import { register } from "./register";

/** The DaemonSets of one daemon, and what they need. */
export abstract class DaemonComponent extends pulumi.ComponentResource {
  /** @internal For the rollout: it settles once all of the objects are applied. */
  readonly applied: pulumi.Output<string[]>;

  protected constructor(type: string, name: string, manifests: Manifest[], options?: pulumi.ComponentResourceOptions) {
    super(`openstack-compute:index:${type}`, name, {}, options);
    this.applied = pulumi.all(register(this, name, manifests).map(({ id }) => id));
    this.registerOutputs();
  }
}
