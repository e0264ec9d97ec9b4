// A node's running guests, as libvirt's report.py prints them.
import { z } from "zod";
import { oldAmong } from "./ceph-keys";

const guest = z.object({
  name: z.string(),
  /** The time of its QEMU's file, in seconds. */
  qemuBuilt: z.number(),
  /** Its QEMU is the one in the pod's image. */
  qemuIsCurrent: z.boolean(),
  /** It runs as QEMU's own user, or the pod has none. */
  isIsolated: z.boolean().default(true),
  cephKeys: z.record(z.string(), z.enum(["current", "revoked"])).optional(),
});

export const reportedGuests = z.array(guest);

export type ReportedGuest = z.output<typeof guest>;

/** It keeps an old QEMU, user or Ceph key until it moves. `replaced` are the entries of `ceph` that have `replacedBy`. */
export function isBehind({ qemuIsCurrent, isIsolated, cephKeys = {} }: ReportedGuest, replaced: string[]): boolean {
  return !qemuIsCurrent || !isIsolated || Object.keys(oldAmong(cephKeys, replaced)).length > 0;
}
