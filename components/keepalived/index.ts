import type { ComponentResourceOptions } from "@pulumi/pulumi";
import { DaemonPart, planned } from "../../lib/workload/component";
import type { KeepalivedArgs } from "../args";
import { keepalivedManifests } from "./manifests";
import { parseKeepalived, args as schema } from "./schema";

/** Virtual addresses that one of the selected nodes holds at a time. */
export class Keepalived extends DaemonPart {
  constructor(name: string, args: KeepalivedArgs, options?: ComponentResourceOptions) {
    super("Keepalived", name, planned(args, parseKeepalived, keepalivedManifests, schema), options);
  }
}
