import { z } from "zod";
import { assertWritable } from "../../lib/settings/text";

type Word = string | number;

/** A line of words, such as `["priority", 100]`. One that ends in a block opens it: `["vrrp_instance", "api", [...]]`. */
export type KeepalivedStatement = readonly Word[] | readonly [...Word[], KeepalivedBlock];

/** A whole file, or what stands between a pair of braces. */
export type KeepalivedBlock = readonly KeepalivedStatement[];

// keepalived has no general escape. "#" and "!" open comments, "$" expands variables, and the rest is its syntax.
const reserved = /[#!$"\\{}]/;

// YAML reads an unquoted 01234567 as a number, and its leading zero is gone before we see it.
const quotedText = z.string({
  error: (issue) => (typeof issue.input === "number" ? "must be text; quote it" : undefined),
});

const word = quotedText
  .regex(/^[ -~]*$/, "holds a line break or another character that is not printable ASCII; remove it")
  .refine((text) => !reserved.test(text), 'holds one of # ! $ " \\ { }, which keepalived reads as syntax; remove it');

export const keepalivedPassword = word
  .min(1, "is empty; give 1 to 8 characters")
  .max(8, "is longer than the 8 characters that VRRP uses; shorten it to its first 8")
  .regex(/^[^ ]*$/, "holds a space; remove it");

/** The text of keepalived.conf, in the order given: keepalived needs a name defined before it is used. */
export function writeKeepalived(tree: KeepalivedBlock): string {
  return tree.flatMap(lines).join("\n") + "\n";
}

function lines(statement: KeepalivedStatement): string[] {
  const parts: readonly (Word | KeepalivedBlock)[] = statement;
  const head = parts
    .filter((part) => typeof part !== "object")
    .map(quote)
    .join(" ");
  const body = parts.find((part) => typeof part === "object");
  return body ? [`${head} {`, ...body.flatMap(lines).map((line) => `  ${line}`), "}"] : [head];
}

function quote(part: Word): string {
  const text = String(part);
  assertWritable(word, text, "A word of keepalived.conf");
  // At the start of a line, "@" makes it conditional and "~" repeats it.
  return /^$|^[@~]| /.test(text) ? `"${text}"` : text;
}
