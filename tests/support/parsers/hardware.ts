import fc from "fast-check";
import { type Features, featureSchemas } from "../../../components/nova-compute/features";
import { cpusIn } from "../../../components/nova-compute/features/cpu";
import { sortedEntries } from "../../../lib/settings/text";
import { accepted } from "./text";

const some = (fields: Record<string, fc.Arbitrary<unknown>>) =>
  fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const byName = (
  values: fc.Arbitrary<unknown>,
  names: fc.Arbitrary<string> = fc.stringMatching(/^[A-Za-z0-9][\w-]{0,8}$/),
) => fc.dictionary(names, values, { maxKeys: 3, noNullPrototype: true });

const cpuSet = fc.stringMatching(/^(\^ ?)?\d\d?( ?- ?\d\d?)?( ?, ?(\^ ?)?\d\d?(-\d\d?)?){0,3}$/);
const id = fc.stringMatching(/^[0-9a-fA-F]{4}$/);
const address = fc.stringMatching(/^000[0aF]:[08F][14c]:[01][0f]\.[0-7]$/);

const device = some({
  vendorId: id,
  productId: id,
  address: fc.stringMatching(/^(000[0A]|\*):([0-9a-f]{2}|\*):([01][0F]|\*)\.[0-7*]$/),
  interface: fc.constantFrom("ens1f0", "bond0.100"),
  physicalNetwork: fc.stringMatching(/^[\w.-]{1,8}$/),
  trusted: fc.constantFrom(true, "false"),
});

const alias = fc.record(
  {
    vendorId: id,
    productId: id,
    deviceType: fc.constantFrom("type-PCI", "type-PF", "type-VF"),
    numaPolicy: fc.constantFrom("required", "preferred", "legacy", "socket"),
  },
  { requiredKeys: ["vendorId", "productId"], noNullPrototype: true },
);

// oslo.config ignores the case of a section's name, so two of these share one.
const mediatedType = fc.constantFrom("nvidia-35", "i915-GVTg_V5_4", "i915-gvtg_v5_4", "mtty-2");
const mediatedDevice = some({
  addresses: fc.array(address, { maxLength: 3 }),
  maxInstances: fc.integer({ min: 0, max: 9 }),
});

/** The hardware settings of `nova` that its schema accepts. */
export const hardwareSettings = fc.record(
  {
    cpu: accepted(featureSchemas.cpu, some({ dedicatedSet: cpuSet, sharedSet: cpuSet })),
    pci: accepted(featureSchemas.pci, some({ devices: byName(device), aliases: byName(alias) })),
    mediatedDevices: accepted(featureSchemas.mediatedDevices, byName(mediatedDevice, mediatedType)),
  },
  { noNullPrototype: true },
);

const mapValues = <T>(record: Record<string, T>, change: (value: T) => object) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
const ascending = (set?: string) => cpusIn(set).sort((a, b) => a - b);

/** What those settings mean, in the form that `read_hardware` in nova_parser.py gives. */
export function hardwareIn({ cpu, pci, mediatedDevices }: Features): unknown {
  const meaning = {
    dedicatedCpus: ascending(cpu.dedicatedSet),
    sharedCpus: ascending(cpu.sharedSet),
    reservedPages: {},
    aliases: mapValues(pci.aliases, ({ vendorId, productId, deviceType, numaPolicy = "legacy" }) => ({
      vendor_id: vendorId,
      product_id: productId,
      dev_type: deviceType,
      numa_policy: numaPolicy,
    })),
    devices: sortedEntries(pci.devices).map(([, spec]) => ({
      vendorId: spec.vendorId ?? "*",
      productId: spec.productId ?? "*",
      address: spec.interface ? null : (spec.address ?? "*:*:*.*"),
      interface: spec.interface ?? null,
      tags: { physical_network: spec.physicalNetwork, trusted: spec.trusted?.toString() },
    })),
    mediatedDevices: mapValues(mediatedDevices, ({ addresses, maxInstances = null }) => ({ addresses, maxInstances })),
  };
  return JSON.parse(JSON.stringify(meaning));
}
