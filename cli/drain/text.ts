import { describeStray } from "../guests/census";
import type { Drained, Summary } from "./drain";
import { describeEntry } from "./empty";

export function asText({ nodes, error }: Summary, dryRun: boolean, resume: (node: string) => string): string[] {
  const paragraph = (one: Drained): string[] => {
    const verdict = `${dryRun ? "would be" : "is"} ${one.empty ? "empty" : "NOT empty"}`;
    const rest = dryRun ? "" : `. To use it again, run \`${resume(one.node)}\``;
    const lines = [
      ...one.guests.map((entry) => `${entry.name}: ${describeEntry(entry)}`),
      ...one.strays.map(describeStray),
      ...(one.error ? [one.error] : []),
    ];
    return [`${one.node} ${verdict}${rest}.`, ...lines.map((line) => `  ${line}`)];
  };
  return [...nodes.flatMap(paragraph), ...(error ? [error] : [])];
}
