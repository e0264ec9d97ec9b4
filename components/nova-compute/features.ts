import type { z } from "zod";
import { decimal, integer, section, toggle } from "../../lib/settings/fields";
import { cpu, cpuOptions } from "./cpu";
import { mediatedDeviceOptions, mediatedDevices, pci, pciOptions } from "./devices";
import type { OsloConf } from "./format";
import { diskOptions, disks, volumeOptions, volumes } from "./storage";

const ratio = decimal(0.01, 1000).optional();

const allocationRatios = section({
  cpu: ratio.describe("Virtual CPUs for each shared one."),
  ram: ratio.describe("Guests' memory for each byte of the node's."),
  disk: ratio.describe("Guests' disk for each byte of the node's."),
});

/** The typed settings of nova. Each adds nothing while it is off. */
export const features = {
  cpu: cpu.prefault({}).describe("The CPU that guests see, and the node's CPUs that they run on."),
  reservedMemoryMiB: integer(0, 2 ** 30)
    .optional()
    .describe("Memory kept for the node itself. nova's own 512 is too little for a Kubernetes node."),
  allocationRatios: allocationRatios.prefault({}).describe("How far to overcommit. Placement's own, if left out."),
  pci: pci.prefault({}).describe("PCI passthrough and SR-IOV."),
  mediatedDevices: mediatedDevices.default({}).describe("Virtual GPUs and the like, by type, such as `nvidia-35`."),
  vtpm: toggle.default(false).describe("Emulated TPMs. The cloud needs Barbican."),
  disks: disks.prefault({}).describe("Where guests' own disks are."),
  volumes: volumes.prefault({}).describe("The kinds of Cinder volume, other than Ceph's, that guests may attach."),
};

export type Features = z.output<z.ZodObject<typeof features>>;

export function featureOptions(nova: Features): OsloConf[] {
  const { cpu, ram, disk } = nova.allocationRatios;
  return [
    {
      DEFAULT: {
        reserved_host_memory_mb: nova.reservedMemoryMiB,
        cpu_allocation_ratio: cpu,
        ram_allocation_ratio: ram,
        disk_allocation_ratio: disk,
      },
    },
    cpuOptions(nova.cpu),
    pciOptions(nova.pci),
    mediatedDeviceOptions(nova.mediatedDevices),
    nova.vtpm ? { libvirt: { swtpm_enabled: true } } : {},
    diskOptions(nova.disks),
    volumeOptions(nova.volumes),
  ];
}

/** Whether libvirt must be able to hand the node's devices to guests. */
export function usesHostDevices({ pci, mediatedDevices }: Features): boolean {
  return Object.keys(pci.devices).length + Object.keys(mediatedDevices).length > 0;
}
