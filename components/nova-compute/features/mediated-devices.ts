import type { z } from "zod";
import { entryName, integer, listOf, mapOf, section, text } from "../../../lib/settings/fields";
import { sortedEntries } from "../../../lib/settings/text";
import type { OsloConf } from "../format";
import { feature } from "./feature";

const pciAddress = text(
  /^[0-9a-f]{4}:[0-9a-f]{2}:[01][0-9a-f]\.[0-7]$/i,
  "a PCI address, such as 0000:84:00.0",
).toLowerCase();

const byType = mapOf(
  entryName,
  section({
    addresses: listOf(pciAddress, 256)
      .min(1, "is empty; name at least one device")
      .describe("The PCI addresses of the devices that offer this type of mediated device."),
    maxInstances: integer(1, 4096)
      .optional()
      .describe("The most mediated devices of this type that the node may create."),
    resourceClass: text(/^(VGPU|CUSTOM_[A-Z0-9_]{1,248})$/, 'VGPU, or CUSTOM_ and then capitals, digits and "_"')
      .optional()
      .describe("The mediated devices' resource class in Placement. By default, `VGPU`."),
  }),
).superRefine((types, context) => {
  const seen = new Set<string>();
  for (const [type, { addresses }] of Object.entries(types)) {
    // Each type has a section in nova.conf, and sections' names ignore case.
    if (seen.has(type.toLowerCase())) {
      context.addIssue({ code: "custom", path: [type], message: "differs from another type only in case; remove one" });
    }
    seen.add(type.toLowerCase());
    for (const [index, address] of addresses.entries()) {
      const message = "is listed twice, but a device offers one type; remove one of the two";
      if (seen.has(address)) context.addIssue({ code: "custom", path: [type, "addresses", index], message });
      seen.add(address);
    }
  }
});

function mediatedDeviceOptions(types: z.output<typeof byType>): OsloConf {
  const entries = sortedEntries(types);
  const sections = entries.map(
    ([type, { addresses, maxInstances, resourceClass }]) =>
      [
        `mdev_${type}`,
        { device_addresses: addresses.join(","), max_instances: maxInstances, mdev_class: resourceClass },
      ] as const,
  );
  return {
    devices: { enabled_mdev_types: entries.map(([type]) => type).join(",") || undefined },
    ...Object.fromEntries(sections),
  };
}

export const mediatedDevices = feature({
  schema: byType.default({}).describe("Mediated devices such as virtual GPUs, by their type, such as `nvidia-35`."),
  adds: (types, isOverridden) => ({
    options: mediatedDeviceOptions(types),
    hostDevices: Object.keys(types).length > 0 || isOverridden(/^devices\.enabled_(mdev|vgpu)_types$/),
  }),
});
