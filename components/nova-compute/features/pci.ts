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
  vendorId: pciId.optional().describe("Matches this vendor."),
  productId: pciId.optional().describe("Matches this product."),
  address: pciAddresses.optional().describe("Matches these addresses."),
  interface: interfaceName.optional().describe("Matches this network interface's virtual functions, instead."),
  physicalNetwork: text(/^[\w.-]{1,64}$/, "a Neutron physical network, such as physnet1")
    .optional()
    .describe("Makes the devices SR-IOV ports on this network."),
  trusted: toggle.optional().describe("Lets guests change their port's address and mode."),
  resourceClass: placementName.optional().describe("What Placement counts them as."),
  traits: traits.describe("Their traits in Placement."),
  managed: toggle.optional().describe("Off for devices that the node itself binds to a VFIO driver."),
  liveMigratable: toggle.optional().describe("Lets guests with one migrate live. The device's driver must be able to."),
  remoteManaged: toggle.optional().describe("For virtual functions whose ports a DPU manages."),
  oneTimeUse: toggle.default(false).describe("Keeps a device reserved after its guest, until you have cleaned it."),
})
  .refine((spec) => !(spec.address && spec.interface), "has both an address and an interface; keep one")
  .refine(
    (spec) => spec.vendorId ?? spec.productId ?? spec.address ?? spec.interface,
    "would match every device of the node; give a vendorId, productId, address or interface",
  );

const alias = section({
  vendorId: pciId.optional().describe("The devices' vendor."),
  productId: pciId.optional().describe("The devices' product."),
  resourceClass: placementName.optional().describe("Their class in Placement, beside those two or in their place."),
  traits: traits.describe("The traits that they must have in Placement."),
  liveMigratable: toggle.optional().describe("Whether they must be live-migratable, or must not."),
  deviceType: z.enum(["type-PCI", "type-PF", "type-VF"]).optional().describe("Needed for a device that can do SR-IOV."),
  numaPolicy: z
    .enum(["required", "preferred", "legacy", "socket"])
    .optional()
    .describe("How near the guest's CPUs it must be."),
}).refine(
  (spec) => (spec.vendorId && spec.productId) ?? spec.resourceClass,
  "needs both a vendorId and a productId, or a resourceClass",
);

const passthrough = section({
  devices: mapOf(entryName, device).default({}).describe("The devices that guests may get, by a name of your choice."),
  aliases: mapOf(entryName, alias)
    .default({})
    .describe("The names by which flavors ask for them. nova's API needs the same."),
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
