// Which hosts a run has to drain. It is read from nova and the Nodes, so a second run finds what the first has left.
import type { V1Node } from "@kubernetes/client-node";
import { mapAtOnce } from "../../at-once";
import { marks } from "../../marks";
import type { Service } from "../../openstack/nova";
import type { Hypervisors } from "../hypervisors";
import type { Machine } from "../list";
import { briefSeconds, nodesAskedAtOnce } from "../pods";
import { behindOn } from "./behind";
import { isDoneOn, type Job } from "./job";
import { jobStateOf } from "./job-state";

/** Why hosts are drained. With neither a job nor `behind`, it is for their outdated pods, or because they are named. */
export interface Need {
  job?: Job;
  behind?: boolean;
  nodes?: string[];
}

/** The reason for which a host is disabled meanwhile. With the uid, because another cloud may have a node of this name. */
export const markOf = ({ node, object }: Machine): string => `${marks.roll} ${node} (${object.metadata?.uid ?? ""})`;

export class Backlog {
  private constructor(
    private readonly need: Need,
    /** The hosts that an earlier run disabled and did not enable again, by node. */
    readonly marked: Map<string, Service>,
    /** By node: how many guests are behind, or why that is not known. */
    readonly behind: Map<string, number | string>,
  ) {}

  static async read(site: Hypervisors, need: Need, chosen: Machine[]): Promise<Backlog> {
    const byReason = new Map((await site.cloud.nova.services()).map((service) => [service.reason, service]));
    const marked = site.machines.flatMap((machine) => {
      const service = byReason.get(markOf(machine));
      return service ? [[machine.node, service] as const] : [];
    });
    if (need.behind) site.report(`asking ${chosen.length} hypervisors for guests that are behind`);
    const behind = await mapAtOnce(nodesAskedAtOnce, need.behind ? chosen : [], async (machine) => {
      const found = await behindOn(site, machine, briefSeconds).catch((error: unknown) => (error as Error).message);
      return [machine.node, typeof found === "string" ? found : found.length] as const;
    });
    site.signal.throwIfAborted();
    return new Backlog(need, new Map(marked), new Map(behind));
  }

  /** Whatever its pods are. */
  isDue(node: string, object?: V1Node): boolean {
    return this.isHalfDone(node, object) || this.isWanted(node, object);
  }

  /** For the run's own purpose. */
  isWanted(node: string, object?: V1Node): boolean {
    const { job, behind, nodes } = this.need;
    if (job) return !isDoneOn(object, job);
    return behind ? Boolean(this.behind.get(node)) : (nodes?.includes(node) ?? false);
  }

  isHalfDone(node: string, object?: V1Node): boolean {
    const state = jobStateOf(object);
    const isUnchecked = state?.step === "ran" && state.name === this.need.job?.name;
    return this.marked.has(node) || state?.isCordoned === true || isUnchecked;
  }
}
