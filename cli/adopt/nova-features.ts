// nova's typed settings.
import { cephConf, type CephEntry } from "./ceph";
import type { Daemon } from "./daemon";
import type { Draft } from "./draft";
import { differs, type Notes } from "./notes";
import type { NovaConf } from "./nova-conf";
import { verdicts } from "./refusals";

type Ceph = Record<string, CephEntry>;

export function novaFeatures(nova: Daemon, conf: NovaConf, ceph: Ceph, notes: Notes): Draft {
  // nova takes 0 for no ratio.
  const ratio = (of: string): number | undefined => {
    const value = conf.number(`DEFAULT.${of}_allocation_ratio`);
    return value === 0 ? undefined : value;
  };
  checkCephUsers(nova, conf, ceph, notes);
  return {
    cpu: {
      mode: conf.text("libvirt.cpu_mode"),
      models: conf.list("libvirt.cpu_models"),
      extraFlags: conf.list("libvirt.cpu_model_extra_flags"),
      dedicatedSet: conf.text("compute.cpu_dedicated_set"),
      sharedSet: conf.text("compute.cpu_shared_set"),
    },
    reservedMemoryMiB: conf.number("DEFAULT.reserved_host_memory_mb"),
    allocationRatios: { cpu: ratio("cpu"), ram: ratio("ram"), disk: ratio("disk") },
    vtpm: conf.isOn("libvirt.swtpm_enabled"),
    volumes: volumesOf(nova, conf, notes),
    disks: disksOf(conf, ceph, notes),
  };
}

function volumesOf(nova: Daemon, conf: NovaConf, notes: Notes): Draft {
  const iscsi = nova.hasMount("/etc/iscsi");
  const unseen = {
    nfs: ["libvirt.nfs_mount_options", "libvirt.nfs_mount_point_base"].some((option) => conf.isSet(option)),
    nvme: nova.hasMount("/etc/nvme"),
    fibreChannel: !iscsi && nova.hasMount("/dev"),
  };
  for (const [kind, isOn] of Object.entries(unseen)) {
    const reason =
      "The chart does not show whether guests have such volumes; if any do, turn this setting on and add its grant";
    if (!isOn) notes.tell(`nova.volumes.${kind}`, differs(reason));
  }
  return {
    iscsi,
    multipath: conf.isOn("libvirt.volume_use_multipath"),
    ...Object.fromEntries(Object.entries(unseen).filter(([, isOn]) => isOn)),
  };
}

function disksOf(conf: NovaConf, ceph: Ceph, notes: Notes): Draft {
  const type = conf.text("libvirt.images_type") ?? "default";
  if (type === "rbd") return cephDisks(conf, ceph, notes);
  const isCopyOnWrite = conf.isOn("DEFAULT.use_cow_images", true);
  if (type !== "default" && conf.isSet("DEFAULT.use_cow_images")) {
    const followed = differs(
      "The stack sets it to suit images_type, so that a resize converts no disk to another format",
    );
    conf.tell("DEFAULT.use_cow_images", isCopyOnWrite === (type === "qcow2") ? verdicts.same : followed);
  }
  if (type === "default" && !isCopyOnWrite) {
    conf.problem(
      "DEFAULT.use_cow_images",
      "Only this option gives guests raw disks, so nova.disks.type is raw; confirm that with images_type = raw in the chart",
    );
    return { type: "raw" };
  }
  if (type === "raw" || type === "flat") return { type: "raw" };
  if (type === "lvm") return { type, volumeGroup: conf.text("libvirt.images_volume_group") };
  if (type !== "default" && type !== "qcow2") conf.tell("libvirt.images_type", verdicts.fixed);
  return { type: "local" };
}

function cephDisks(conf: NovaConf, ceph: Ceph, notes: Notes): Draft {
  const [uuid, user] = [conf.text("libvirt.rbd_secret_uuid")?.toLowerCase(), conf.text("libvirt.rbd_user")];
  const [entry] = Object.entries(ceph).find(([, client]) => client.uuid === uuid && client.user === user) ?? [];
  if (!entry) {
    notes.problem(
      "nova.disks",
      "nova's rbd_user and rbd_secret_uuid match no libvirt secret; add an entry with them to ceph, and use it in nova.disks with the type ceph",
    );
  }
  if ((conf.text("libvirt.images_rbd_ceph_conf") ?? cephConf) !== cephConf) {
    conf.problem(
      "libvirt.images_rbd_ceph_conf",
      "It may name another cluster than the chart's ceph.conf; give that file as `conf` of the disks' entry in ceph",
    );
  }
  return { type: "ceph", ceph: entry, pool: conf.text("libvirt.images_rbd_pool") ?? "rbd" };
}

/** nova itself opens Ceph to download an image, and to grow an encrypted volume. It has the keys of `ceph` for that. */
function checkCephUsers(nova: Daemon, conf: NovaConf, ceph: Ceph, notes: Notes): void {
  const lacksKey = (user: string | undefined): boolean =>
    user !== undefined &&
    !Object.values(ceph).some((entry) => entry.user === user) &&
    !nova.hasMount(`/etc/ceph/ceph.client.${user}.keyring`);
  if (lacksKey(nova.env("CEPH_CINDER_USER"))) {
    notes.problem(
      "nova-compute's variable CEPH_CINDER_USER",
      "No entry of ceph has this user, so nova could not download images from Ceph or grow encrypted volumes; add one",
    );
  }
  if (lacksKey(conf.peek("glance.rbd_user"))) {
    conf.tell(
      "glance.rbd_user",
      differs("No entry of ceph has this user, so images come through Glance's API; add one"),
    );
  }
}
