import type { ComponentResourceOptions } from "@pulumi/pulumi";
import { DaemonComponent } from "../../lib/workload/component";
import { monitoringManifests } from "./manifests";
import { type MonitoringArgs, parseMonitoring } from "./schema";

/** Exporters, apart from the daemons so that neither can restart or hold up the other, and what Prometheus needs. */
export class Monitoring extends DaemonComponent {
  constructor(name: string, args: MonitoringArgs, options?: ComponentResourceOptions) {
    super("Monitoring", name, monitoringManifests(parseMonitoring(args)), options);
  }
}
