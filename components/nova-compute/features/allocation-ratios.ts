import { decimal, section } from "../../../lib/settings/fields";
import { feature } from "./feature";

const ratio = decimal(0.01, 1000).optional();

const ratios = section({
  cpu: ratio.describe("Virtual CPUs for each shared one."),
  ram: ratio.describe("Guests' memory for each byte of the node's."),
  disk: ratio.describe("Guests' disk for each byte of the node's."),
});

export const allocationRatios = feature({
  schema: ratios
    .prefault({})
    .describe("How far to overcommit. Without a ratio, a node keeps the last one that it had."),
  adds: ({ cpu, ram, disk }) => ({
    options: { DEFAULT: { cpu_allocation_ratio: cpu, ram_allocation_ratio: ram, disk_allocation_ratio: disk } },
  }),
});
