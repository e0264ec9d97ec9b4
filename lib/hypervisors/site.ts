import type { Board } from "../board";
import type { Client } from "../kube/client";
import type { Cloud } from "../openstack/cloud";
import type { Fleet } from "../rollout/fleet";
import type { Deployed } from "./deployed";
import type { BmcDriver } from "./fencing/driver";

/** A stack's cluster and its cloud, as one run of a command sees them. */
export interface Site {
  client: Client;
  cloud: Cloud;
  fleet: Fleet;
  deployed: Deployed;
  /** In place of the fence agents. */
  bmcDriver?: BmcDriver;
  /** Shows one line of progress. */
  report: (line: string) => void;
  board?: Board;
  /** Whether a node has fallen silent, if that is known before Kubernetes says so. */
  isSilent?: (node: string) => boolean;
  /** The operator has asked to stop. */
  signal: AbortSignal;
  /** The whole command line of computectl with these words, for the same cluster. */
  typed: (...words: string[]) => string;
  /** The same of kubectl, in the stack's namespace. */
  kubectl: (...words: string[]) => string;
}
