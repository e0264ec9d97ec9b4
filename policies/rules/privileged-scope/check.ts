import type { Field } from "../../model/field";
import type { Container, Pod } from "../../model/pod";

/** A field that goes beyond the baseline, and the privilege that it takes, spelt as in a grant's `allow`. */
export interface Use {
  field: Field;
  privilege: string;
  warning?: string;
}

export interface Workload extends Pod {
  containers: Container[];
  isPatch: boolean;
}

/** One check of the Pod Security baseline. It yields as it goes, so an unreadable field loses nothing found before. */
export interface Check {
  /** The id that Kubernetes gives the check. */
  id: string;
  /** How its privileges are spelt. A part in capitals stands for any value. */
  privileges: string[];
  /** What the pod as a whole takes. Every container of the pod gets it, so every one needs the grant. */
  pod?: (workload: Workload) => Iterable<Use>;
  container?: (container: Container, workload: Workload) => Iterable<Use>;
}
