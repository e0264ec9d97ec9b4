import { integer } from "../../../lib/settings/fields";
import { feature } from "./feature";

export const reservedMemoryMiB = feature({
  schema: integer(0, 2 ** 30)
    .optional()
    .describe("Memory kept for the node itself. nova's own 512 is too little for a Kubernetes node."),
  adds: (mebibytes) => ({ options: { DEFAULT: { reserved_host_memory_mb: mebibytes } } }),
});
