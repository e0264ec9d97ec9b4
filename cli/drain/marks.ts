// Who disabled a host is read from the reason that nova keeps, so any operator can go on from anywhere.
import { marks } from "../../lib/marks";
import type { Cloud } from "../../lib/openstack/cloud";
import type { Nova, Service } from "../../lib/openstack/nova";
import { type Patience, until } from "../../lib/wait";
import { type Host, serviceOf } from "../guests/hosts";

export function isDisabledBy(who: keyof typeof marks, { disabled, reason }: Service): boolean {
  return disabled && (reason ?? "").startsWith(marks[who]);
}

/** An operator's own reason stays, and so does an earlier one of this command unless there is a new one. */
export async function disable(nova: Nova, host: string, who: keyof typeof marks, reason?: string): Promise<string> {
  const service = await serviceOf(nova, host);
  // A rollout's mark must go too, or the next `roll --drain` would enable the host during its maintenance.
  const isTemporary = isDisabledBy("nova", service) || isDisabledBy("roll", service);
  if (service.disabled && !isTemporary && !(reason && isResumable(service))) {
    return `${host} is disabled already, and keeps its reason: ${service.reason ?? "none"}`;
  }
  await nova.disable(service, marks[who] + (reason ?? "maintenance"));
  return `${host} is disabled in nova, and gets no new servers`;
}

export const isResumable = (service: Service): boolean =>
  isDisabledBy("drain", service) || isDisabledBy("evacuate", service);

/** Waits until the scheduler has heard that a host takes servers, if Placement can be asked. */
export async function untilOffered({ placement }: Cloud, { id }: Host, patience: Patience): Promise<void> {
  await until(patience, async () =>
    (await placement.isDisabled(id).catch(() => false))
      ? "Placement still lists the host as disabled; if that lasts, `computectl doctor` says why the node keeps servers off"
      : {},
  );
}
