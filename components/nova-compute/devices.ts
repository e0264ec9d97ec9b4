import { z } from "zod";
import { entryName, integer, interfaceName, listOf, mapOf, section, text, toggle } from "../../lib/settings/fields";
import { sortedEntries } from "../../lib/settings/text";
import type { OsloConf } from "./format";

const pciId = text(
  /^[0-9A-Fa-f]{4}$/,
  'four hexadecimal digits, as `lspci -n` shows them, such as "10de"',
).toLowerCase();
const pciAddress = text(
  /^[0-9a-f]{4}:[0-9a-f]{2}:[01][0-9a-f]\.[0-7]$/i,
  "a PCI address, such as 0000:84:00.0",
).toLowerCase();
const pciAddresses = text(
  /^([0-9a-f]{4}|\*):([0-9a-f]{2}|\*):([01][0-9a-f]|\*)\.([0-7]|\*)$/i,
  'a PCI address, such as 0000:84:00.0, in which "*" may stand for any part',
).toLowerCase();

const device = section({
  vendorId: pciId.optional().describe("Matches this vendor."),
  productId: pciId.optional().describe("Matches this product."),
  address: pciAddresses.optional().describe("Matches these addresses."),
  interface: interfaceName.optional().describe("Matches this network interface's virtual functions, instead."),
  physicalNetwork: text(/^[\w.-]{1,64}$/, "a Neutron physical network, such as physnet1")
    .optional()
    .describe("Makes the devices SR-IOV ports on this network."),
  trusted: toggle.optional().describe("Lets guests change their port's address and mode."),
})
  .refine((spec) => !(spec.address && spec.interface), "has both an address and an interface; keep one")
  .refine(
    (spec) => spec.vendorId ?? spec.productId ?? spec.address ?? spec.interface,
    "would match every device of the node; give a vendorId, productId, address or interface",
  );

const alias = section({
  vendorId: pciId.describe("The devices' vendor."),
  productId: pciId.describe("The devices' product."),
  deviceType: z.enum(["type-PCI", "type-PF", "type-VF"]).optional().describe("Needed for a device that can do SR-IOV."),
  numaPolicy: z
    .enum(["required", "preferred", "legacy", "socket"])
    .optional()
    .describe("How near the guest's CPUs it must be."),
});

export const pci = section({
  devices: mapOf(entryName, device).default({}).describe("The devices that guests may get, by a name of your choice."),
  aliases: mapOf(entryName, alias)
    .default({})
    .describe("The names by which flavors ask for them. nova's API needs the same."),
});

export const mediatedDevices = mapOf(
  entryName,
  section({
    addresses: listOf(pciAddress, 256)
      .min(1, "is empty; name at least one device")
      .describe("The devices that offer this type."),
    maxInstances: integer(1, 4096).optional().describe("How many of this type the node may make."),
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

export function pciOptions({ devices, aliases }: z.output<typeof pci>): OsloConf {
  const specs = sortedEntries(devices).map(([, spec]) => ({
    vendor_id: spec.vendorId,
    product_id: spec.productId,
    address: spec.address,
    devname: spec.interface,
    physical_network: spec.physicalNetwork,
    trusted: spec.trusted?.toString(),
  }));
  const names = sortedEntries(aliases).map(([name, { vendorId, productId, deviceType, numaPolicy }]) => ({
    name,
    vendor_id: vendorId,
    product_id: productId,
    device_type: deviceType,
    numa_policy: numaPolicy,
  }));
  const repeated = (items: object[]): string[] | undefined =>
    items.length > 0 ? items.map((item) => JSON.stringify(item)) : undefined;
  return { pci: { device_spec: repeated(specs), alias: repeated(names) } };
}

export function mediatedDeviceOptions(types: z.output<typeof mediatedDevices>): OsloConf {
  const entries = sortedEntries(types);
  const sections = entries.map(
    ([type, { addresses, maxInstances }]) =>
      [`mdev_${type}`, { device_addresses: addresses.join(","), max_instances: maxInstances }] as const,
  );
  return {
    devices: { enabled_mdev_types: entries.map(([type]) => type).join(",") || undefined },
    ...Object.fromEntries(sections),
  };
}
