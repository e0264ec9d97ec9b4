// What the catalogue cannot say of one option: values with which libvirtd ends, or hangs, or serves no client.
import type { File } from "./defaults";
import type { LibvirtValue } from "./format";
import { tlsPriorityFault } from "./tls-priority";

/** Gets a value of the catalogue's type, as a list of texts. */
type Rule = (items: string[]) => string | false | undefined;

const each =
  (pattern: RegExp, message: string): Rule =>
  (items) =>
    !items.every((item) => pattern.test(item)) && message;

const words =
  (pattern: RegExp, message: string): Rule =>
  ([text = ""]) =>
    each(pattern, message)(text.split(" ").filter(Boolean));

const atLeast =
  (least: number): Rule =>
  ([number]) =>
    Number(number) < least && `must be at least ${least}`;

const port =
  (least: number): Rule =>
  ([number]) =>
    (Number(number) < least || Number(number) > 65535) && `must be a port from ${least} to 65535`;

const notLocal = each(
  /^(?!localhost(\.|$)|127\.\d+\.\d+\.\d+$|\[?::1\]?$)/,
  "cannot be the node's loopback; remove it, and use network.migration",
);

const controllers = "cpu cpuacct cpuset memory devices freezer blkio net_cls perf_event name=systemd".split(" ");

const rules: Record<File, Record<string, Rule>> = {
  libvirtd: {
    access_drivers: each(/^none$/, "would deny nova everything, since a pod has no polkit; remove it"),
    admin_max_client_requests: atLeast(1),
    admin_max_clients: atLeast(1),
    host_uuid: ([uuid = ""]) =>
      !/^(?!([\da-f]{2})\1{15}$)[\da-f]{32}$/i.test(uuid.replace(/[- ]/g, "")) &&
      "must be a UUID that is not one byte repeated; each node needs its own, so better remove it",
    log_filters: words(
      /^[1-4]:(?!\+?$)/,
      'must be filters such as "1:qemu 3:object": a level from 1 to 4, ":" and a name',
    ),
    log_outputs: words(
      /^[1-4]:(stderr|journald|(file|syslog):[^:]+)$/,
      'must be outputs such as "3:stderr 1:file:/var/log/libvirt/debug.log", each with a level from 1 to 4',
    ),
    max_client_requests: atLeast(1),
    max_workers: atLeast(1),
    tls_allowed_dn_list: (names) =>
      !names.some(Boolean) && "is empty, which lets no other hypervisor in, so no guest could migrate; remove it",
    tls_priority: ([priority = ""]) => tlsPriorityFault(priority),
  },
  qemu: {
    cgroup_controllers: (items) =>
      !items.every((item) => controllers.includes(item)) && `takes only these: ${controllers.join(", ")}`,
    lock_manager: each(/^(lockd|sanlock|nop)$/, 'must be "lockd", "sanlock" or "nop"'),
    migration_address: notLocal,
    migration_host: notLocal,
    migration_port_min: port(1),
    migration_port_max: port(1),
    namespaces: each(/^mount$/, 'must be ["mount"] or []'),
    nvram: each(/^[^:]+:[^:]+/, "must have CODE:VARS in each item, the paths of a firmware and of its variables"),
    remote_display_port_min: port(5900),
    remote_display_port_max: port(5900),
    remote_websocket_port_min: port(5700),
    remote_websocket_port_max: port(5700),
    security_driver: (items) =>
      items.join() !== "none" &&
      'must be "none", since libvirtd in a pod can confine guests with neither AppArmor nor SELinux; remove it',
  },
};

export function valueFault(file: File, option: string, value: LibvirtValue): string | undefined {
  const fault = rules[file][option]?.([value].flat().map(String));
  return fault === false ? undefined : fault;
}
