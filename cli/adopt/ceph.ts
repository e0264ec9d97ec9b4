import type { Cloud } from "./cloud";
import type { Daemon } from "./daemon";
import type { Notes } from "./report";

export interface CephEntry {
  user: string;
  uuid: string;
  key: { secret: string; key: string };
  conf: { configMap?: string; key: string };
}

/** The libvirt secrets that the chart defines, by the names of their entries in `ceph`. */
export function cephEntries(cloud: Cloud, libvirt: Daemon, notes: Notes): Record<string, CephEntry> {
  const secretIn = (volume: string): string | undefined => libvirt.volume(volume)?.secret?.secretName;
  const additional = (libvirt.env("ADDITIONAL_CEPH_USERS")?.split(",") ?? []).map((pair) => {
    const [user = "", uuid] = pair.trim().split(":");
    return [user, uuid, secretIn(`ceph-keyring-${user.toLowerCase().replace(/[_.]/g, "-")}`)];
  });
  const clients = [
    // The chart gets this user's key with the administrator's, which no hypervisor may keep. Cinder has a copy.
    [libvirt.env("CEPH_CINDER_USER"), libvirt.env("LIBVIRT_CEPH_CINDER_SECRET_UUID"), "cinder-volume-rbd-keyring"],
    [
      libvirt.env("EXTERNAL_CEPH_CINDER_USER"),
      libvirt.env("LIBVIRT_EXTERNAL_CEPH_CINDER_SECRET_UUID"),
      secretIn("external-ceph-keyring"),
    ],
    ...additional,
  ];
  const conf = { configMap: libvirt.volume("ceph-etc")?.configMap?.name ?? "ceph-etc", key: "ceph.conf" };
  const entries = new Map<string, CephEntry>();
  for (const [index, [user, uuid, secret = "cinder-volume-rbd-keyring"]] of clients.entries()) {
    if (!user || !uuid) continue;
    const plain = user.replace(/\W/g, "-").slice(0, 36);
    const name = entries.has(plain) ? `${plain}-${index}` : plain;
    entries.set(name, { user, uuid: uuid.toLowerCase(), key: { secret, key: "key" }, conf });
    if (!cloud.hasSecret(secret)) {
      notes.problem(`ceph.${name}.key`, "Its Secret does not exist; make it from `ceph auth get-key`");
    } else if (index === 0 && user !== "cinder") {
      notes.problem(`ceph.${name}.key`, "Its Secret is Cinder's; check that it has the key of this user");
    }
  }
  return Object.fromEntries(entries);
}
