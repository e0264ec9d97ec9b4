// What scenarios use. docs/lab.md describes the lab that it drives.
export { cephKeySecret, rotateCephKey } from "../cloud/ceph";
export { computectl, diagnoses, healthyFleet } from "./computectl";
export { apiServer, certManager } from "../cloud/kubernetes";
export { cephUuid, destroy, ensureDeployed, labStack, up } from "./deployment";
export { Guest, lastTick, virsh } from "./guest";
export { control, services } from "../machine/host";
export { discharge, enlist, hypervisor, schedulable } from "./hypervisors";
export { images } from "../build/image-store";
export { apply, kubectl, list, readSecret, setSecret } from "../cloud/kubectl";
export { migrationNetwork, migrationNetwork6, setSecondLink } from "../machine/network";
export { type Node, node1, node2, node3, nodes } from "../machine/node";
export { novaPassword, privateKeystone, rabbitmq } from "../cloud/openstack";
export { nova, placement } from "../cloud/openstack-api";
export { Server } from "./server";
export { exporter, isReady, keepalived, libvirt, neutronAgent, novaCompute, restarts, Workload } from "./workloads";
export { capture } from "./capture";
export { connectToConsole, connectToLibvirtd, issueClientCertificates, whileHeld } from "./tls";
export { gatherVips, holders, sickNote, soleHolder, vips } from "./vips";
