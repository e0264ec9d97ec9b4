import { decimal, section } from "../../../lib/settings/fields";
import { feature } from "./feature";

const ratio = decimal(0.01, 1000).optional();

const ratios = section({
  cpu: ratio.describe("CPU overcommit: the virtual CPUs that guests may have for each shared CPU of the node."),
  ram: ratio.describe("Memory overcommit: the memory that guests may have, as a multiple of the node's."),
  disk: ratio.describe("Disk overcommit: the disk space that guests may have, as a multiple of the node's."),
});

export const allocationRatios = feature({
  schema: ratios
    .prefault({})
    .describe(
      "Overcommit ratios for CPU, memory and disk. If you remove a ratio, each node goes back to nova's default, unless an operator has set another in Placement.",
    ),
  adds: ({ cpu, ram, disk }) => ({
    options: { DEFAULT: { cpu_allocation_ratio: cpu, ram_allocation_ratio: ram, disk_allocation_ratio: disk } },
  }),
});
