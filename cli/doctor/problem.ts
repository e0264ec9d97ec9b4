import type { Finding, Words } from "../../lib/checkup";
import { isRefusal } from "../../lib/http/refusal";

/** What the doctor can find of any daemon. The parts' checkups add causes of their own. */
export type Cause =
  | "node-not-ready"
  | "out-of-service"
  | "no-pod"
  | "pending"
  | "stopping"
  | "image-pull"
  | "waiting"
  | "cannot-start"
  | "crash-loop"
  | "unready"
  | "stale-readiness"
  | "not-checked";

export interface Problem<Next = Words> extends Finding<Next> {
  daemon?: string;
}

export interface PodProblem extends Problem {
  cause: Cause;
}

/** For a question that got no answer. `next` is where to look, unless it is a right that is missing. */
export function notChecked(error: unknown, next: Words): PodProblem {
  const { message, cause } = error as Error;
  return {
    cause: "not-checked",
    summary: "a pod cannot be asked",
    evidence: message,
    next: isRefusal(cause, 403) ? ["kubectl", "auth", "can-i", "create", "pods", "--subresource=exec"] : next,
  };
}

/** One outage is one paragraph, though each node reports it with its own name, pod and times. */
export function gistOf({ node = "", summary, evidence }: Problem<unknown>): string {
  const words = evidence.replaceAll(node, "").split(/\s+/);
  return [summary, ...new Set(words.filter((word) => !/\d|-\w{5}\b/.test(word)))].join(" ");
}
