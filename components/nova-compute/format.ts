import { z } from "zod";
import { assertWritable, lineOfText, sortedEntries } from "../../lib/settings/text";

export const osloSection = z
  .string()
  .regex(/^[A-Za-z][\w.-]{0,127}$/, 'is not a section name; use a letter, then up to 127 letters, digits or "_.-"');

export const osloOption = z
  .string()
  .regex(/^[A-Za-z]\w{0,127}$/, 'is not an option name; use a letter, then up to 127 letters, digits or "_"');

const exactNumber = z
  .number()
  .refine((value) => Math.abs(value) <= Number.MAX_SAFE_INTEGER, "is too large to keep all its digits; quote it");

const scalars = [lineOfText, exactNumber, z.boolean()] as const;

export const osloValue = z.union([...scalars, z.array(z.union(scalars))], {
  error: 'must be text, a number, true, false or a list of those; write JSON as quoted text, and an empty value as ""',
});

export type OsloValue = z.infer<typeof osloValue>;

/** Sections, then options. An option that is `undefined` is left out. */
export type OsloConf = Record<string, Record<string, OsloValue | undefined>>;

export interface Option<Value> {
  section: string;
  option: string;
  /** "section.option" in lower case, since oslo.config ignores the case of a section's name. */
  name: string;
  value: Value;
}

export function optionsIn<Value>(conf: Record<string, Record<string, Value | undefined>>): Option<Value>[] {
  return sortedEntries(conf).flatMap(([section, options]) =>
    sortedEntries(options).map(([option, value]) => ({
      section,
      option,
      name: `${section}.${option}`.toLowerCase(),
      value,
    })),
  );
}

/** The options by their `name`. Later layers win. */
export function valuesIn(...layers: OsloConf[]): Map<string, OsloValue> {
  return new Map(layers.flatMap(optionsIn).map(({ name, value }) => [name, value]));
}

/** The text of an oslo.config file. A list becomes a repeated key, which is how a MultiStrOpt is set. */
export function writeOslo(conf: OsloConf): string {
  return sortedEntries(conf)
    .flatMap(([section, options]) => {
      assertWritable(osloSection, section, "A section's name");
      const lines = sortedEntries(options).flatMap(([option, value]) => assignments(section, option, value));
      return lines.length > 0 ? [`[${section}]\n${lines.join("")}`] : [];
    })
    .join("\n");
}

/** Reads back what `writeOslo` wrote, with each option's values as text. It is no parser for files of others. */
export function readOslo(text: string): Record<string, Record<string, string[] | undefined>> {
  const sections = [...text.matchAll(/^\[(.+)\]\n((?:.+\n)*)/gm)].map(([, section = "", lines = ""]) => {
    const options = new Map<string, string[]>();
    for (const [, option = "", value = ""] of lines.matchAll(/^(\w+) = (.*)$/gm)) {
      options.set(option, [...(options.get(option) ?? []), value.replace(/^"(.*)"$/, "$1").replaceAll("\\$", "$")]);
    }
    return [section, Object.fromEntries(options)] as const;
  });
  return Object.fromEntries(sections);
}

function assignments(section: string, option: string, value: OsloValue): string[] {
  assertWritable(osloOption, option, `A name in [${section}]`);
  assertWritable(osloValue, value, `[${section}] ${option}`);
  return [value].flat().map((item) => `${option} = ${escape(String(item))}\n`);
}

function escape(text: string): string {
  // oslo.config rewrites "\$" to "$$" before it expands variables, so "$$" would go wrong after a backslash.
  const literal = text.replaceAll("$", "\\$");
  // It also trims a value and then drops one pair of quotes around it. Nothing inside the pair needs escaping.
  return /^$|^["'\s]|\s$/.test(literal) ? `"${literal}"` : literal;
}
