import type { z } from "zod";
import { daemonFields } from "../shared/daemon-settings";
import { section, toggle } from "../shared/fields";
import { parseOrThrow } from "../shared/problems";
import { site } from "../shared/site";

const exporter = section({
  enabled: toggle.default(true).describe("Serves libvirt's metrics on port 9177 of a pod on each hypervisor."),
  ...daemonFields(["exporter"], { cpu: "10m", memory: "32Mi" }),
});

export const monitoring = section({ exporter: exporter.prefault({}).describe("The Prometheus exporter.") }).prefault(
  {},
);

const args = section({ namespace: site.namespace, images: site.images, nodes: site.nodes, monitoring });

export type MonitoringArgs = z.input<typeof args>;
export type MonitoringSettings = z.output<typeof args>;

export function parseMonitoring(input: MonitoringArgs): MonitoringSettings {
  return parseOrThrow(args, input);
}
