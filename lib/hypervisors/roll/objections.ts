// Why `roll --drain` leaves a host alone, before it asks anything of it.
import { isGateway } from "../../daemon";
import { isReady } from "../../kube/pods";
import type { LiveFleet } from "../../rollout/live-fleet";
import { isDisabledBy, serviceOf } from "../service";
import { jobStateOf } from "./job-state";
import { givingBack } from "./outage";
import type { Run } from "./run";

/** A job has left the host out of service, and it is not known to work. */
export function isLeftByJob({ backlog }: Run, fleet: LiveFleet, node: string): boolean {
  const state = jobStateOf(fleet.node(node));
  return (
    state !== undefined && (state.isCordoned || (backlog.marked.has(node) && ["ran", "failed"].includes(state.step)))
  );
}

export const runsGateway = (fleet: LiveFleet, node: string): boolean =>
  fleet.membersAmong(fleet.podsOn(node)).some(isGateway);

export async function objectionTo(run: Run, fleet: LiveFleet, node: string): Promise<string | undefined> {
  const { site, backlog, admission, options } = run;
  const isNamed = options.nodes?.includes(node) === true;
  const behind = backlog.behind.get(node);
  if (typeof behind === "string") return `cannot say which guests are behind: ${behind}`;
  if (!options.job) {
    const way = `run that again, or give the host back with \`${givingBack(site, node)}\``;
    return isLeftByJob(run, fleet, node) && !isNamed ? `is in the middle of a job; ${way}` : undefined;
  }

  // Someone may have their hands in it.
  const { host } = admission.likelyHostOn(node) ?? {};
  const service = host === undefined ? undefined : await serviceOf(site.cloud.nova, host).catch(() => undefined);
  if (service?.disabled && !isDisabledBy("roll", service) && !isDisabledBy("nova", service) && !isNamed)
    return `is disabled in nova (${service.reason ?? "no reason"}); to take it all the same, name it with --node`;

  const gateways = runsGateway(fleet, node) ? (await fleet.members()).filter(isGateway) : [];
  const hasStandby = gateways.some((other) => other.node !== node && isReady(other.pod));
  return gateways.length > 1 && !hasStandby ? "holds the virtual addresses, with no standby ready" : undefined;
}
