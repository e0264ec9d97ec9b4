import { groups } from "../../lib/groups";
import type { Note, Parts } from "./notes";

export interface Report extends Parts {
  daemonSets: string[];
  commands: string[];
}

export function asText(report: Report & { files: readonly string[] }): string {
  const part = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? ["", heading, ...lines.map((line) => `  ${line}`)] : [];
  return [
    `Wrote ${report.files.join(" and ")}. The cluster is unchanged; docs/takeover.md has the next steps.`,
    ...part("Not carried over", byReason(report.leftOut)),
    ...part("Added to the stack file", byReason(report.carried)),
    ...part("Different under the stack", byReason(report.differences)),
    ...part("To settle before the handover", byReason(report.problems)),
    ...part("To run before the handover", [`DAEMONSETS='${report.daemonSets.join(" ")}'`, ...report.commands]),
  ].join("\n");
}

function byReason(notes: Note[]): string[] {
  return groups(notes, ({ reason }) => reason).flatMap((same) => [
    `${same[0].reason}:`,
    ...byPlace(same.map(({ subject }) => subject)).map((line) => `  ${line}`),
  ]);
}

const place = /^(\w+\.conf( \[\S*\])?|.* (field|mount|variable|label|annotation|container|volume)) (?=\S+$)/;

/** One line for the options of a section, the mounts of a container, and so on. */
function byPlace(subjects: string[]): string[] {
  const placeOf = (subject: string): string => place.exec(subject)?.[0] ?? subject;
  return groups(subjects, placeOf).map(([first, ...rest]) =>
    [first, ...rest.map((subject) => subject.slice(placeOf(subject).length))].join(", "),
  );
}
