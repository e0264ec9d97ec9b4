import { type Line, styled, textOf } from "./output";

/** Columns as kubectl prints them. */
export function table(headings: string[], rows: Line[][]): Line[] {
  const lines = [headings.map((heading) => styled("bold", heading)), ...rows];
  const width = (cell: Line = ""): number => textOf([cell]).length;
  const widths = headings.map((_, column) => lines.reduce((most, line) => Math.max(most, width(line[column])), 0));
  const gapAfter = (cell: Line, column: number): string =>
    column < headings.length - 1 ? " ".repeat((widths[column] ?? 0) - width(cell) + 2) : "";
  return lines.map((line) => line.flatMap((cell, column) => [cell, gapAfter(cell, column)].flat()));
}
