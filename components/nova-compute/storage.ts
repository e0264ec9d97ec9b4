import { z } from "zod";
import type { CephClients } from "../../lib/settings/ceph-client";
import { entryName, section, text, toggle } from "../../lib/settings/fields";
import type { Problem } from "../../lib/settings/problems";
import { hostDirectory, type Mount } from "../../lib/workload/mounts";
import type { OsloConf } from "./format";

export const disks = section({
  type: z.enum(["local", "ceph"]).default("local").describe("`local` is qcow2 files in /var/lib/nova."),
  ceph: entryName.optional().describe("For the type `ceph`: the entry of `ceph` to use."),
  pool: text(/^\w[\w.-]{0,127}$/, "the name of a Ceph pool")
    .default("vms")
    .describe("For the type `ceph`: the RBD pool."),
});

export const volumes = section({
  iscsi: toggle.default(false).describe("Through the node's own iscsid and initiator name."),
  multipath: toggle.default(false).describe("Through the node's own multipathd. Fibre Channel needs this too."),
  nvme: toggle.default(false).describe("NVMe over Fabrics, through the node's own `nvme` and host NQN."),
  nfs: toggle.default(false).describe("Mounted by nova, where libvirt sees it."),
});

type Disks = z.output<typeof disks>;
type Volumes = z.output<typeof volumes>;

export function diskProblems({ type, ceph }: Disks, entries: string[]): Problem[] {
  if (type !== "ceph" || (ceph && entries.includes(ceph))) return [];
  const fix = entries.length > 0 ? `use one of: ${entries.join(", ")}` : "add one there first";
  return [{ path: ["disks", "ceph"], message: `must name an entry of ceph, because the type is ceph; ${fix}` }];
}

/** The Ceph credential of guests' own disks. */
export function diskClient({ type, ceph }: Disks, clients: CephClients): CephClients[string] | undefined {
  return type === "ceph" && ceph ? clients[ceph] : undefined;
}

export function diskOptions({ type, pool }: Disks): OsloConf {
  if (type === "local") return {};
  return { libvirt: { images_type: "rbd", images_rbd_pool: pool, images_rbd_ceph_conf: "/etc/ceph/ceph.conf" } };
}

export function volumeOptions({ multipath }: Volumes): OsloConf {
  return multipath ? { libvirt: { volume_use_multipath: true } } : {};
}

/** The programs that run in the node's own mounts, because each must match a daemon or a kernel there. */
export function nodePrograms({ iscsi, multipath, nvme }: Volumes): string[] {
  return [
    ...(iscsi ? ["iscsiadm"] : []),
    ...(multipath ? ["multipath", "multipathd"] : []),
    ...(nvme ? ["nvme", "modprobe"] : []),
  ];
}

/** Whether volumes become block devices of the node before a guest gets them. */
export function attachesOnNode(settings: Volumes): boolean {
  return nodePrograms(settings).length > 0;
}

export function storageMounts(settings: Volumes): Mount[] {
  return [
    hostDirectory("/var/lib/nova", settings.nfs ? { mountPropagation: "Bidirectional" } : {}),
    // nova shows a guest's console log only if it finds the guest's terminal.
    attachesOnNode(settings) ? hostDirectory("/dev") : hostDirectory("/dev/pts"),
    ...(settings.iscsi ? [hostDirectory("/etc/iscsi", { readOnly: true })] : []),
    ...(settings.nvme ? [hostDirectory("/etc/nvme")] : []),
  ];
}
