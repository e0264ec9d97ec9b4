import { z } from "zod";
import { entryName, section, text } from "../../../lib/settings/fields";
import { feature } from "./feature";

const place = section({
  type: z.enum(["local", "ceph"]).default("local").describe("`local` is qcow2 files in /var/lib/nova."),
  ceph: entryName.optional().describe("For the type `ceph`: the entry of `ceph` to use."),
  pool: text(/^\w[\w.-]{0,127}$/, "the name of a Ceph pool")
    .default("vms")
    .describe("For the type `ceph`: the RBD pool."),
});

export const disks = feature({
  schema: place.prefault({}).describe("Where guests' own disks are."),
  owns: {
    options: /^libvirt\.(images_type|images_rbd_(pool|ceph_conf)|rbd_(user|secret_uuid))$/,
    setting: "nova.disks",
  },
  adds({ type, ceph = "", pool }) {
    // Nodes keep these words in a record, and refuse to start under guests if they differ.
    if (type === "local") return { forScripts: { disks: "in local files" } };
    return {
      options: { libvirt: { images_type: "rbd", images_rbd_pool: pool, images_rbd_ceph_conf: "/etc/ceph/ceph.conf" } },
      forScripts: { disks: `on Ceph, in ${ceph}/${pool}` },
    };
  },
  problems({ type, ceph }, stack) {
    const entries = Object.keys(stack.ceph);
    if (type !== "ceph" || (ceph && entries.includes(ceph))) return [];
    const fix = entries.length > 0 ? `use one of: ${entries.join(", ")}` : "add one there first";
    return [{ path: ["ceph"], message: `must name an entry of ceph, because the type is ceph; ${fix}` }];
  },
});

/** The entry of `ceph` that holds guests' own disks, if one does. */
export function entryOfDisks({ type, ceph }: z.output<typeof place>): string | undefined {
  return type === "ceph" ? ceph : undefined;
}
