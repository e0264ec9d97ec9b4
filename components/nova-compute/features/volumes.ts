import { section, toggle } from "../../../lib/settings/fields";
import { hostDirectory } from "../../../lib/workload/mounts";
import { feature } from "./feature";

const kinds = section({
  iscsi: toggle.default(false).describe("Through the node's own iscsid and initiator name."),
  multipath: toggle.default(false).describe("Through the node's own multipathd."),
  fibreChannel: toggle.default(false).describe("Through the node's own HBAs."),
  nvme: toggle.default(false).describe("NVMe over Fabrics, through the node's own `nvme` and host NQN."),
  nfs: toggle.default(false).describe("Mounted by nova, where libvirt sees it."),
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
