import { join } from "node:path";
import { authPluginSection, catalogue, currentNames, type Entry } from "../../lib/settings/catalogue/entries";
import { type Checked, convert, Fault } from "../../lib/settings/catalogue/values";
import { mostProblems } from "../../lib/settings/problems";
import { type Release, releases } from "../../lib/settings/releases";
import { sortedEntries } from "../../lib/settings/text";
import { didYouMean } from "../../lib/suggest";
import type { OsloConf, OsloValue } from "./format";

export const novaDataFile = join(__dirname, "catalogue.jsonl");

const unchecked = "nova.uncheckedConf";

/** Checks overrides of nova.conf against the options that nova and its libraries have in a release. */
export function checkNovaConf(release: Release, conf: OsloConf): Checked<OsloConf> {
  const checked: Checked<OsloConf> = { conf: {}, problems: [] };
  // keystoneauth reads its plugin's options from any section that an `auth_section` names.
  const authSections = new Set(Object.values(conf).map((overrides) => overrides.auth_section));
  for (const [section, overrides] of sortedEntries(conf)) {
    if (checked.problems.length > mostProblems) break;
    const options =
      novaOptions(release, section) ?? (authSections.has(section) && novaOptions(release, authPluginSection));
    if (!options) {
      checked.problems.push({ path: [section], message: unknownSection(release, section, Object.keys(overrides)) });
      continue;
    }
    const accepted: OsloConf[string] = (checked.conf[section] = {});
    for (const [name, value] of sortedEntries(overrides)) {
      if (checked.problems.length > mostProblems) break;
      const entry = options.get(name);
      const result = entry
        ? checkOption(release, section, entry, value)
        : new Fault(unknownOption(release, section, name, currentNames(options)));
      if (result instanceof Fault) checked.problems.push({ path: [section, name], message: result.message });
      else accepted[name] = result;
    }
  }
  return checked;
}

/** The options of one section of nova.conf, with those that were removed from it. */
export function novaOptions(release: Release, section: string): Map<string, Entry> | undefined {
  const sections = catalogue(novaDataFile, release);
  const pattern = [...sections.keys()].find((name) => name.endsWith("*") && section.startsWith(name.slice(0, -1)));
  const options = sections.get(pattern ?? section);
  if (!options?.has("auth_section")) return options;
  return new Map([...options, ...(sections.get(authPluginSection) ?? [])]);
}

function checkOption(release: Release, section: string, entry: Entry, value: OsloValue): OsloValue | Fault {
  if (entry.type === "removed") return new Fault(removedOption(release, section, entry));
  if (entry.secret)
    return new Fault("can hold a credential, and would be stored as plain text; move it to nova.secretConf");
  if (refersToOption(release, section, String(value))) {
    return new Fault(
      "refers to another option with $, which is not expanded in overrides; " +
        `write the value out, or move it to ${unchecked} if the $ is meant as text`,
    );
  }
  return convert(entry, value);
}

/** Charts are full of `$my_ip` and `$state_path/tmp`. Here they would quietly stay text. */
function refersToOption(release: Release, section: string, text: string): boolean {
  return [...text.matchAll(/\$\{?(?:(\w+)\.)?(\w+)/g)].some(([, group, name = ""]) =>
    [group ?? section, "DEFAULT"].some((candidate) => novaOptions(release, candidate)?.has(name)),
  );
}

function removedOption(release: Release, section: string, { section: pattern, replacement }: Entry): string {
  if (!replacement) return `was removed and does nothing in nova ${release}; delete it`;
  const stem = section.slice(pattern.length - 1);
  const target = replacement.section === pattern ? section : replacement.section.replace("*", () => stem);
  return `has been replaced; use [${target}] ${replacement.name}`;
}

function unknownOption(release: Release, section: string, name: string, neighbours: string[]): string {
  const fault = `is not an option of [${section}] in nova ${release}`;
  const later = releases.find((other) => currentNames(novaOptions(other, section)).includes(name));
  if (later) return `${fault}; it needs release ${later}`;
  const hint = rightSection(release, name) ?? didYouMean(name, neighbours) ?? nearestAnywhere(release, name);
  return withFix(fault, hint);
}

function unknownSection(release: Release, section: string, names: string[]): string {
  const fault = `is not a section of nova.conf in ${release}`;
  const later = releases.find((other) => novaOptions(other, section));
  if (later) return `${fault}; it needs release ${later}`;
  const homes = sectionsWith(release, names);
  const nearest = didYouMean(section, sectionsWith(release, [])) ?? (homes.length === 1 ? homes[0] : undefined);
  return withFix(fault, nearest && `[${nearest}]`);
}

function withFix(fault: string, hint: string | undefined): string {
  const fix = hint === undefined ? "check its spelling." : `did you mean ${hint}?`;
  return `${fault}; ${fix} To write it anyway, move it to ${unchecked}`;
}

/** The sections that have every one of these options. */
function sectionsWith(release: Release, names: string[]): string[] {
  return [...catalogue(novaDataFile, release)]
    .filter(([section, options]) => {
      const current = currentNames(options);
      return section !== authPluginSection && current.length > 0 && names.every((name) => current.includes(name));
    })
    .map(([section]) => section);
}

function rightSection(release: Release, name: string): string | undefined {
  const homes = sectionsWith(release, [name]);
  // A name like "enabled" is in too many sections to point at any.
  return homes.length > 0 && homes.length <= 3 ? homes.map((home) => `[${home}] ${name}`).join(" or ") : undefined;
}

function nearestAnywhere(release: Release, name: string): string | undefined {
  const nearest = didYouMean(name, [...catalogue(novaDataFile, release).values()].flatMap(currentNames));
  return nearest && rightSection(release, nearest);
}
