import { z } from "zod";
import { entryName, interfaceName, mapOf, section, text, toggle } from "../../../lib/settings/fields";
import { sortedEntries } from "../../../lib/settings/text";
import type { OsloConf } from "../format";
import { feature } from "./feature";

const pciId = text(
  /^[0-9A-Fa-f]{4}$/,
  'four hexadecimal digits, as `lspci -n` shows them, such as "10de"',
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

const passthrough = section({
  devices: mapOf(entryName, device).default({}).describe("The devices that guests may get, by a name of your choice."),
  aliases: mapOf(entryName, alias)
    .default({})
    .describe("The names by which flavors ask for them. nova's API needs the same."),
});

function pciOptions({ devices, aliases }: z.output<typeof passthrough>): OsloConf {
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

export const pci = feature({
  schema: passthrough.prefault({}).describe("PCI passthrough and SR-IOV."),
  adds: (settings) => ({ options: pciOptions(settings), hostDevices: Object.keys(settings.devices).length > 0 }),
});
