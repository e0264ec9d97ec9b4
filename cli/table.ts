import { type Line, styled, widthOf } from "./output";

/** Columns as kubectl prints them. */
export function table(headings: string[], rows: Line[][]): Line[] {
  const lines = [headings.map((heading) => styled("bold", heading)), ...rows];
  const widths = headings.map((_, column) => lines.reduce((most, line) => Math.max(most, widthOf(line[column])), 0));
  const padded = (cell: Line, column: number): Line => {
    const gap = column < headings.length - 1 ? " ".repeat((widths[column] ?? 0) - widthOf(cell) + 2) : "";
    return typeof cell === "string" ? cell + gap : [...cell, gap];
  };
  return lines.map((line) => line.flatMap(padded));
}
