import { z } from "zod";

const longestLine = 16_384;

/** Text that fits on one line of a UTF-8 config file. */
export const lineOfText = z
  .string()
  .max(longestLine, `is longer than ${longestLine} characters; shorten it`)
  .regex(/^[^\r\n]*$/, "holds a line break; write it on one line (in YAML, >- folds several lines into one)")
  .regex(/^[\t\r\n\P{Cc}]*$/u, "holds a control character; remove it")
  .regex(/^\P{Cs}*$/u, "holds half of a Unicode surrogate pair; write the whole character");

export const filledLine = lineOfText.min(1, "is empty; give it a value");

/** For people: node2 comes before node10. */
export const byName = (a: string, b: string): number => a.localeCompare(b, "en", { numeric: true });

/** The entries that are set, in an order that depends on neither insertion nor locale. */
export function sortedEntries<T>(record: Record<string, T | undefined>): [string, T][] {
  return Object.entries(record)
    .filter((entry): entry is [string, T] => entry[1] !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

/** A writer's last line of defence: text that skipped its schema must never become extra lines of a file. */
export function assertWritable(schema: z.ZodType, value: unknown, what: string): void {
  const fault = schema.safeParse(value).error?.issues[0];
  if (fault) throw new Error(`${what} ${fault.message}`);
}

/** A list that stays short in a large fleet. */
export function few(names: string[], most = 5): string {
  const sorted = [...new Set(names)].sort(byName);
  return sorted.slice(0, most).join(", ") + (sorted.length > most ? ` and ${sorted.length - most} more` : "");
}
