import { commandLine } from "../../lib/shell";
import { type Cloud, createCommand } from "./cloud";
import { type Daemon, objectOf, type Source } from "./daemon";
import type { Notes } from "./notes";
import { referenceOf } from "./pod/variables";

export const cephConf = "/etc/ceph/ceph.conf";

export interface CephEntry {
  user: string;
  uuid: string;
  key: Source;
  conf: Source;
}

interface Client {
  user?: string;
  uuid?: string;
  key?: Source;
}

/** The chart gets its first user's key with the administrator's, which no hypervisor may keep. Cinder has a copy. */
const cindersKey = { secret: "cinder-volume-rbd-keyring", key: "key" };

/** The libvirt secrets that the chart defines, by the names of their entries in `ceph`. */
export function cephEntries(cloud: Cloud, libvirt: Daemon, notes: Notes): Record<string, CephEntry> {
  const configMap = libvirt.volume("ceph-etc")?.configMap?.name ?? "ceph-etc";
  const conf = libvirt.sourceOf(cephConf) ?? { configMap, key: "ceph.conf" };
  // A UUID that is named twice is one secret, and keeps the key that it is given last.
  const byUuid = new Map(clientsOf(libvirt).map((client) => [client.uuid?.toLowerCase(), client]));
  const entries = new Map<string, CephEntry>();
  for (const [uuid, { user, key = cindersKey }] of byUuid) {
    if (!uuid) continue;
    if (!user) {
      notes.problem(
        "ceph",
        "A libvirt secret has a UUID and no user; add an entry with that UUID, its user and its key",
      );
      continue;
    }
    const plain = user.replace(/\W/g, "-").slice(0, 36);
    const name = entries.has(plain) ? `${plain}-${entries.size}` : plain;
    entries.set(name, { user, uuid, key, conf });
    if (!cloud.has(objectOf(key))) {
      const command = `${commandLine(["ceph", "auth", "get-key", `client.${user}`])} | ${createCommand(cloud, key)}`;
      notes.problem(`ceph.${name}.key`, `Its Secret does not exist; make it with \`${command}\``);
    } else if (key === cindersKey && user !== "cinder") {
      notes.problem(`ceph.${name}.key`, "The Secret belongs to Cinder; check that it holds the key of this Ceph user");
    }
  }
  return Object.fromEntries(entries);
}

function clientsOf(libvirt: Daemon): Client[] {
  const keyIn = (volume: string): Source | undefined => {
    const secret = libvirt.volume(volume)?.secret?.secretName;
    return secret ? { secret, key: "key" } : undefined;
  };
  const additional = (libvirt.env("ADDITIONAL_CEPH_USERS")?.split(",") ?? []).map((pair) => {
    const [user = "", uuid] = pair.trim().split(":");
    return { user, uuid, key: keyIn(`ceph-keyring-${user.toLowerCase().replace(/[_.]/g, "-")}`) };
  });
  return [
    {
      user: libvirt.env("CEPH_CINDER_USER"),
      uuid: libvirt.env("LIBVIRT_CEPH_CINDER_SECRET_UUID"),
      key: referenceOf(libvirt.variable("CEPH_CINDER_KEYRING")),
    },
    {
      user: libvirt.env("EXTERNAL_CEPH_CINDER_USER"),
      uuid: libvirt.env("LIBVIRT_EXTERNAL_CEPH_CINDER_SECRET_UUID"),
      key: keyIn("external-ceph-keyring"),
    },
    ...additional,
  ];
}
