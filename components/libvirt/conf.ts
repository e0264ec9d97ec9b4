import { origin } from "../../lib/settings/credentials";
import type { Signers } from "../../lib/settings/signers";
import { sortedEntries } from "../../lib/settings/text";
import type { Files } from "../../lib/workload/mounts";
import type { PodSettings } from "../../lib/workload/pod-settings";
import { gateFor } from "../../lib/workload/snapshot";
import { libvirtDaemon } from "./daemon";
import { base, derived, type File } from "./defaults";
import { type LibvirtConf, writeLibvirt } from "./format";
import { olderPods, qemuUser } from "./isolation";
import type { LibvirtSettings } from "./schema";

/** One file's options. An override of a derived one is refused unless it means the same, and is then not written. */
export function optionsOf(file: File, settings: LibvirtSettings): LibvirtConf {
  const { conf, uncheckedConf } = settings.libvirt;
  return { ...base[file], ...conf[file], ...uncheckedConf[file], ...derived(settings)[file] };
}

/** The start script adds `listen_addr`, which differs for each node. */
export function libvirtdConf(settings: LibvirtSettings): string {
  return writeLibvirt(optionsOf("libvirtd", settings));
}

export function qemuConf(settings: LibvirtSettings): string {
  return writeLibvirt(optionsOf("qemu", settings));
}

/** What the pod's scripts read. scripts/libvirt_settings.py has the same type. */
interface ScriptSettings extends PodSettings {
  /** nova's. */
  uid: number;
  gid: number;
  qemu: { uid: number; gid: number };
  qemuIsolation: boolean;
  olderPods: string[];
  consoleProxies: string[];
  virtType: string;
  hugepages: string[];
  migrationTls: boolean;
  shutdownSeconds: number;
  issuers: Pick<Signers, "certificateDuration">;
  requestPrefix: string;
  ceph: Record<string, { user: string; origin: string }>;
}

function scriptSettings(settings: LibvirtSettings): ScriptSettings {
  const { namespace, nodes, network, issuers, ceph, libvirt } = settings;
  return {
    namespace,
    waitSeconds: libvirt.waitSeconds,
    gate: gateFor(settings),
    hostName: nodes.hostName,
    network: { address: network.address, migration: network.migration },
    uid: nodes.uid,
    gid: nodes.gid,
    qemu: qemuUser(settings),
    qemuIsolation: settings.security.qemuIsolation,
    olderPods,
    consoleProxies: network.consoleProxies,
    virtType: nodes.virtType,
    hugepages: libvirt.hugepages,
    migrationTls: settings.security.migrationTls,
    shutdownSeconds: libvirt.shutdownSeconds,
    issuers: { certificateDuration: issuers.certificateDuration },
    requestPrefix: libvirtDaemon.name,
    ceph: Object.fromEntries(
      sortedEntries(ceph).map(([entry, { user, key }]) => [entry, { user, origin: origin(key) }]),
    ),
  };
}

export function libvirtFiles(settings: LibvirtSettings): Files {
  const cephFiles = Object.entries(settings.ceph).map(([entry, { uuid, conf }]): Files => ({
    [`ceph-${entry}.uuid`]: uuid,
    [`ceph-${entry}.conf`]: conf,
  }));
  return cephFiles.reduce((all, files) => ({ ...all, ...files }), {
    "libvirtd.conf": libvirtdConf(settings),
    "qemu.conf": qemuConf(settings),
    "settings.json": JSON.stringify(scriptSettings(settings), undefined, 2),
  });
}
