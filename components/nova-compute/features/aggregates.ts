import { listOf, text } from "../../../lib/settings/fields";
import { feature } from "./feature";

const name = text(
  /^\w([\w .:-]{0,253}\w)?$/,
  "an aggregate's name such as fast-disks: letters, digits and _, with spaces, dots, : or - between them",
);

export const aggregates = feature({
  schema: listOf(name)
    .optional()
    .describe("Host aggregates that the hosts join. Hosts leave those that the stack added and no longer lists."),
  adds: (names) => (names ? { forScripts: { aggregates: [...new Set(names)].sort() } } : {}),
});
