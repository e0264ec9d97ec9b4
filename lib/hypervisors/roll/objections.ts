// Why `roll --drain` leaves a host alone, before it asks anything of it.
import { isGateway } from "../../daemon";
import { isReady } from "../../kube/pods";
import type { Service } from "../../openstack/nova";
import type { LiveFleet } from "../../rollout/live-fleet";
import { isDisabledBy, serviceOf } from "../service";
import { cannotSay } from "./behind";
import { jobStateOf } from "./job-state";
import { givingBack } from "./outage";
import type { Run } from "./run";

/** A job has left the host out of service, and it is not known to work. */
export function isLeftByJob({ backlog }: Run, fleet: LiveFleet, node: string): boolean {
  const state = jobStateOf(fleet.node(node));
  if (!state) return false;
  return state.isCordoned || (backlog.marked.has(node) && ["started", "ran", "failed"].includes(state.step));
}

export const runsGateway = (fleet: LiveFleet, node: string): boolean =>
  fleet.membersAmong(fleet.podsOn(node)).some(isGateway);

/** Someone may have their hands in the host. */
export const isSetAside = (service?: Service): boolean =>
  service?.disabled === true && !isDisabledBy("roll", service) && !isDisabledBy("nova", service);

/** Nothing if that is not known. */
export async function likelyServiceOf({ site, admission }: Run, node: string): Promise<Service | undefined> {
  const { host } = admission.likelyHostOn(node) ?? {};
  return host === undefined ? undefined : serviceOf(site.cloud.nova, host).catch(() => undefined);
}

/** What the host's service says against a job. */
export function objectionIn({ options }: Run, node: string, service?: Service): string | undefined {
  if (!options.job || options.nodes?.includes(node) || !isSetAside(service)) return undefined;
  return `is disabled in nova (${service?.reason ?? "no reason"}); to take it all the same, name it with --node`;
}

export async function objectionTo(run: Run, fleet: LiveFleet, node: string): Promise<string | undefined> {
  const { site, backlog, options } = run;
  const isNamed = options.nodes?.includes(node) === true;
  const behind = backlog.behind.get(node);
  if (typeof behind === "string") return cannotSay(behind);
  if (!options.job) {
    const way = `run that again, or give the host back with \`${givingBack(site, node)}\``;
    return isLeftByJob(run, fleet, node) && !isNamed ? `is in the middle of a job; ${way}` : undefined;
  }

  const objection = objectionIn(run, node, await likelyServiceOf(run, node));
  if (objection) return objection;

  const gateways = runsGateway(fleet, node) ? (await fleet.members()).filter(isGateway) : [];
  const hasStandby = gateways.some((other) => other.node !== node && isReady(other.pod));
  return gateways.length > 1 && !hasStandby ? "holds the virtual addresses, with no standby ready" : undefined;
}
