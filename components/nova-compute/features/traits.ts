import { listOf, text } from "../../../lib/settings/fields";
import { feature } from "./feature";

const trait = text(
  /^CUSTOM_[A-Z0-9_]{1,248}$/,
  "CUSTOM_ followed by capitals, digits and _, such as CUSTOM_FAST_DISKS",
).refine(
  (name) => name !== "CUSTOM_EVACUATE_IN_PROGRESS",
  "is computectl's mark of an open evacuation, and would keep nova-compute from starting; choose another name",
);

export const traits = feature({
  schema: listOf(trait)
    .default([])
    .describe(
      "Traits of the hosts in Placement, which a flavor or an image can ask for. Hosts lose those that the stack added and no longer lists.",
    ),
  adds(names) {
    if (names.length === 0) return {};
    // nova reports these in the update that first offers the host's resources.
    const additional = [...new Set(names)].sort();
    const providers = [{ identification: { uuid: "$COMPUTE_NODE" }, traits: { additional } }];
    return {
      options: { compute: { provider_config_location: "/pod" } },
      files: { "provider.yaml": JSON.stringify({ meta: { schema_version: "1.0" }, providers }) },
      forScripts: { traits: additional },
    };
  },
});
