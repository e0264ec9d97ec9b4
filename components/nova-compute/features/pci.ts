import { z } from "zod";
import { entryName, interfaceName, listOf, mapOf, section, text, toggle } from "../../../lib/settings/fields";
import type { Problem } from "../../../lib/settings/problems";
import type { Release } from "../../../lib/settings/releases";
import { isOn } from "../../../lib/settings/catalogue/values";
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

// nova puts CUSTOM_ before a name that is no standard one, and Placement takes 255 characters.
const placementName = text(/^\w[\w.-]{0,247}$/, 'a name of letters, digits and "_.-", such as CUSTOM_A100');
const traits = listOf(placementName).default([]);

const device = section({
  vendorId: pciId.optional().describe("Matches devices with this PCI vendor ID."),
  productId: pciId.optional().describe("Matches devices with this PCI product ID."),
  address: pciAddresses.optional().describe("Matches devices at these PCI addresses."),
  interface: interfaceName
    .optional()
    .describe("Matches the virtual functions of this network interface, instead of `address`."),
  physicalNetwork: text(/^[\w.-]{1,64}$/, "a Neutron physical network, such as physnet1")
    .optional()
    .describe("Offers the devices as SR-IOV ports on this Neutron physical network."),
  trusted: toggle
    .optional()
    .describe(
      "Makes the virtual functions trusted, so that a guest can change its port's MAC address and promiscuous mode.",
    ),
  resourceClass: placementName.optional().describe("The devices' resource class in Placement."),
  traits: traits.describe("The devices' traits in Placement."),
  managed: toggle
    .optional()
    .describe(
      "Whether libvirt binds a device to the VFIO driver for its guest. Turn it off where the node binds the device itself.",
    ),
  liveMigratable: toggle
    .optional()
    .describe("Lets guests with such a device live-migrate. The device's driver must support that."),
  remoteManaged: toggle.optional().describe("Marks the devices as virtual functions whose ports a DPU manages."),
  oneTimeUse: toggle
    .default(false)
    .describe(
      "Keeps a device reserved in Placement after a guest has used it, until you have cleaned and released it.",
    ),
})
  .refine((spec) => !(spec.address && spec.interface), "has both an address and an interface; keep one")
  .refine(
    (spec) => spec.vendorId ?? spec.productId ?? spec.address ?? spec.interface,
    "would match every device of the node; give a vendorId, productId, address or interface",
  );

const alias = section({
  vendorId: pciId.optional().describe("The PCI vendor ID of the devices that the alias asks for."),
  productId: pciId.optional().describe("The PCI product ID of the devices that the alias asks for."),
  resourceClass: placementName
    .optional()
    .describe("The devices' resource class in Placement, with or instead of `vendorId` and `productId`."),
  traits: traits.describe("The traits that the devices must have in Placement."),
  liveMigratable: toggle
    .optional()
    .describe("`true` asks for live-migratable devices, and `false` for devices that are not."),
  deviceType: z
    .enum(["type-PCI", "type-PF", "type-VF"])
    .optional()
    .describe("The kind of PCI function that the alias asks for. A device that supports SR-IOV needs it."),
  numaPolicy: z
    .enum(["required", "preferred", "legacy", "socket"])
    .optional()
    .describe("The NUMA affinity policy: how close a device must be to the guest's CPUs."),
}).refine(
  (spec) => (spec.vendorId && spec.productId) ?? spec.resourceClass,
  "needs both a vendorId and a productId, or a resourceClass",
);

const passthrough = section({
  devices: mapOf(entryName, device)
    .default({})
    .describe("The PCI devices that guests may get. Each entry has a name of your choice."),
  aliases: mapOf(entryName, alias)
    .default({})
    .describe("The aliases by which flavors ask for PCI devices. nova's API must be configured with the same aliases."),
});

type Passthrough = z.output<typeof passthrough>;

function pciOptions({ devices, aliases }: Passthrough): OsloConf {
  const specs = sortedEntries(devices).map(([, spec]) => ({
    vendor_id: spec.vendorId,
    product_id: spec.productId,
    address: spec.address,
    devname: spec.interface,
    physical_network: spec.physicalNetwork,
    trusted: spec.trusted?.toString(),
    resource_class: spec.resourceClass,
    traits: spec.traits.join() || undefined,
    managed: spec.managed?.toString(),
    live_migratable: spec.liveMigratable?.toString(),
    remote_managed: spec.remoteManaged?.toString(),
    // nova refuses this key on a virtual function, even if it is false.
    one_time_use: spec.oneTimeUse ? "true" : undefined,
  }));
  const names = sortedEntries(aliases).map(([name, spec]) => ({
    name,
    vendor_id: spec.vendorId,
    product_id: spec.productId,
    device_type: spec.deviceType,
    numa_policy: spec.numaPolicy,
    resource_class: spec.resourceClass,
    traits: spec.traits.join() || undefined,
    live_migratable: spec.liveMigratable?.toString(),
  }));
  const repeated = (items: object[]): string[] | undefined =>
    items.length > 0 ? items.map((item) => JSON.stringify(item)) : undefined;
  return { pci: { device_spec: repeated(specs), alias: repeated(names) } };
}

/** The program turns neither switch on by itself: nova cannot start with report_in_placement off once it was on. */
function placementProblems({ devices, aliases }: Passthrough, conf: OsloConf, release: Release): Problem[] {
  const ofDevices = Object.entries(devices).flatMap(([name, spec]) => {
    const used = { resourceClass: spec.resourceClass, traits: spec.traits[0], oneTimeUse: spec.oneTimeUse };
    return Object.entries(used).flatMap(([key, value]) => {
      const message = value && whyNotInPlacement(key, spec, conf, release);
      return message ? { path: ["devices", name, key], message } : [];
    });
  });
  const message =
    "has no vendorId and productId; give both, or set nova.conf.filter_scheduler.pci_in_placement to true";
  const ofAliases = Object.entries(aliases)
    .filter(([, spec]) => !(spec.vendorId && spec.productId) && !isOn(conf.filter_scheduler?.pci_in_placement))
    .map(([name]) => ({ path: ["aliases", name], message }));
  return [...ofDevices, ...ofAliases];
}

function whyNotInPlacement(
  key: string,
  spec: z.output<typeof device>,
  conf: OsloConf,
  release: Release,
): string | undefined {
  if (key === "oneTimeUse" && release < "2025.2") return "needs release 2025.2; remove it";
  if (spec.physicalNetwork)
    return "does nothing, since Placement does not track a device with a physicalNetwork; remove it";
  if (!isOn(conf.pci?.report_in_placement))
    return "counts only in Placement; set nova.conf.pci.report_in_placement to true";
  return undefined;
}

export const pci = feature({
  schema: passthrough.prefault({}).describe("PCI passthrough and SR-IOV."),
  adds: (settings, isOverridden) => ({
    options: pciOptions(settings),
    hostDevices:
      Object.keys(settings.devices).length > 0 ||
      isOverridden(/^pci\.(device_spec|passthrough_whitelist)$|^default\.pci_passthrough_whitelist$/),
  }),
  problemsBeside: placementProblems,
});
