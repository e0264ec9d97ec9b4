// What this project's own pods may do. It is kept apart from them, so that a new privilege shows in review.
import type { Grant } from "../model/policy";

export const defaultNamespace = "openstack";

export const defaultSelectors = {
  hypervisors: { "openstack-compute-node": "enabled" },
  keepalived: { "openstack-control-plane": "enabled" },
};

/** A grant that follows the grants file's namespace, and its selector of this name. */
export interface BuiltInGrant extends Omit<Grant, "namespace" | "nodeSelector"> {
  nodes: keyof typeof defaultSelectors;
}

const libvirt = workload("DaemonSet/compute-libvirt-*", "hypervisors");
const nova = workload("DaemonSet/compute-nova-*", "hypervisors");
const exporter = workload("DaemonSet/compute-exporter", "hypervisors");
const keepalived = workload("DaemonSet/compute-keepalived", "keepalived");

/** On unless switched off. Together they cover the default stack and no more. */
export const defaultGrants: Record<string, BuiltInGrant[]> = {
  libvirt: [
    ...libvirt(["gate", "libvirt", "certificates"], {
      hostNetwork: "Guests' taps, consoles and migrations are on the node's network.",
      hostPID: "Guests outlive the pod's own processes, and the next libvirtd must find them.",
    }),
    ...libvirt(["libvirt"], {
      privileged: "libvirtd makes taps, cgroups and mount namespaces for guests, and hands them devices.",
      "hostPath:/run/libvirt:rw": "libvirtd's sockets, and the status of running guests.",
      "hostPath:/var/lib/libvirt:rw": "Guests' monitor sockets, firmware variables and saved state.",
      "hostPath:/var/log/libvirt:rw": "QEMU's logs, which outlive the pod.",
      "hostPath:/etc/libvirt/qemu:rw": "Guests' definitions.",
      "hostPath:/etc/libvirt/secrets:rw": "Encrypted volumes' passphrases, which guests need after a reboot.",
      "hostPath:/var/lib/nova:rw:HostToContainer": "Guests' disks and console logs, and what is mounted there later.",
      "hostPath:/dev:rw:HostToContainer": "KVM, huge pages, terminals, and volumes that are attached later.",
      "hostPath:/sys/fs/cgroup:rw": "Guests leave the pod's cgroups, so that they do not end with it.",
      "hostPath:/etc/pki/qemu:ro": "QEMU reads its certificate again at each migration.",
      "hostPath:/etc/pki/libvirt-vnc:ro": "QEMU reads its console's certificate again at each renewal.",
    }),
    ...libvirt(["certificates"], {
      "hostPath:/run/libvirt:rw": "Tells libvirtd and the guests to load a renewed certificate.",
      "hostPath:/etc/pki/qemu:rw": "Keeps the node's certificate where guests from an earlier pod see it.",
      "hostPath:/etc/pki/libvirt-vnc:rw": "Keeps the consoles' certificate where guests from an earlier pod see it.",
    }),
  ],
  nova: [
    ...nova(["gate", "nova-compute", "sshd"], {
      hostNetwork: "nova finds the node's addresses and plugs its interfaces, and other nodes reach sshd there.",
    }),
    ...nova(["nova-compute"], {
      privileged: "nova's privsep helpers set up interfaces, mounts and block devices.",
      "hostPath:/run/libvirt:rw": "libvirtd's socket.",
      "hostPath:/var/lib/nova:rw": "Guests' disks, and the node's identity.",
      "hostPath:/dev/pts:rw": "nova shows a guest's console log only if it finds the guest's terminal.",
    }),
    ...nova(["sshd"], {
      "hostPath:/var/lib/nova:rw:HostToContainer": "Receives a guest's disks in a resize or a cold migration.",
    }),
  ],
  openvswitch: [
    ...libvirt(["libvirt"], { "hostPath:/run/openvswitch:rw": "Plugs a guest's tap or vhost-user socket in." }),
    ...nova(["nova-compute"], { "hostPath:/run/openvswitch:rw": "Makes a guest's ports." }),
  ],
  exporter: exporter(["exporter"], { "hostPath:/run/libvirt:ro": "libvirtd's read-only socket." }),
  keepalived: [
    ...keepalived(["gate", "keepalived"], { hostNetwork: "The virtual addresses live on the node's interfaces." }),
    ...keepalived(["keepalived"], {
      "capability:NET_ADMIN": "Adds and removes the addresses.",
      "capability:NET_RAW": "VRRP, ARP and neighbour advertisements go through raw sockets.",
    }),
  ],
};

/** By policy. An `exempt` list, or another level, in the grants file ends these. */
export const defaultExemptions: Record<string, { object: string; reason: string }[]> = {
  "image-digest": [
    {
      object: "DaemonSet/compute-exporter",
      reason: "No digest is on record for its default image, and it is unprivileged.",
    },
  ],
};

const blockDevices = [
  ...nova(["gate", "nova-compute", "sshd"], {
    hostPID: "The node's own storage tools are reached through its first process.",
    hostIPC: "device-mapper waits for the node's udev on a semaphore.",
  }),
  ...nova(["nova-compute"], { "hostPath:/dev:rw": "A volume appears as a block device of the node." }),
];

/** Off unless switched on. Each has the name of the setting that needs it. */
export const optionalGrants: Record<string, BuiltInGrant[]> = {
  iscsi: [...blockDevices, ...nova(["nova-compute"], { "hostPath:/etc/iscsi:ro": "The node's initiator name." })],
  multipath: blockDevices,
  nvme: [...blockDevices, ...nova(["nova-compute"], { "hostPath:/etc/nvme:rw": "The node's host NQN and id." })],
  nfs: nova(["nova-compute"], {
    "hostPath:/var/lib/nova:rw:Bidirectional": "nova mounts a share, and libvirt must see it.",
  }),
  hostDevices: libvirt(["libvirt"], {
    "hostPath:/lib/modules:ro": "Loads the VFIO driver for a PCI device.",
    "hostPath:/run/udev:ro": "Lists the node's PCI and mediated devices.",
    "hostPath:/etc/mdevctl.d:rw": "Mediated devices' definitions, which outlive a reboot.",
  }),
  vtpm: nova(["nova-compute"], { "hostPath:/var/lib/libvirt/swtpm:rw": "A resize takes a guest's TPM state along." }),
};

/** Returns what grants containers of the workload some privileges, each with its own reason. */
function workload(
  name: string,
  nodes: BuiltInGrant["nodes"],
): (containers: string[], reasons: Record<string, string>) => BuiltInGrant[] {
  return (containers, reasons) =>
    Object.entries(reasons).map(([privilege, reason]) => ({
      workload: name,
      nodes,
      containers,
      allow: [privilege],
      reason,
    }));
}
