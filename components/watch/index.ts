import type { ComponentResourceOptions } from "@pulumi/pulumi";
import { Part, type Planned } from "../../lib/workload/component";

/** `computectl watch`, in a Deployment. It works from a stack's record, so only a ComputeStack makes it. */
export class Watch extends Part {
  constructor(name: string, plan: Planned, options?: ComponentResourceOptions) {
    super("Watch", name, plan, options);
    this.registerOutputs({ objects: this.objects });
  }
}
