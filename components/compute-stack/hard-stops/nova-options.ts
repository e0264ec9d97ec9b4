// The facts that nova.conf holds. They are read from there, so a typed setting and an override count alike.
import { isOn } from "../../../lib/settings/catalogue/values";
import type { OsloConf } from "../../nova-compute/format";
import { type Facts, none, spellList } from "./memory";

const resources = ["cpu", "ram", "disk"];

export function novaFacts(conf: OsloConf): Facts {
  const all = (section: string, option: string): string[] => [conf[section]?.[option] ?? []].flat().map(String);
  const one = (section: string, option: string): string | undefined => all(section, option).at(-1);
  const listed = (section: string, option: string): string[] =>
    all(section, option).flatMap((list) => list.match(/[^,\s]+/g) ?? []);
  // nova takes 0 for no ratio.
  const ratio = (option: string): string => String(Number(one("DEFAULT", option)) || none);

  const mediated = listed("devices", "enabled_mdev_types").flatMap((type) => [
    `${type}=${one(`mdev_${type}`, "mdev_class") ?? "VGPU"}`,
    ...listed(`mdev_${type}`, "device_addresses").map((address) => `${type}@${address}`),
  ]);
  return {
    "nodes.virtType": one("libvirt", "virt_type") ?? "kvm",
    "security.migrationTls": String(isOn(one("libvirt", "live_migration_with_native_tls"))),
    "controlPlane.consoleType": isOn(one("spice", "enabled"))
      ? "spice"
      : one("vnc", "enabled") === "false"
        ? none
        : "vnc",
    "controlPlane.serialConsoleUrl": isOn(one("serial_console", "enabled")) ? "set" : none,
    "nova.vtpm": String(isOn(one("libvirt", "swtpm_enabled"))),
    "nova.cpu.dedicatedSet": one("compute", "cpu_dedicated_set") ?? none,
    "nova.cpu.sharedSet": one("compute", "cpu_shared_set") ?? none,
    "nova.pci.devices": spellList(all("pci", "device_spec").flatMap(spellDevices)),
    "nova.conf.pci.report_in_placement": String(isOn(one("pci", "report_in_placement"))),
    "nova.mediatedDevices": spellList(mediated),
    "nova.conf.DEFAULT.initial_allocation_ratios": spellList(
      resources.map((of) => `${of}=${ratio(`initial_${of}_allocation_ratio`)}`).filter((one) => !one.endsWith(none)),
    ),
  };
}

/** The keys of a `device_spec` that say which devices it means, and in what form guests hold them. */
const lastingKeys = [
  ...["vendor_id", "product_id", "address", "devname"],
  ...["physical_network", "resource_class", "managed", "remote_managed"],
];
const novasDefaults = ["managed=true", "remote_managed=false"];

function spellDevices(deviceSpec: string): string[] {
  const spell = (spec: Record<string, unknown>): string =>
    lastingKeys
      .flatMap((key) => (key in spec ? `${key}=${JSON.stringify(spec[key]).replaceAll('"', "")}` : []))
      .filter((pair) => !novasDefaults.includes(pair))
      .join(" ")
      .replaceAll(",", " ");
  try {
    return [JSON.parse(deviceSpec) as Record<string, unknown>].flat().map(spell);
  } catch {
    // nova does not start with it, so no guest has a device by it.
    return [];
  }
}
