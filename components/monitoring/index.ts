import type { ComponentResourceOptions } from "@pulumi/pulumi";
import { DaemonComponent } from "../shared/component";
import { monitoringManifests } from "./manifests";
import { type MonitoringArgs, parseMonitoring } from "./schema";

/** libvirt's Prometheus exporter, apart from libvirtd so that neither can restart or hold up the other. */
export class Monitoring extends DaemonComponent {
  constructor(name: string, args: MonitoringArgs, options?: ComponentResourceOptions) {
    super("Monitoring", name, monitoringManifests(parseMonitoring(args)), options);
  }
}
