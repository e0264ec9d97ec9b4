import { integer } from "../../../lib/settings/fields";
import { feature } from "./feature";

export const reservedMemoryMiB = feature({
  schema: integer(0, 2 ** 30)
    .optional()
    .describe(
      "Memory that nova keeps back from guests, for the node itself. By default a tenth of the node's, from 2 to 32 GiB, and no more than lies outside hugepages.",
    ),
  adds: (mebibytes) => ({ options: { DEFAULT: { reserved_host_memory_mb: mebibytes } } }),
});
