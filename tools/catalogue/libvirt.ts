import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Entry } from "../../lib/settings/catalogue/entries";
import { unpackedPackages } from "./packages";

/** Debian 12's, the oldest that the lab runs. The default images have Ubuntu 24.04's 10.0. */
const version = "9.0.0";

/** libvirt lists its options and their types in an Augeas lens per file, as in `bool_entry "listen_tls"`. */
const files = {
  libvirtd: { lens: "libvirtd.aug", reader: "libvirtd" },
  qemu: { lens: "libvirtd_qemu.aug", reader: "libvirt_driver_qemu.so" },
};

type Facts = Omit<Entry, "section" | "name">;

const largestInt = 2 ** 31 - 1;

const lensTypes: Record<string, Facts> = {
  bool: { type: "boolean" },
  int: { type: "integer", min: 0, max: largestInt },
  limits: { type: "integer", min: 0, keyword: "unlimited" },
  str: { type: "string" },
  str_array: { type: "string", many: "array" },
};

const oneOf = (...choices: string[]): Facts => ({ type: "string", choices });
const authScheme = oneOf("none", "sasl", "polkit");
const imageFormat = oneOf("raw", "gzip", "bzip2", "xz", "lzop");
const socketMode: Facts = { type: "string", pattern: "^0?[0-7]{3}$" };

/** What the lenses leave out and the sample files say in prose. */
const refinements: Record<string, Facts> = {
  admin_keepalive_interval: { type: "integer", min: -1, max: largestInt },
  audit_level: { type: "integer", min: 0, max: 2 },
  auth_tcp: oneOf("none", "sasl"),
  auth_tls: oneOf("none", "sasl"),
  auth_unix_ro: authScheme,
  auth_unix_rw: authScheme,
  deprecation_behavior: oneOf("none", "omit", "reject", "crash"),
  dump_image_format: imageFormat,
  host_uuid_source: oneOf("smbios", "machine-id"),
  hugetlbfs_mount: { type: "string", many: "array" },
  keepalive_interval: { type: "integer", min: -1, max: largestInt },
  log_level: { type: "integer", min: 1, max: 4 },
  save_image_format: imageFormat,
  sched_core: oneOf("none", "vcpus", "emulator", "full"),
  seccomp_sandbox: { type: "boolean" },
  security_driver: { ...oneOf("none", "selinux", "apparmor"), many: "array" },
  snapshot_image_format: imageFormat,
  spice_password: { type: "string", secret: true },
  stdio_handler: oneOf("file", "logd"),
  unix_sock_admin_perms: socketMode,
  unix_sock_ro_perms: socketMode,
  unix_sock_rw_perms: socketMode,
  vnc_password: { type: "string", secret: true },
};

export async function libvirtEntries(): Promise<Entry[]> {
  const root = await unpackedPackages([`libvirt-daemon=${version}*`, `libvirt-daemon-driver-qemu=${version}*`]);
  const paths = await readdir(root, { recursive: true });
  const read = (file: string): Promise<string> => {
    const path = paths.find((candidate) => candidate.endsWith(`/${file}`));
    if (!path) throw new Error(`libvirt's packages no longer hold ${file}`);
    return readFile(join(root, path), "latin1");
  };
  const entries: Entry[] = [];
  for (const [section, { lens, reader }] of Object.entries(files)) {
    const program = await read(reader);
    for (const [, lensType = "", name = ""] of (await read(lens)).matchAll(/(\w+)_entry "(\w+)"/g)) {
      const facts = refinements[name] ?? lensTypes[lensType];
      if (!facts) throw new Error(`${lens} gives ${name} the unknown type ${lensType}`);
      // A lens keeps the names of old options. The program holds only those that it reads.
      entries.push({ section, name, ...(program.includes(`${name}\0`) ? facts : { type: "removed" }) });
    }
  }
  return entries;
}
