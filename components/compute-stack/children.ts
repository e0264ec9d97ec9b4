import type * as pulumi from "@pulumi/pulumi";
import { type Part, Planned } from "../../lib/workload/component";
import { CephSecrets } from "../ceph-secrets";
import { Issuers } from "../issuers";
import { Keepalived } from "../keepalived";
import { Libvirt } from "../libvirt";
import { Monitoring } from "../monitoring";
import { NovaCompute } from "../nova-compute";
import { Watch } from "../watch";
import type { PartName, Plan } from "./plan";

/** Apart from the plan, which must load without Pulumi. A part that is left out here does not compile. */
const classes = {
  issuers: Issuers,
  ceph: CephSecrets,
  libvirt: Libvirt,
  nova: NovaCompute,
  monitoring: Monitoring,
  keepalived: Keepalived,
  watch: Watch,
} satisfies Record<PartName, unknown>;

export type Parts = { readonly [Name in keyof typeof classes]?: InstanceType<(typeof classes)[Name]> };

/**
 * A component for each of these parts. Their objects take `objectOptions`.
 * @internal The plan's types come from a library that users of the package do not have.
 */
export function makeParts(
  parent: pulumi.ComponentResource,
  prefix: string,
  plan: Pick<Plan, "settings" | "parts">,
  objectOptions: pulumi.CustomResourceOptions,
): Parts {
  const made: Partial<Record<string, Part>> = {};
  for (const { name, after, manifests } of plan.parts) {
    const planned = new Planned(plan.settings, manifests, objectOptions);
    const dependsOn = after.flatMap((earlier) => made[earlier] ?? []);
    // Its arguments' type shows only what users may pass.
    made[name] = new classes[name](`${prefix}-${name}`, planned as never, { parent, dependsOn });
  }
  return made;
}
