// What the hosts of one `roll --drain` share.
import type { Chooser } from "../destinations";
import type { Hypervisors } from "../hypervisors";
import type { Result } from "../result";
import type { VerifyOptions } from "../verify/verify";
import type { Admission } from "./admission";
import type { Backlog, Need } from "./backlog";

export interface DrainingOptions extends Need {
  guestsAtOnce: number;
  allowReboot?: boolean;
  allowUnplug?: boolean;
  allowStuckGuests?: boolean;
  allowNoSpare?: boolean;
  takeOver?: boolean;
  /** How each host is tested before it counts as done. */
  verify?: Omit<VerifyOptions, "nodes">;
}

/** What a host's step shows besides its outcome. */
export interface Findings extends Partial<Omit<Result, "error">> {
  /** What the operator should know of how its command ended. */
  remark?: string;
  /** The file with its command's output. */
  log?: string;
}

export interface Run {
  site: Hypervisors;
  options: DrainingOptions;
  chooser: Chooser;
  backlog: Backlog;
  admission: Admission;
  note: (node: string, findings: Findings) => void;
}
