import { groups } from "../../lib/groups";
import type { Refusal } from "./refusals";

/** Neither field ever holds an option's value, which may be a secret. */
export interface Note {
  subject: string;
  reason: string;
}

/** What adopt tells the operator. Pools share most of their files, so each thing is told once. */
export class Notes {
  /** What would harm guests or the handover, if it were passed over. */
  readonly problems: Note[] = [];
  /** What the stack file lacks, and does without. */
  readonly leftOut: Note[] = [];
  /** Shell commands that give the cluster what the stack file expects of it. */
  readonly commands: string[] = [];

  problem(subject: string, reason: string): void {
    addOnce(this.problems, { subject, reason });
  }

  leaveOut(subject: string, reason: string): void {
    addOnce(this.leftOut, { subject, reason });
  }

  refuse(subject: string, refusal: Refusal): void {
    if ("problem" in refusal) this.problem(subject, refusal.problem);
    else this.leaveOut(subject, refusal.harmless);
  }
}

function addOnce(notes: Note[], note: Note): void {
  if (!notes.some(({ subject, reason }) => subject === note.subject && reason === note.reason)) notes.push(note);
}

export interface Report extends Pick<Notes, "problems" | "leftOut" | "commands"> {
  daemonSets: string[];
}

export function asText({
  files,
  daemonSets,
  problems,
  leftOut,
  commands,
}: Report & { files: readonly string[] }): string {
  const byReason = (notes: Note[]): string[] =>
    groups(notes, ({ reason }) => reason).flatMap((same) => [
      `${same[0].reason}:`,
      ...bySection(same.map(({ subject }) => subject)).map((line) => `  ${line}`),
    ]);
  const part = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? ["", heading, ...lines.map((line) => `  ${line}`)] : [];
  return [
    `Wrote ${files.join(" and ")}. The cluster is unchanged; docs/takeover.md has the next steps.`,
    ...part("Not carried over", byReason(leftOut)),
    ...part("To settle before the handover", byReason(problems)),
    ...part("To run before the handover", [`DAEMONSETS='${daemonSets.join(" ")}'`, ...commands]),
  ].join("\n");
}

/** One line for the options of each file or section. */
function bySection(subjects: string[]): string[] {
  const sectionOf = (subject: string): string => /^\w+\.conf (\[.*\] )?(?=\w+$)/.exec(subject)?.[0] ?? subject;
  return groups(subjects, sectionOf).map(([first, ...rest]) =>
    [first, ...rest.map((subject) => subject.slice(sectionOf(subject).length))].join(", "),
  );
}
