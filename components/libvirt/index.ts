import type { ComponentResourceOptions } from "@pulumi/pulumi";
import { DaemonComponent } from "../../lib/workload/component";
import { libvirtManifests } from "./manifests";
import { type LibvirtArgs, parseLibvirt } from "./schema";

/** libvirtd on every hypervisor, one DaemonSet for each pool. Its guests outlive its pods. */
export class Libvirt extends DaemonComponent {
  constructor(name: string, args: LibvirtArgs, options?: ComponentResourceOptions) {
    super("Libvirt", name, libvirtManifests(parseLibvirt(args)), options);
  }
}
