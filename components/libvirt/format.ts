import { z } from "zod";
import { assertWritable, lineOfText, sortedEntries } from "../../lib/settings/text";

export const libvirtOption = z
  .string()
  .regex(/^[A-Za-z]\w{0,127}$/, 'is not an option name; use a letter, then up to 127 letters, digits or "_"');

/** libvirt has no escapes: text ends at the first appearance of the quote that opened it. */
function quoteFor(text: string): string | undefined {
  return ['"', "'", '"""'].find((quote) => (text + quote).indexOf(quote) === text.length);
}

const quotableText = lineOfText.refine(
  (text) => quoteFor(text) !== undefined,
  `mixes quotes in a way that libvirt cannot read; text with ' in it must not end with " or hold """`,
);

const wholeNumber = z
  .number()
  .refine(Number.isSafeInteger, "is not a whole number below 2^53; round it, or quote it if it is text");

const scalars = [quotableText, wholeNumber, z.boolean()] as const;

export const libvirtValue = z.union([...scalars, z.array(z.union(scalars))], {
  error: 'must be text, a whole number, true, false or a list of those; write an empty value as ""',
});

export type LibvirtValue = z.infer<typeof libvirtValue>;

/** An option that is `undefined` is left out. */
export type LibvirtConf = Record<string, LibvirtValue | undefined>;

/** The text of libvirtd.conf or qemu.conf. */
export function writeLibvirt(conf: LibvirtConf): string {
  return sortedEntries(conf)
    .map(([option, value]) => {
      assertWritable(libvirtOption, option, "A name");
      assertWritable(libvirtValue, value, option);
      return `${option} = ${literal(value)}\n`;
    })
    .join("");
}

function literal(value: LibvirtValue): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value !== "string") return String(Number(value));
  const quote = quoteFor(value);
  return [quote, value, quote].join("");
}
