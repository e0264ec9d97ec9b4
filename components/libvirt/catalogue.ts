import { join } from "node:path";
import { catalogue, currentNames } from "../../lib/settings/catalogue/entries";
import { type Checked, convert, Fault } from "../../lib/settings/catalogue/values";
import { mostProblems } from "../../lib/settings/problems";
import type { Release } from "../../lib/settings/releases";
import { sortedEntries } from "../../lib/settings/text";
import { didYouMean } from "../../lib/suggest";
import type { File } from "./defaults";
import type { LibvirtConf, LibvirtValue } from "./format";
import { valueFault } from "./value-rules";

export const libvirtDataFile = join(__dirname, "catalogue.jsonl");

const unchecked = "libvirt.uncheckedConf";

/** Checks overrides of libvirtd.conf or qemu.conf, in which libvirt itself ignores a name that it does not know. */
export function checkLibvirtConf(release: Release, file: File, conf: LibvirtConf): Checked<LibvirtConf> {
  const checked: Checked<LibvirtConf> = { conf: {}, problems: [] };
  for (const [name, value] of sortedEntries(conf)) {
    if (checked.problems.length > mostProblems) break;
    const result = checkOption(release, file, name, value);
    if (result instanceof Fault) checked.problems.push({ path: [name], message: result.message });
    else checked.conf[name] = result;
  }
  return checked;
}

function checkOption(release: Release, file: File, name: string, value: LibvirtValue): LibvirtValue | Fault {
  const entry = catalogue(libvirtDataFile, release).get(file)?.get(name);
  if (!entry) return new Fault(unknownOption(release, file, name));
  if (entry.type === "removed") return new Fault("was removed from libvirt and does nothing; delete it");
  if (entry.secret) return new Fault("is a password, and overrides are stored as plain text; delete it and use TLS");
  const converted = convert(entry, value);
  const fault = converted instanceof Fault ? undefined : valueFault(file, name, converted);
  return fault ? new Fault(fault) : converted;
}

function unknownOption(release: Release, file: File, name: string): string {
  const files = catalogue(libvirtDataFile, release);
  const other = file === "qemu" ? "libvirtd" : "qemu";
  if (currentNames(files.get(other)).includes(name)) return `is an option of ${other}.conf; move it to ${other}`;
  const nearest = didYouMean(name, currentNames(files.get(file)));
  const fix = nearest === undefined ? "check its spelling." : `did you mean ${nearest}?`;
  return `is not a known option of ${file}.conf; ${fix} To write it anyway, move it to ${unchecked}`;
}
