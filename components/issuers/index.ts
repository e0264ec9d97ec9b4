import * as pulumi from "@pulumi/pulumi";
import type { Signers } from "../../lib/settings/signers";
import { register } from "../../lib/workload/register";
import { issuersManifests } from "./manifests";
import { type IssuersArgs, parseIssuers, signersOf } from "./schema";

/** The CAs for libvirt's API and for consoles, and the limits on what hypervisors may ask of them. */
export class Issuers extends pulumi.ComponentResource {
  /** For Libvirt's `issuers`. Give Libvirt this component in `dependsOn` too. */
  readonly signers: Signers;

  constructor(name: string, args: IssuersArgs = {}, options?: pulumi.ComponentResourceOptions) {
    const settings = parseIssuers(args);
    super("openstack-compute:index:Issuers", name, {}, options);
    register(this, name, issuersManifests(settings));
    this.signers = signersOf(settings.issuers);
    this.registerOutputs();
  }
}
