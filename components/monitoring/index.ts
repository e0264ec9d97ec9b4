import type { ComponentResourceOptions } from "@pulumi/pulumi";
import { DaemonPart, planned } from "../../lib/workload/component";
import type { MonitoringArgs } from "../args";
import { monitoringManifests } from "./manifests";
import { parseMonitoring } from "./schema";

/** Exporters, apart from the daemons so that neither can restart or hold up the other, and what Prometheus needs. */
export class Monitoring extends DaemonPart {
  constructor(name: string, args: MonitoringArgs, options?: ComponentResourceOptions) {
    super("Monitoring", name, planned(args, parseMonitoring, monitoringManifests), options);
  }
}
