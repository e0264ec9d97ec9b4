// What scenarios use. docs/lab.md describes the lab that it drives.
export { cephKeySecret, changeCephKey, rotateCephKey } from "../cloud/ceph";
export { computectl, diagnoses, healthyFleet } from "./computectl";
export { apiServer, certManager } from "../cloud/kubernetes";
export { cephUuid, connectCloud, destroy, ensureDeployed, labStack, up, useProgram, wipe } from "./deployment";
export { lab } from "../variant";
export { Guest, lastTick, virsh } from "./guest";
export { control, services } from "../machine/host";
export {
  discharge,
  enlist,
  forgetPins,
  hypervisor,
  isHeld,
  schedulable,
  sealEtc,
  setCpuRatio,
  unsealEtc,
} from "./hypervisors";
export { images } from "../build/images";
export { apply, kubectl, list, readSecret, setSecret } from "../cloud/kubectl";
export { cutOff, migrationNetwork, migrationNetwork6, reconnect, setSecondLink } from "../machine/network";
export { type Node, node1, node2, node3, nodes } from "../machine/node";
export { guestImages, novaPassword, privateKeystone, rabbitmq } from "../cloud/openstack";
export { nova, placement } from "../cloud/openstack-api";
export { createPort, whileShielded } from "../cloud/neutron";
export { openConsole, runConsoleProxy } from "../cloud/console-proxy";
export { issueClientCertificate } from "../cloud/client-certificate";
export { openstack } from "./operator";
export { Volume } from "./volume";
export { Server } from "./server";
export {
  drainAgent,
  exporter,
  isReady,
  keepalived,
  libvirt,
  networkAgent,
  novaCompute,
  restarts,
  Workload,
} from "./workloads";
export { underLoad } from "./load";
export { assertUnnoticed, describeFailure, type Failure } from "./load/outcome";
export { capture } from "./capture";
export { type Circuit, whileMigrating } from "./circuit";
export { connectToConsole, connectToLibvirtd, issueClientCertificates, libvirtdAdmits, whileHeld } from "./tls";
export { gatherVips, holders, sickNote, soleHolder, vips } from "./vips";
