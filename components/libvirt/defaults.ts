import type { Site } from "../../lib/settings/site";
import type { LibvirtConf } from "./format";
import { libvirtdSubject, qemuUser } from "./isolation";

export type File = "libvirtd" | "qemu";

export const files: File[] = ["libvirtd", "qemu"];

/** What each file has whatever the settings are. */
export const base: Record<File, LibvirtConf> = {
  libvirtd: {
    listen_tls: true,
    listen_tcp: false,
    tls_priority: "NORMAL:-VERS-ALL:+VERS-TLS1.3",
    // There is no polkit in a pod, so the socket's mode is what keeps other users of the node out.
    auth_unix_rw: "none",
    unix_sock_rw_perms: "0770",
    auth_unix_ro: "none",
    // nova has one connection, and libvirt's own limits starve its keepalives when many guests build at once.
    max_client_requests: 20,
    max_workers: 50,
    log_outputs: "3:stderr",
  },
  qemu: {
    // virtlogd would end with the pod, and the console logs of running guests with it.
    stdio_handler: "file",
    default_tls_x509_verify: true,
    vnc_tls_x509_cert_dir: "/etc/pki/libvirt-vnc",
  },
};

/** What follows from the settings. */
export function derived({ nodes, security }: Pick<Site, "nodes" | "security">): Record<File, LibvirtConf> {
  const { uid, gid } = qemuUser({ nodes, security });
  return {
    libvirtd: {
      unix_sock_group: `+${nodes.gid}`,
      ...(security.qemuIsolation && { tls_allowed_dn_list: [libvirtdSubject] }),
    },
    qemu: {
      user: `+${uid}`,
      group: `+${gid}`,
      migrate_tls_force: security.migrationTls,
      vnc_tls: security.consoleTls,
      vnc_tls_x509_verify: security.consoleClientChecks,
    },
  };
}

/** libvirt's own defaults, where the program relies on one or checks an override against it. */
export const assumed: Record<File, LibvirtConf> = {
  libvirtd: {
    tls_port: "16514",
    tls_no_sanity_certificate: false,
    tls_no_verify_certificate: false,
    ca_file: "/etc/pki/CA/cacert.pem",
    cert_file: "/etc/pki/libvirt/servercert.pem",
    key_file: "/etc/pki/libvirt/private/serverkey.pem",
    auth_tcp: "sasl",
    tcp_port: "16509",
    unix_sock_dir: "/run/libvirt",
    unix_sock_ro_perms: "0777",
    unix_sock_admin_perms: "0700",
    max_clients: 5000,
    max_anonymous_clients: 20,
  },
  qemu: {
    default_tls_x509_cert_dir: "/etc/pki/qemu",
    migrate_tls_x509_cert_dir: "/etc/pki/qemu",
    migrate_tls_x509_verify: true,
    migration_port_min: 49152,
    migration_port_max: 49215,
    remote_display_port_min: 5900,
    remote_display_port_max: 65535,
    remote_websocket_port_min: 5700,
    remote_websocket_port_max: 65535,
  },
};
