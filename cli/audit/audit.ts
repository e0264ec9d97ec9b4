import type { Finding } from "../../policies/checks";

/** As many as GitHub's code scanning takes. */
const mostFindings = 25_000;

export interface LocatedFinding extends Finding {
  file: string;
  line: number;
}

/** What an audit has found. It counts every finding, and keeps a bounded number, the mandatory ones first. */
export class Audit {
  objects = 0;
  readonly counts = { mandatory: 0, advisory: 0 };
  readonly skipped: { file: string; reason: string }[] = [];
  /** A message for each file that may hold manifests, and was not checked. */
  readonly unreadable: string[] = [];
  private readonly kept: LocatedFinding[] = [];

  addObject(findings: LocatedFinding[]): void {
    this.objects += 1;
    for (const finding of findings) if (++this.counts[finding.level] <= mostFindings) this.kept.push(finding);
  }

  get findings(): LocatedFinding[] {
    let roomForAdvice = mostFindings - this.counts.mandatory;
    return this.kept.filter(({ level }) => level === "mandatory" || roomForAdvice-- > 0);
  }

  get omitted(): number {
    return Math.max(0, this.counts.mandatory + this.counts.advisory - mostFindings);
  }
}
