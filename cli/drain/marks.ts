// Who disabled a host is read from the reason that nova keeps, so any operator can go on from anywhere.
import { marks } from "../../lib/marks";
import type { Cloud } from "../../lib/openstack/cloud";
import type { Service } from "../../lib/openstack/nova";
import { type Patience, until } from "../async";
import type { Host } from "../guests/hosts";

export function isDisabledBy(who: keyof typeof marks, { disabled, reason }: Service): boolean {
  return disabled && (reason ?? "").startsWith(marks[who]);
}

/** Waits until the scheduler has heard that a host is enabled, if Placement can be asked. */
export async function untilOffered({ placement }: Cloud, { id }: Host, patience: Patience): Promise<void> {
  await until(patience, async () =>
    (await placement.isDisabled(id).catch(() => false)) ? "Placement still lists the host as disabled" : {},
  );
}
