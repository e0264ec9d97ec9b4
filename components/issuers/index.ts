import type * as pulumi from "@pulumi/pulumi";
import type { Signers } from "../../lib/settings/signers";
import { Part, planned } from "../../lib/workload/component";
import type { IssuersArgs } from "../args";
import { issuersManifests } from "./manifests";
import { parseIssuers, signersOf } from "./schema";

/** The CAs for libvirt's API and for consoles, and the limits on what hypervisors may ask of them. */
export class Issuers extends Part {
  /** For Libvirt's `issuers`. Give Libvirt this component in `dependsOn` too. */
  readonly signers: Signers;

  constructor(name: string, args: IssuersArgs = {}, options?: pulumi.ComponentResourceOptions) {
    const plan = planned(args, parseIssuers, issuersManifests);
    super("Issuers", name, plan, options);
    this.signers = signersOf(plan.settings.issuers);
    this.registerOutputs({ objects: this.objects, signers: this.signers });
  }
}
