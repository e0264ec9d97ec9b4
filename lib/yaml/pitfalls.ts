// What an editor or a paste leaves in a file, so that it is not what it looks like.

/** Wherever they stand in a file. */
export const pitfalls: [RegExp, problem: string][] = [
  [/[\u0085\u2028\u2029]/, "tools differ on whether U+0085, U+2028 and U+2029 end a line. Remove or escape it."],
  [/(?<=\n)\uFEFF/, "has a byte order mark in the middle of the file, which tools read differently. Remove it."],
  [/^---[^ \t\n]/m, "tools differ on whether this line starts a document. Put --- on a line of its own."],
  [/[^\t\n -\uFFFF]/, "not valid YAML: has a control character. Remove it, or save the file as UTF-8."],
];

export const noBreakSpace = /[\u00A0\u2007\u202F]/;
const space = noBreakSpace.source;
/** As indentation, or after a dash or a colon. */
const atStart = new RegExp(`^[-:]?${space}`);
const afterKey = new RegExp(`^\\S+:${space}|^\\S+${space}+$`);

/** The problem with a text that has no quotes, and starts at `offset` in the file. */
export function pitfallIn(source: string, file: string, offset: number): string | undefined {
  if (!noBreakSpace.test(source)) return undefined;
  const isValue = /: +$/.test(file.slice(Math.max(0, offset - 80), offset));
  return atStart.test(source) || (!isValue && afterKey.test(source))
    ? "has a no-break space, which YAML takes for a letter. Type a plain space in its place, or quote the text."
    : undefined;
}
