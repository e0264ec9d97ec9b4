// A host's service in nova. Who disabled it is read from the reason that nova keeps, so any operator can go on from anywhere.
import { marks } from "../marks";
import type { Nova, Service } from "../openstack/nova";
import { type Patience, until } from "../wait";
import type { Host } from "./identity";
import type { Site } from "./site";

/** nova keeps one text, so several operators' reasons are joined. Each begins with its mark. */
const joint = "; ";
const joints = /; (?=computectl (?:drain|evacuate): )/;
const longestReason = 255;

export async function serviceOf(nova: Nova, host: string): Promise<Service> {
  const service = (await nova.services(host)).find((one) => one.host === host);
  if (!service) throw new Error(`nova shows no service on ${host}; its cell may be down`);
  return service;
}

/** By the control plane's clock, which this machine's may not match. It is too short by up to one heartbeat. */
export async function secondsSilent(nova: Nova, { updatedAt }: Service): Promise<number> {
  const now = Math.max(updatedAt || 0, ...(await nova.services()).map((one) => one.updatedAt || 0));
  return (now - (updatedAt || now)) / 1000;
}

export function isDisabledBy(who: keyof typeof marks, { disabled, reason }: Service): boolean {
  return disabled && (reason ?? "").startsWith(marks[who]);
}

/** Those that `resume` can end, each with its mark. */
export function reasonsOf(service: Service): string[] {
  const isOurs = isDisabledBy("drain", service) || isDisabledBy("evacuate", service);
  return isOurs ? (service.reason ?? "").split(joints) : [];
}

/** As the operator gave it. */
export const withoutMark = (reason: string): string => reason.slice(reason.indexOf(": ") + 2);

/** It would be read back as several. */
export const looksJoined = (text: string): boolean => joints.test(text);

/**
 * Disables a host, and says how it stands. An earlier reason is never replaced. With `isAdded` this one
 * stands beside other runs' reasons.
 */
export async function disable(nova: Nova, host: string, reason: string, isAdded = false): Promise<string> {
  const service = await serviceOf(nova, host);
  const earlier = reasonsOf(service);
  // nova, or the next `roll --drain`, would enable the host during its maintenance.
  if (!service.disabled || isDisabledBy("nova", service) || isDisabledBy("roll", service)) {
    await nova.disable(service, reason);
    return `${host} is disabled in nova, and gets no new servers`;
  }
  const kept = `${host} is disabled already, and keeps its reason: ${service.reason ?? "none"}`;
  if (!isAdded || earlier.length === 0 || earlier.includes(reason)) return kept;

  const joined = [...earlier, reason].join(joint);
  if (joined.length > longestReason) throw new Error(`${kept}. nova has no room for yours as well; give a shorter one`);
  await nova.disable(service, joined);
  return `${kept}. Yours is added`;
}

/** Ends one of `reasonsOf`, and enables the host if it was the last. */
export async function endReason(nova: Nova, service: Service, reason: string): Promise<void> {
  const rest = reasonsOf(service).filter((other) => other !== reason);
  await (rest.length > 0 ? nova.disable(service, rest.join(joint)) : nova.enable(service));
}

export function whyNotUp(service: Service): string | undefined {
  const { host, up, forcedDown, reason } = service;
  if (forcedDown)
    throw new Error(`it is forced down in nova; run \`openstack compute service set --up ${host} nova-compute\``);
  if (!up) return "nova lists the host as down";
  return isDisabledBy("nova", service) ? `nova has disabled the host: ${reason ?? ""}` : undefined;
}

/** Waits until the scheduler has heard that a host takes servers. */
export async function untilOffered({ cloud, typed }: Site, { id }: Host, patience: Patience): Promise<void> {
  await until(patience, async () =>
    (await cloud.placement.isDisabled(id))
      ? `Placement still lists the host as disabled; if that lasts, \`${typed("doctor")}\` says why the node keeps servers off`
      : {},
  );
}
