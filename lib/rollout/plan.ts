import type { V1Node } from "@kubernetes/client-node";
import type { Board } from "../board";
import type { Daemon } from "../daemon";
import type { Client } from "../kube/client";
import type { Claim } from "./lease";
import type { SettingsFor } from "./schema";

/** What a stack gives its rollout. */
export interface RolloutPlan {
  daemons: Daemon[];
  /** The names of the stack's own. One that it no longer declares is still there: Pulumi deletes after the rollout. */
  daemonSets: string[];
  settingsFor: SettingsFor;
  zoneLabel?: string;
}

/** One operator's run of it. Its `command` is also what that operator types to go on. */
export interface Rollout extends RolloutPlan, Claim {
  client: Client;
  warn: (message: string) => void;
  board?: Board;
  /** `command` leaves out text that may be secret, so it cannot be typed as it is. */
  isAbridged?: boolean;
}

/** What to run again. */
export const againOf = ({ command, isAbridged }: Rollout): string =>
  isAbridged ? "the same command" : `\`${command}\``;

/** The nodes without the label are a zone of their own. */
export function zoneOf({ zoneLabel }: RolloutPlan, node: V1Node | undefined): string {
  return (zoneLabel && node?.metadata?.labels?.[zoneLabel]) ?? "";
}
