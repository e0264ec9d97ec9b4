import type { Config } from "../stack";
import { cephKeySecret } from "./ceph";
import { images } from "./images";

/** All that sets the lab's stack apart from one in production. */
export const labConfig: Config = {
  cluster: { context: "lab" },
  images: {
    libvirt: images.libvirt,
    nova: images.nova,
    ssh: images.nova,
    keepalivedGate: images.nova,
    keepalived: images.keepalived,
    exporter: images.exporter,
  },
  nodes: { virtType: "qemu" },
  controlPlane: { profile: "atmosphere" },
  network: { backend: "ovs" },
  ceph: {
    volumes: {
      user: "cinder",
      key: { secret: cephKeySecret, key: "key" },
      conf: { configMap: "ceph-etc", key: "ceph.conf" },
    },
  },
};
