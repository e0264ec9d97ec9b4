// What keeps a guest that has escaped into QEMU from nova's credentials and from libvirt's API.
import { labels, product } from "../../lib/labels";
import type { Problem } from "../../lib/settings/problems";
import { qemuId, type Site } from "../../lib/settings/site";
import { libvirtDaemon } from "./daemon";

type Settings = Pick<Site, "nodes" | "security">;

export function qemuUser({ nodes, security }: Settings): { uid: number; gid: number } {
  return security.qemuIsolation ? { uid: qemuId, gid: qemuId } : { uid: nodes.uid, gid: nodes.gid };
}

/** The subject of a libvirtd's certificate. scripts/identity.py has the same unit. */
export const libvirtdSubject = "OU=openstack-compute-libvirtd,CN=*";

const ownKey = `${product}/libvirtd-key`;

/** On a pod whose libvirtd has a key of its own. */
export const ownKeyLabel = { [ownKey]: "own" };

/** Selectors for the pods whose libvirtd shares QEMU's key: those of earlier releases, and the charts'. */
export const olderPods = [
  `${labels.partOf}=${product},${labels.app}=${libvirtDaemon.app},!${ownKey}`,
  `application=libvirt,component=libvirt,!${ownKey}`,
];

export function idProblems({ nodes, security }: Settings): Problem[] {
  return (["uid", "gid"] as const)
    .filter((id) => security.qemuIsolation && nodes[id] === qemuId)
    .map((id) => ({
      path: ["nodes", id],
      message: "is QEMU's own; give nova another id in the images, or set security.qemuIsolation to false",
    }));
}
