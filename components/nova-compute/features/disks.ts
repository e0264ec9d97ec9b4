import { z } from "zod";
import type { CephClients } from "../../../lib/settings/ceph-client";
import { entryName, section, text } from "../../../lib/settings/fields";
import { type Additions, feature } from "./feature";

const place = section({
  type: z
    .enum(["local", "raw", "lvm", "ceph"])
    .default("local")
    .describe(
      "The storage for guests' disks: qcow2 files in /var/lib/nova (`local`), raw files there, LVM volumes or Ceph RBD images.",
    ),
  volumeGroup: text(/^[\w+][\w+.-]{0,63}$/, "the name of a volume group, as `vgs` lists it")
    .optional()
    .describe("The node's LVM volume group for guests' disks, with `type: lvm`."),
  ceph: entryName
    .optional()
    .describe("The name of the entry under the top-level `ceph` to use for guests' disks, with `type: ceph`."),
  pool: text(/^\w[\w.-]{0,127}$/, "the name of a Ceph pool")
    .default("vms")
    .describe("The RBD pool for guests' disks, with `type: ceph`."),
}).refine(({ type, volumeGroup }) => type !== "lvm" || volumeGroup, {
  path: ["volumeGroup"],
  error: "is missing, but the type is lvm; name the node's volume group",
});

type Place = z.output<typeof place>;

/** Nodes store the token in `forScripts.disks`, and compare it with each other's. So its form never changes. */
function additions({ type, volumeGroup = "", ceph = "", pool }: Place): Additions {
  switch (type) {
    case "local":
      // Without use_cow_images, a resize from a node with raw disks would bring them unconverted.
      return { reliesOn: { DEFAULT: { use_cow_images: true } }, forScripts: { disks: "qcow2" } };
    case "raw":
      return {
        // With use_cow_images, a resize would convert the disks to qcow2, and nova would go on reading them as raw.
        options: { libvirt: { images_type: "raw" }, DEFAULT: { use_cow_images: false } },
        forScripts: { disks: "raw" },
      };
    case "lvm":
      return {
        options: {
          libvirt: { images_type: "lvm", images_volume_group: volumeGroup },
          DEFAULT: { use_cow_images: false },
        },
        nodePrograms: ["lvcreate", "lvremove", "lvs", "vgs"],
        forScripts: { disks: `lvm:${volumeGroup}` },
      };
    case "ceph":
      return {
        options: {
          libvirt: { images_type: "rbd", images_rbd_pool: pool, images_rbd_ceph_conf: "/etc/ceph/ceph.conf" },
        },
        forScripts: { disks: `rbd:${ceph}/${pool}` },
      };
  }
}

export const disks = feature({
  schema: place
    .prefault({})
    .describe("Where guests' root and ephemeral disks are stored, as opposed to Cinder volumes."),
  owns: {
    options: /^libvirt\.(images_type|images_rbd_(pool|ceph_conf)|rbd_(user|secret_uuid))$/,
    setting: "nova.disks",
  },
  adds: additions,
  problems({ type, ceph }, stack) {
    const entries = Object.keys(stack.ceph);
    if (type !== "ceph" || (ceph && entries.includes(ceph))) return [];
    const fix = entries.length > 0 ? `use one of: ${entries.join(", ")}` : "add one there first";
    return [{ path: ["ceph"], message: `must name an entry of ceph, because the type is ceph; ${fix}` }];
  },
});

/** The entry of `ceph` with which guests' own disks are opened, if they are on Ceph. */
export function entryOfDisks({ type, ceph = "" }: Place, clients: CephClients): string | undefined {
  return type === "ceph" ? (clients[ceph]?.replacedBy ?? ceph) : undefined;
}
