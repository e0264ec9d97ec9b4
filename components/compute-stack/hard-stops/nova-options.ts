// The facts that nova.conf holds. They are read from there, so a typed setting and an override count alike.
import type { OsloConf } from "../../nova-compute/format";
import { type Facts, none, spellList } from "./memory";

const resources = ["cpu", "ram", "disk"];

export function novaFacts(conf: OsloConf): Facts {
  const all = (section: string, option: string): string[] => [conf[section]?.[option] ?? []].flat().map(String);
  const one = (section: string, option: string): string | undefined => all(section, option).at(-1);
  const listed = (section: string, option: string): string[] =>
    all(section, option).flatMap((list) => list.match(/[^,\s]+/g) ?? []);
  const isOn = (section: string, option: string): boolean => one(section, option) === "true";
  // nova takes 0 for no ratio.
  const ratio = (option: string): string => String(Number(one("DEFAULT", option)) || none);

  const mediated = listed("devices", "enabled_mdev_types").flatMap((type) => [
    type,
    ...listed(`mdev_${type}`, "device_addresses").map((address) => `${type}@${address}`),
  ]);
  return {
    "nodes.virtType": one("libvirt", "virt_type") ?? "kvm",
    "security.migrationTls": String(isOn("libvirt", "live_migration_with_native_tls")),
    "controlPlane.consoleType": isOn("spice", "enabled") ? "spice" : one("vnc", "enabled") === "false" ? none : "vnc",
    "controlPlane.serialConsoleUrl": isOn("serial_console", "enabled") ? "set" : none,
    "nova.vtpm": String(isOn("libvirt", "swtpm_enabled")),
    "nova.cpu.dedicatedSet": one("compute", "cpu_dedicated_set") ?? none,
    "nova.cpu.sharedSet": one("compute", "cpu_shared_set") ?? none,
    "nova.pci.devices": spellList(all("pci", "device_spec").flatMap(matchedBy)),
    "nova.mediatedDevices": spellList(mediated),
    ...Object.fromEntries(resources.map((of) => [`nova.allocationRatios.${of}`, ratio(`${of}_allocation_ratio`)])),
    "nova.conf.DEFAULT.initial_allocation_ratios": spellList(
      resources.map((of) => `${of}=${ratio(`initial_${of}_allocation_ratio`)}`).filter((one) => !one.endsWith(none)),
    ),
  };
}

/** The keys of a `device_spec` that say which devices it means, and whether they are ports. */
const matchingKeys = ["vendor_id", "product_id", "address", "devname", "physical_network"];

function matchedBy(deviceSpec: string): string[] {
  const spell = (spec: Record<string, unknown>): string =>
    matchingKeys
      .flatMap((key) => (spec[key] ? `${key}=${JSON.stringify(spec[key]).replaceAll('"', "")}` : []))
      .join(" ")
      .replaceAll(",", " ");
  try {
    return [JSON.parse(deviceSpec) as Record<string, unknown>].flat().map(spell);
  } catch {
    // nova does not start with it, so no guest has a device by it.
    return [];
  }
}
