import { diffArrays } from "diff";

/** The lines that differ, signed as in a patch, each under the section or the blocks that it belongs to. */
export function changedLines(before: string, after: string): string[] {
  const lines = diffArrays(linesOf(before), linesOf(after)).flatMap(({ added, removed, value }) =>
    value.map((text) => ({ sign: added ? "+" : removed ? "-" : " ", text })),
  );
  const shown = new Set<(typeof lines)[number]>();
  let enclosing: typeof lines = [];
  for (const line of lines) {
    enclosing = [...enclosing.filter(({ text }) => depthOf(text) < depthOf(line.text)), line];
    if (line.sign !== " ") for (const one of enclosing) shown.add(one);
  }
  return [...shown].map(({ sign, text }) => sign + masked(text));
}

function linesOf(text: string): string[] {
  return text.split("\n").filter((line) => line.trim());
}

function depthOf(line: string): number {
  return /^\[.*\]$/.test(line) ? -1 : line.search(/\S/);
}

/** The engine blanks what it knows to be secret. This is for a password that was written as plain text by mistake. */
function masked(line: string): string {
  return line
    .replace(/^(\s*[\w.-]*(?:password|passwd|passphrase|secret|token|_key)\s*=\s*)(?!true$|false$).+/i, "$1[secret]")
    .replace(/(:\/\/)[^/\s]*@/g, "$1[secret]@");
}
