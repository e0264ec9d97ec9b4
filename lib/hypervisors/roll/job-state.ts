// How far a job has come on a node. It stands on the Node, so that a run on any machine can go on from there.
import type { V1Node } from "@kubernetes/client-node";
import { z } from "zod";
import { annotations } from "../../labels";

const jobState = z.object({
  name: z.string(),
  /** `ran`: the command has ended well, and the host is still to be checked. */
  step: z.enum(["emptied", "started", "ran", "failed", "done"]),
  /** The node's cordon is the job's own. */
  isCordoned: z.boolean(),
  /** When the command started or ended. */
  bootId: z.string().optional(),
  /** The command's time limit. */
  deadline: z.iso.datetime().optional(),
});

export type JobState = z.output<typeof jobState>;

export function jobStateOf(node?: V1Node): JobState | undefined {
  try {
    const state = jobState.parse(JSON.parse(node?.metadata?.annotations?.[annotations.job] ?? ""));
    // An operator may have taken it off.
    return { ...state, isCordoned: state.isCordoned && node?.spec?.unschedulable === true };
  } catch {
    return undefined;
  }
}

export const bootOf = (node?: V1Node): string | undefined => node?.status?.nodeInfo?.bootID;
export const kernelOf = (node?: V1Node): string | undefined => node?.status?.nodeInfo?.kernelVersion;
