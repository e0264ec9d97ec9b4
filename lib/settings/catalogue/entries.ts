import { readFileSync } from "node:fs";
import type { Release } from "../releases";

/** Holds the options of keystoneauth's plugins, which are valid in every section that has an `auth_section`. */
export const authPluginSection = "<auth plugin>";

/** One line of a data file: what is known about one option. */
export interface Entry {
  /** A section of nova.conf, where a final `*` stands for any name; or `libvirtd` or `qemu`. */
  section: string;
  name: string;
  type: "string" | "integer" | "float" | "boolean" | "uri" | "host" | "pairs" | "removed";
  /** How the file holds several values, for an option that takes several. */
  many?: "commas" | "repeated" | "array";
  choices?: (string | number)[];
  ignoreCase?: boolean;
  min?: number;
  max?: number;
  /** A word that stands in for a number. */
  keyword?: string;
  maxLength?: number;
  pattern?: string;
  schemes?: string[];
  secret?: boolean;
  deprecated?: boolean;
  /** The option that took the place of a removed one. */
  replacement?: { section: string; name: string };
  /** The releases that these facts hold for, if not for all. */
  releases?: Release[];
}

/** Entries by section, then by name. */
export type Sections = Map<string, Map<string, Entry>>;

const loaded = new Map<string, Sections>();

/** Reads the data on first use, so that a stack without overrides never pays for it. */
export function catalogue(dataFile: string, release: Release): Sections {
  const key = `${dataFile} ${release}`;
  const sections = loaded.get(key) ?? load(dataFile, release);
  loaded.set(key, sections);
  return sections;
}

function load(dataFile: string, release: Release): Sections {
  const sections: Sections = new Map();
  for (const line of readFileSync(dataFile, "utf8").trimEnd().split("\n")) {
    const entry = JSON.parse(line) as Entry;
    if (entry.releases && !entry.releases.includes(release)) continue;
    sections.set(entry.section, (sections.get(entry.section) ?? new Map<string, Entry>()).set(entry.name, entry));
  }
  return sections;
}

/** The names of the options that have not been removed. */
export function currentNames(options: Map<string, Entry> | undefined): string[] {
  return [...(options?.values() ?? [])].filter((entry) => entry.type !== "removed").map((entry) => entry.name);
}
