// All that computectl prints is made here, so that nothing a tenant or a file wrote can steer the terminal.
import { styleText } from "node:util";

export interface Stream {
  write(text: string): unknown;
  /** Only a terminal has these. */
  hasColors?(): boolean;
  columns?: number;
  rows?: number;
}

export interface Styled {
  style: "bold" | "red" | "green" | "yellow" | "cyan";
  text: string;
}

/** Colours stay apart from the text until it is printed. So any escape in the text is someone else's. */
export type Line = string | (string | Styled)[];

export function styled(style: Styled["style"], text: string): [Styled] {
  return [{ style, text }];
}

/** A message that has several lines. The later ones are indented, so that none passes for a message of its own. */
export function linesOf(message: string): string[] {
  return message.split(/\r?\n/).map((line, index) => (index === 0 ? line : line.replace(/^ {0,2}(?=.)/, "  ")));
}

export function textOf(lines: Line[], hasColours = false): string {
  const spanOf = (span: string | Styled): string => {
    if (typeof span === "string") return printable(span);
    return hasColours ? styleText(span.style, printable(span.text), { validateStream: false }) : printable(span.text);
  };
  return lines.map((line) => `${[line].flat().map(spanOf).join("")}\n`).join("");
}

export function widthOf(line: Line = ""): number {
  if (typeof line === "string") return printable(line).length;
  return line.reduce((sum, span) => sum + widthOf(typeof span === "string" ? span : span.text), 0);
}

function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, " ");
}

/** What a document must have in double quotes. JSON and YAML spell the rest of Unicode differently, and it steers nothing. */
export const needsEscape = /(?![\t\n\u{10000}-\u{10ffff}])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** JSON or YAML, for a program. It reads the escapes as the characters that they stand for. */
export function documentOf(text: string): string {
  return text.replace(needsEscape, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
