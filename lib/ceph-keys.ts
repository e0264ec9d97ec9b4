// Which of a running guest's Ceph keys are old. Its QEMU keeps each until the guest migrates or is hard-rebooted.

/** By entry of `ceph`, as the node knows them. A key is revoked once its user has another. */
export type CephKeys = Record<string, "current" | "revoked">;

/** Those that are not to be kept. A replaced one still works, and its entry has `replacedBy`. */
export type OldCephKeys = Record<string, "replaced" | "revoked">;

export function oldAmong(keys: CephKeys, replaced: string[]): OldCephKeys {
  const old = Object.entries(keys).filter(([entry, state]) => state === "revoked" || replaced.includes(entry));
  return Object.fromEntries(old.map(([entry, state]) => [entry, state === "revoked" ? state : "replaced"]));
}
