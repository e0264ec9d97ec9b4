import { origin } from "../../lib/settings/credentials";
import { sortedEntries } from "../../lib/settings/text";
import type { Files } from "../../lib/workload/mounts";
import { gateFor } from "../../lib/workload/snapshot";
import { libvirtDaemon } from "./daemon";
import { writeLibvirt } from "./format";
import type { LibvirtSettings } from "./schema";

/** The start script adds `listen_addr`, which differs for each node. */
export function libvirtdConf({ nodes, libvirt }: LibvirtSettings): string {
  return writeLibvirt({
    listen_tls: true,
    listen_tcp: false,
    tls_priority: "NORMAL:-VERS-ALL:+VERS-TLS1.3",
    // There is no polkit in a pod, so the socket's mode is what keeps other users of the node out.
    auth_unix_rw: "none",
    unix_sock_rw_perms: "0770",
    unix_sock_group: `+${nodes.gid}`,
    auth_unix_ro: "none",
    // nova has one connection, and libvirt's own limits starve its keepalives when many guests build at once.
    max_client_requests: 20,
    max_workers: 50,
    log_outputs: "3:stderr",
    ...libvirt.conf.libvirtd,
    ...libvirt.uncheckedConf.libvirtd,
  });
}

export function qemuConf({ nodes, security, libvirt }: LibvirtSettings): string {
  return writeLibvirt({
    user: `+${nodes.uid}`,
    group: `+${nodes.gid}`,
    // virtlogd would end with the pod, and the console logs of running guests with it.
    stdio_handler: "file",
    default_tls_x509_verify: true,
    migrate_tls_force: security.migrationTls,
    vnc_tls: security.consoleTls,
    vnc_tls_x509_cert_dir: "/etc/pki/libvirt-vnc",
    vnc_tls_x509_verify: security.consoleClientChecks,
    ...libvirt.conf.qemu,
    ...libvirt.uncheckedConf.qemu,
  });
}

/** What the pod's scripts read. */
function scriptSettings(settings: LibvirtSettings): object {
  const { namespace, nodes, network, issuers, ceph, libvirt } = settings;
  return {
    namespace,
    waitSeconds: libvirt.waitSeconds,
    gate: gateFor(settings),
    hostName: nodes.hostName,
    network: { address: network.address, migration: network.migration },
    uid: nodes.uid,
    virtType: nodes.virtType,
    hugepages: libvirt.hugepages,
    migrationTls: settings.security.migrationTls,
    shutdownSeconds: libvirt.shutdownSeconds,
    issuers,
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
