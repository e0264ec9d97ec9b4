/** Both fields hold only the chart's names, and never a value, which may be a secret. */
export interface Note {
  subject: string;
  reason: string;
}

/** The parts of the report, from the mildest to the gravest. */
export interface Parts {
  /** What the stack file has although no stock chart sets it. */
  carried: Note[];
  /** What the stack does without, to no effect. */
  leftOut: Note[];
  /** What will work in another way, at no risk to guests. */
  differences: Note[];
  /** What could touch a guest's disks, addresses or identity, or the handover. */
  problems: Note[];
}

/** What becomes of one thing that the chart has. */
export interface Verdict {
  part: keyof Parts;
  reason: string;
}

export const carried = (reason: string): Verdict => ({ part: "carried", reason });
export const harmless = (reason: string): Verdict => ({ part: "leftOut", reason });
export const differs = (reason: string): Verdict => ({ part: "differences", reason });
export const problem = (reason: string): Verdict => ({ part: "problems", reason });

const mostProblems = 200;

const printable = (text: string): string => text.slice(0, 1000).replace(/\p{C}/gu, "?");

/** What adopt tells the operator. Pools share most of what they have, so each thing is told once. */
export class Notes {
  /** Shell commands that give the cluster what the stack file expects of it. */
  readonly commands = new Set<string>();
  private readonly told = new Map<string, Note & Verdict>();

  tell(subject: string, { part, reason }: Verdict): void {
    const note = { subject: printable(subject), reason: printable(reason), part };
    this.told.set(`${note.subject}\n${note.reason}`, note);
  }

  problem(subject: string, reason: string): void {
    this.tell(subject, problem(reason));
  }

  parts(): Parts {
    const of = (wanted: keyof Parts): Note[] =>
      [...this.told.values()].filter(({ part }) => part === wanted).map(({ subject, reason }) => ({ subject, reason }));
    const problems = of("problems");
    const more = problems.splice(mostProblems).length;
    if (more > 0)
      problems.push({ subject: `${more} more problems`, reason: "Fix the listed problems, and run adopt again" });
    return { carried: of("carried"), leftOut: of("leftOut"), differences: of("differences"), problems };
  }
}
