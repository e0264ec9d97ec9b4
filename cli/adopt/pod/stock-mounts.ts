// The mounts that the charts themselves have. Each is named whole: a mount below one of them is the operator's.
import { type Daemon, type Mount, objectOf } from "../daemon";
import { differs, harmless, problem, type Verdict } from "../notes";
import { verdicts } from "../refusals";

const { own } = verdicts;
const same = harmless("The stack mounts it too, with the access and the propagation that its settings need");
const onDemand = harmless("The stack mounts it only for the settings that need it");

/** The node's directories that the stack needs at the same path, with guests' state or the node's identity in them. */
const state = /^\/(run|run\/libvirt|var\/lib\/(nova|libvirt)|etc\/(libvirt\/(qemu|secrets)|iscsi|nvme))$/;

const narrower = differs(
  "The stack's pod mounts only the parts of this path that its settings need; extraMounts can add more",
);

/** Directories of the node, by the container that mounts them. */
const ofNode: Record<string, [paths: RegExp, verdict: Verdict][] | undefined> = {
  libvirt: [
    [/^\/(dev|sys\/fs\/cgroup|run\/(libvirt|openvswitch|udev)|var\/(lib\/(nova|libvirt)|log\/libvirt))$/, same],
    [/^\/etc\/(libvirt\/(qemu|secrets)|pki\/(qemu|libvirt-vnc)|mdevctl\.d)$/, same],
    [/^\/run$/, narrower],
    [/^\/(lib\/modules|etc\/machine-id)$/, onDemand],
  ],
  "nova-compute": [
    [/^\/(dev|dev\/pts|run\/(libvirt|openvswitch)|var\/lib\/nova|etc\/(iscsi|nvme))$/, same],
    [/^\/(run|var\/lib\/libvirt)$/, narrower],
    [/^\/(lib\/modules|etc\/machine-id|sys\/fs\/cgroup)$/, onDemand],
    [
      /^\/(run\/lock|sys\/block|etc\/multipath)$/,
      harmless("The stack runs the node's storage tools on the node itself"),
    ],
  ],
};

/** Where the charts have a directory of the node under another name. */
const renamed = new Map([
  ["/mnt/host-rootfs", "/"],
  ["/etc/modprobe.d_host", "/etc/modprobe.d"],
]);

const scratch = /^\/(tmp|tmp\/pod-shared|var\/lock|usr\/local\/sbin|etc\/(ceph|pki\/(CA|libvirt|qemu|libvirt-vnc)))$/;

/** Files of the charts' own Secrets and ConfigMaps. */
const files = [
  /^\/tmp\/((external-ceph-)?client-keyring|nova-ssh\/(id_rsa|authorized_keys))$/,
  /^\/etc\/(libvirt\/(libvirtd|qemu)\.conf|ceph\/ceph\.conf\.template|sudoers\.d\/kolla_nova_sudoers)$/,
  /^\/etc\/keepalived(\/keepalived\.conf)?$/,
  /^\/etc\/pki\/(CA\/cacert|libvirt\/(clientcert|clientkey|servercert|private\/serverkey))\.pem$/,
  /^\/etc\/nova\/(logging\.conf|api-paste\.ini|policy\.yaml|rootwrap\.(conf|d\/(compute|network)\.filters))$/,
  /^\/etc\/nova\/certs\/tls\.(crt|key)$/,
];

const scripts = /^\/((tmp|bin)\/[\w-]+\.(sh|py)|usr\/local\/sbin\/(iscsiadm|multipathd?))$/;

/** Whether a path is one of the scripts in the chart's own ConfigMap. */
export function isChartScript(daemon: Daemon, path: string): boolean {
  const source = scripts.test(path) && daemon.sourceOf(path);
  return source ? /^ConfigMap\/.*-bin$/.test(objectOf(source)) : false;
}

/** What becomes of one of the charts' own mounts in the daemon's container. Nothing, for any other. */
export function stockVerdict(daemon: Daemon, { path, hostPath, volume }: Mount): Verdict | undefined {
  const [, verdict] = ofNode[daemon.main.name]?.find(([paths]) => paths.test(path)) ?? [];
  if (verdict && hostPath === path) return verdict;
  if (verdict && state.test(path)) {
    return problem("The stack needs this same path on the node; bind-mount the chart's directory there on each node");
  }
  if (volume?.emptyDir && scratch.test(path)) return own;
  if (verdict) return differs("The chart mounts something else here; the stack mounts the node's own path, or nothing");
  if (hostPath && renamed.get(path) === hostPath) return own;
  // The chart fills it anew in each pod, wherever it lies.
  if (path === "/etc/ceph" && daemon.container("ceph-keyring-placement")) return own;
  return files.some((paths) => paths.test(path)) || isChartScript(daemon, path) ? own : undefined;
}
