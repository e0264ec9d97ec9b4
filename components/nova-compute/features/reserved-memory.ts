import { integer } from "../../../lib/settings/fields";
import { feature } from "./feature";

export const reservedMemoryMiB = feature({
  schema: integer(0, 2 ** 30)
    .optional()
    .describe(
      "Memory that nova keeps back from guests, for the node itself. nova's default of 512 is too little for a Kubernetes node.",
    ),
  adds: (mebibytes) => ({ options: { DEFAULT: { reserved_host_memory_mb: mebibytes } } }),
});
