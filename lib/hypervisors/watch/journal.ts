// What watch tells of its work: Events on the Node, and the same to its caller.
import { randomBytes } from "node:crypto";
import type { V1Node } from "@kubernetes/client-node";
import { nameOf } from "../../kube/mirror";
import type { Site } from "../site";

const types = {
  Draining: "Normal",
  Drained: "Normal",
  DrainFailed: "Warning",
  Resumed: "Normal",
  ResumeFailed: "Warning",
  Fenced: "Warning",
  NotFenced: "Warning",
  Evacuating: "Normal",
  Evacuated: "Normal",
  EvacuationFailed: "Warning",
  Readmitted: "Normal",
  ReadmissionFailed: "Warning",
  BmcFault: "Warning",
  BmcWorks: "Normal",
  DryRun: "Normal",
} as const;

export type Reason = keyof typeof types;

export interface NodeEvent {
  time: Date;
  node: string;
  reason: Reason;
  message: string;
}

/** Kubernetes keeps an Event for an hour, so one that still holds is written again before that. */
const repeatSeconds = 1800;
const longestMessage = 1024;

export class Journal {
  private readonly last = new Map<string, NodeEvent>();

  constructor(
    private readonly site: Pick<Site, "client" | "report">,
    private readonly onEvent: (event: NodeEvent) => void,
  ) {}

  /** No work waits for an Event, or fails with it. */
  tell(object: V1Node, reason: Reason, message: string): void {
    const [node, time] = [nameOf(object), new Date()];
    const last = this.last.get(node);
    const isRepeated = last?.reason === reason && last.message === message;
    if (isRepeated && Number(time) - Number(last.time) < repeatSeconds * 1000) return;
    const event = { time, node, reason, message };
    this.last.set(node, event);
    this.onEvent(event);

    this.site.client
      .createEvent({
        // Where Kubernetes keeps the Events of all that has no namespace.
        metadata: { name: `${node.slice(0, 200)}.${randomBytes(8).toString("hex")}`, namespace: "default" },
        involvedObject: { apiVersion: "v1", kind: "Node", name: node, uid: object.metadata?.uid },
        source: { component: "computectl-watch" },
        type: types[reason],
        reason,
        message: message.slice(0, longestMessage),
        firstTimestamp: time,
        lastTimestamp: time,
        count: 1,
      })
      .catch((error: unknown) => this.site.report(`node ${node}: cannot write an Event: ${(error as Error).message}`));
  }
}
