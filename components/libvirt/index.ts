import type { ComponentResourceOptions } from "@pulumi/pulumi";
import { DaemonPart, planned } from "../../lib/workload/component";
import type { LibvirtArgs } from "../args";
import { libvirtManifests } from "./manifests";
import { parseLibvirt } from "./schema";

/** libvirtd on every hypervisor, one DaemonSet for each pool. Its guests outlive its pods. */
export class Libvirt extends DaemonPart {
  constructor(name: string, args: LibvirtArgs, options?: ComponentResourceOptions) {
    super("Libvirt", name, planned(args, parseLibvirt, libvirtManifests), options);
  }
}
