import type { Reader } from "../../../lib/kube/reader";
import type { Finding } from "../finding";

export interface Check {
  /** Completes "Not checked: ...". */
  what: string;
  run(reader: Reader): Promise<Finding[]>;
}
