import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { checkout } from "../../tools/scratch-project";

/** One of the shell blocks under a heading of a page in docs/. */
export function blockOf(page: string, heading: string, index = 0): string {
  const text = readFileSync(join(checkout, "docs", page), "utf8");
  const section = text.split(/^#+ (?=[A-Z])/m).find((part) => part.startsWith(`${heading}\n`)) ?? "";
  const commands = [...section.matchAll(/^```sh\n([^]*?)^```/gm)][index]?.[1];
  assert.ok(commands, `"${heading}" in ${page} has no block ${index}`);
  return commands;
}
