import type { Cloud } from "../cloud";
import type { Daemon } from "../daemon";

export const exporterName = "libvirt-exporter";

/** A pod, and what the readers of its config files have found out about it. */
export interface Pod {
  cloud: Cloud;
  daemon: Daemon;
  /** The section of the stack file that it becomes. */
  section: "libvirt" | "nova" | "keepalived";
  /** The paths of the mounts and the names of the variables that other settings have taken the place of. */
  taken: string[];
  /** The paths of the chart's own mounts that its options depend on. */
  needed: string[];
  /** The paths at which the stack's pod writes a file. */
  written: string[];
}
