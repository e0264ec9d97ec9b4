// What a chart's pod has besides its config files.
import { type Daemon, withoutSlash } from "./daemon";
import type { Notes } from "./report";

/** What the charts themselves put into their pods, and the stack has or does without. */
const usual = {
  containers:
    /^(init|init-dynamic-options|cert-init-vnc|ceph-[\w-]+|tls-sidecar|libvirt(-exporter)?|nova-compute(-(init|vnc-init|spice-init|serial-init|ssh-init|ssh))?|wait-for-ip|keepalived)$/,
  variables: /CEPH_|^(RPC_PROBE_\w+|REQUESTS_CA_BUNDLE|DBUS_SYSTEM_BUS_ADDRESS)$/,
  mounts: [
    /^\/(tmp|dev|run|sys)(\/|$)/,
    /^\/(lib\/modules|mnt\/host-rootfs|usr\/local\/sbin(\/\w+)?|var\/(lock|log\/libvirt|lib\/(nova|libvirt)))$/,
    /^\/etc\/(machine-id|ceph|iscsi|multipath|keepalived|pki\/(CA|qemu|libvirt|libvirt-vnc)|sudoers\.d|rabbitmq\/certs)(\/|$)/,
    /^\/etc\/libvirt\/(qemu|qemu\.conf|libvirtd\.conf)$/,
    /^\/etc\/nova\/(nova\.conf(\.d)?|logging\.conf|api-paste\.ini|policy\.yaml|rootwrap\.[\w./-]+|certs(\/.*)?)$/,
  ],
};

/** Where running guests and their disks are. The stack looks for them at the same paths on the node. */
const state = /^\/(run|run\/libvirt|var\/lib\/(nova|libvirt)|etc\/libvirt\/qemu)$/;

/** The mounts that the stack's pods have too. */
const shared = /^\/(dev|run|sys|lib\/modules|var\/log\/libvirt|var\/lib\/(nova|libvirt)|etc\/ceph)(\/|$)/;

function mountPaths({ main }: Daemon): string[] {
  return (main.volumeMounts ?? []).map(({ mountPath }) => withoutSlash(mountPath));
}

export function privatePaths(daemon: Daemon): string[] {
  return mountPaths(daemon).filter((path) => !shared.test(path));
}

export function mounts(daemon: Daemon, path: string): boolean {
  return mountPaths(daemon).includes(path);
}

/** Notes what an operator has added to the pod or moved in it, and returns the settings that every daemon takes. */
export function daemonSettings(daemon: Daemon, notes: Notes): { resources?: object; priorityClassName?: string } {
  const { main, pod } = daemon;
  for (const { name } of daemon.containers.filter(({ name }) => !usual.containers.test(name))) {
    notes.problem(`${main.name}'s pod: container ${name}`, "The stack has no such container; run it some other way");
  }
  for (const { name } of (main.env ?? []).filter(({ name }) => !usual.variables.test(name))) {
    notes.problem(`${main.name}'s variable ${name}`, "The stack passes no variables; set an option in its place");
  }
  for (const { name, mountPath } of main.volumeMounts ?? []) {
    const path = withoutSlash(mountPath);
    const subject = `${main.name}'s mount ${path}`;
    if (state.test(path) && withoutSlash(daemon.volume(name)?.hostPath?.path ?? "") !== path) {
      notes.problem(subject, "The stack looks for guests at this very path on the node; bind-mount them there first");
    } else if (!usual.mounts.some((known) => known.test(path))) {
      notes.problem(subject, "The stack has no such mount; add it to extraMounts, if it is needed");
    }
  }
  return { resources: main.resources, priorityClassName: pod.priorityClassName };
}

/** The network agent that a pod waits for. */
export function backendOf(daemon: Daemon): "ovs" | "ovn" | undefined {
  const awaited = daemon.env("DEPENDENCY_POD_JSON") ?? "";
  return awaited.includes("ovn-controller") ? "ovn" : awaited.includes("neutron-ovs-agent") ? "ovs" : undefined;
}
