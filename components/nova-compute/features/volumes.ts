import { section, toggle } from "../../../lib/settings/fields";
import { hostDirectory } from "../../../lib/workload/mounts";
import { feature } from "./feature";

const kinds = section({
  iscsi: toggle
    .default(false)
    .describe("Lets guests attach iSCSI volumes, through the node's own iscsid and initiator name."),
  multipath: toggle.default(false).describe("Attaches volumes over several paths, through the node's own multipathd."),
  fibreChannel: toggle.default(false).describe("Lets guests attach Fibre Channel volumes, through the node's HBAs."),
  nvme: toggle
    .default(false)
    .describe("Lets guests attach NVMe over Fabrics volumes, through the node's own `nvme` command and host NQN."),
  nfs: toggle
    .default(false)
    .describe("Lets guests attach NFS volumes. nova mounts each share where libvirt can see it."),
});

export const volumes = feature({
  schema: kinds.prefault({}).describe("The kinds of Cinder volume, other than Ceph's, that guests may attach."),
  owns: { options: /^libvirt\.volume_use_multipath$/, setting: "nova.volumes.multipath" },
  adds: ({ iscsi, multipath, fibreChannel, nvme, nfs }) => ({
    options: multipath ? { libvirt: { volume_use_multipath: true } } : undefined,
    mounts: [
      ...(nfs ? [hostDirectory("/var/lib/nova", { mountPropagation: "Bidirectional" })] : []),
      ...(iscsi ? [hostDirectory("/etc/iscsi", { readOnly: true })] : []),
      ...(nvme ? [hostDirectory("/etc/nvme")] : []),
    ],
    imagePrograms: [...(nfs ? ["mount.nfs"] : []), ...(nvme ? ["nvme"] : [])],
    // Each must match a daemon or the kernel there.
    nodePrograms: [
      ...(iscsi ? ["iscsiadm"] : []),
      ...(multipath ? ["multipath", "multipathd"] : []),
      ...(fibreChannel ? ["blockdev"] : []),
      ...(nvme ? ["nvme", "modprobe"] : []),
    ],
    forScripts: { iscsi },
  }),
});
