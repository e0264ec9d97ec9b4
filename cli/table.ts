import { stripVTControlCharacters, styleText } from "node:util";

/** Columns as kubectl prints them. A cell may be coloured. */
export function table(headings: string[], rows: string[][]): string {
  const lines = [headings.map((heading) => styleText("bold", heading)), ...rows];
  const width = (cell = ""): number => stripVTControlCharacters(cell).length;
  const widths = headings.map((_, column) => lines.reduce((most, line) => Math.max(most, width(line[column])), 0));
  const padded = (cell: string, column: number): string => cell + " ".repeat((widths[column] ?? 0) - width(cell));
  return lines.map((line) => line.map(padded).join("  ").trimEnd()).join("\n");
}

/** For what a tenant wrote, such as a server's name, which must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}]/gu, " ");
}
