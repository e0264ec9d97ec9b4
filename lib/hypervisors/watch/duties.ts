// What a node calls for, by its Node and its heartbeat alone. So a new leader needs nothing of the last one.
import type { V1Node } from "@kubernetes/client-node";
import { nameOf } from "../../kube/mirror";
import { isReady } from "../../kube/pods";
import { annotations } from "../../labels";
import { isForcedDown } from "../fencing/readmit";
import { isFenced, isOutOfService } from "../fencing/taint";
import { isReporting } from "../list";
import { jobStateOf } from "../roll/job-state";
import type { Journal } from "./journal";
import type { Blocker, Metrics } from "./metrics";
import type { View } from "./view";

export type Duty = "drain" | "resume" | "fence" | "evacuate" | "readmit";

/** What all of a leader's work has at hand. */
export interface Leader {
  view: View;
  journal: Journal;
  metrics: Metrics;
  /** Fires when this replica no longer leads. A turn's also fires when its node calls for something else. */
  signal: AbortSignal;
  isDryRun: boolean;
}

/** One try at a node's duty. */
export interface Turn extends Leader {
  node: V1Node;
  /** When the first began. */
  since: number;
}

/** Without `retry` the duty is done. `soon` is for a look that costs little, and whose answer is about to change. */
export interface Outcome {
  retry?: "soon" | "later";
  blocker?: Blocker;
}

export function dutyOf(node: V1Node, { heartbeats, site }: View): Duty | undefined {
  const name = nameOf(node);
  const isBack = heartbeats.isAlive(name) && isReporting(node);
  if (isOutOfService(node)) {
    if (!isBack) return "evacuate";
    return isFenced(node) ? "readmit" : undefined;
  }
  if (heartbeats.isOverdue(name)) return site.deployed.record.bmc && !node.spec?.unschedulable ? "fence" : undefined;
  if (progressOf(node, "evacuation") !== undefined || isForcedDown(node)) return isBack ? "readmit" : undefined;

  const drain = progressOf(node, "drain");
  if (asksForDrain(node)) return drain !== "done" && isReporting(node) ? "drain" : undefined;
  return drain && isReady(node) ? "resume" : undefined;
}

function asksForDrain(node: V1Node): boolean {
  const keepsGuests = node.metadata?.annotations?.[annotations.keepGuests] !== undefined;
  const job = jobStateOf(node);
  // That cordon is `roll --exec`'s, which has emptied the host itself. After a failure it may be a later one.
  const isInJob = job?.isCordoned && job.step !== "failed";
  return node.spec?.unschedulable === true && !keepsGuests && !isInJob;
}

type Work = "drain" | "evacuation";

export const progressOf = (node: V1Node, work: Work): string | undefined =>
  node.metadata?.annotations?.[annotations[work]];

/** It only says where to look. What may be undone is read from nova and from the taint. */
export function noteProgress({ view, node }: Turn, work: Work, progress: "begun" | "done" | null): Promise<void> {
  return view.site.client.patchNode(nameOf(node), { annotations: { [annotations[work]]: progress } });
}
