// For every setting: what does a change to it do to running guests, to held addresses and to pods left outdated?
// A new setting needs one line here. A pool's setting has the fleet's answer, and is tried in a pool too.
// `stopped` needs a fact and a rule in components/compute-stack/hard-stops/, and so does a caution for `reported`.
import { volumes } from "../../stacks";
import { type Answer, harmless, reported, stopped } from "./answer";

const onlyNewPods = harmless("only the pod that replaces the present one has it, and a bad value stops the rollout");
const onlyNewGuests = harmless("it decides where and how new guests are built, and nova sets it anew at each start");
const onlyTheRollout = harmless("it paces the rollout, and changes no pod");
const onlyMetrics = harmless("no guest and no address depends on monitoring");
const onlyWatch = harmless("watch keeps no state, so its next pod goes on with any drain or evacuation");
const checkedBmc = harmless("a BMC fences only the machine that it proves to be its own, and a wrong one fences none");
const sameCloud = harmless("nova signs in anew at its start, and is not ready if it cannot");
const failoverTiming = harmless("old and new pods still heed each other, and the address moves as at any restart");

const ref = (secret: string) => ({ secret, key: "key" });
const url = (host: string) => `rabbit://nova:password@${host}/nova`;
const spelledOut = { beside: { "controlPlane.keystone": { authUrl: "https://example.com/v3", password: ref("a") } } };
const disks = { mountPath: "/var/lib/nova/instances", hostPath: "/srv/disks", readOnly: false };
const mount = (daemon: string) => `${daemon}.extraMounts.NAME`;
const sharedDisks = { beside: { [mount("libvirt")]: disks, [mount("nova")]: disks } };
const gpu = { beside: { "nova.pci.devices.NAME": { vendorId: "10de" } } };
const inPlacement = { beside: { ...gpu.beside, "nova.conf.pci.report_in_placement": true } };
const onCeph = { beside: { "nova.disks": { type: "ceph", ceph: "one" } } };
const proxied = { beside: { "network.consoleProxies": ["192.0.2.0/24"] } };
const vrrp2 = { beside: { "keepalived.instances.NAME.version": 2 } };

/** What all daemons have. Mounts come apart, since the hypervisor's daemons see guests' files through theirs. */
const daemon = (name: string): Record<string, Answer> => ({
  [`${name}.priorityClassName`]: onlyNewPods,
  [`${name}.env.NAME.secret`]: onlyNewPods,
  [`${name}.env.NAME.configMap`]: onlyNewPods,
  [`${name}.env.NAME.key`]: onlyNewPods,
  [`${name}.podLabels`]: onlyNewPods,
  [`${name}.podAnnotations`]: onlyNewPods,
  [`${name}.resources.limits.cpu`]: onlyNewPods,
  [`${name}.resources.limits.memory`]: onlyNewPods,
  [`${name}.resources.requests.cpu`]: onlyNewPods,
  [`${name}.resources.requests.memory`]: onlyNewPods,
});

/** The mounts of libvirt and nova. Those of other daemons are all harmless. */
const mounts = (name: string): Record<string, Answer> => ({
  [`${mount(name)}.mountPath`]: stopped(disks.mountPath, "/disks", sharedDisks),
  [`${mount(name)}.hostPath`]: stopped(disks.hostPath, "/srv/other", sharedDisks),
  [`${mount(name)}.key`]: onlyNewPods,
  [`${mount(name)}.executable`]: onlyNewPods,
  [`${mount(name)}.readOnly`]: stopped(false, true, sharedDisks),
  [`${mount(name)}.containers`]: stopped(undefined, ["gate"], sharedDisks),
  [`${mount(name)}.configMap`]: stopped(
    undefined,
    { mountPath: "/var/lib/libvirt/qemu", configMap: "a" },
    { at: mount(name) },
  ),
  [`${mount(name)}.secret`]: stopped(undefined, { mountPath: disks.mountPath, secret: "a" }, { at: mount(name) }),
});

const otherMounts = (name: string) => Object.fromEntries(Object.keys(mounts(name)).map((key) => [key, onlyNewPods]));

const tolerations = (list: string): Record<string, Answer> => {
  const one = { beside: { [list]: [{ key: "a" }] } };
  return {
    [`${list}[].key`]: stopped("a", "b", one),
    [`${list}[].operator`]: stopped("Exists", "Equal", one),
    [`${list}[].value`]: stopped("a", "b", one),
    [`${list}[].effect`]: stopped(undefined, "NoSchedule", one),
  };
};

const issuer = (name: string, beside = {}): Record<string, Answer> => {
  const named = { beside: { ...beside, [`${name}.name`]: "a" } };
  return {
    [`${name}.name`]: stopped("a", "b", { beside }),
    [`${name}.kind`]: stopped("Issuer", "ClusterIssuer", named),
    [`${name}.group`]: stopped("cert-manager.io", "example.com", named),
  };
};

const rotation = (name: string): Record<string, Answer> => {
  const second = { [`${name}.generation`]: 2 };
  return {
    [`${name}.generation`]: stopped(1, 2),
    [`${name}.step`]: stopped("trust", "done", { beside: second }),
    ...issuer(`${name}.from`, { ...second, [`${name}.step`]: "trust" }),
  };
};

export const answers: Record<string, Answer> = {
  allowChangeFrom: harmless("it changes no object, and one that outlives its change is refused"),
  createNamespace: stopped(true, false),
  grants: harmless("it changes no object"),
  include: harmless("the settings in those files are each judged as the stack's own are"),
  namespace: stopped("a", "b"),
  release: stopped("2025.2", "2025.1"),

  "cluster.context": harmless("it is only the route; another cluster behind it is stopped by its UID"),
  "cluster.kubeconfig": harmless("it is only the route; another cluster behind it is stopped by its UID"),
  "cluster.renderTo": stopped({ context: "test" }, { renderTo: "out" }, { at: "cluster" }),

  "images.mirror": reported(undefined, "example.com"),
  "images.libvirt": reported(undefined, "example.com/libvirt:2"),
  "images.nova": onlyNewPods,
  "images.ssh": onlyNewPods,
  "images.exporter": onlyMetrics,
  "images.metrics": onlyMetrics,
  "images.keepalived": failoverTiming,
  "images.keepalivedGate": failoverTiming,
  "images.watch": onlyWatch,
  "images.pullPolicy": onlyNewPods,
  "images.pullSecrets": onlyNewPods,

  "nodes.selector": stopped({ a: "1" }, { a: "1", b: "2" }),
  "nodes.poolLabel": stopped("a", "b"),
  "nodes.zoneLabel": reported("a", "b", { beside: { "nodes.availabilityZones": true } }),
  "nodes.availabilityZones": reported(false, true, { beside: { "nodes.zoneLabel": "a" } }),
  "nodes.drainGuard": harmless("it only decides whether a drain waits, and whether a cordoned node takes servers"),
  ...tolerations("nodes.tolerations"),
  "nodes.hostName": stopped("fqdn", "short"),
  "nodes.virtType": stopped("kvm", "qemu"),
  "nodes.readOnlyEtc": stopped(false, true),
  "nodes.uid": stopped(1000, 1001),
  "nodes.gid": stopped(1000, 1001),

  "network.backend": stopped("ovn", "none"),
  "network.agent.wait": reported(true, false),
  "network.agent.selector": onlyNewPods,
  "network.agent.namespace": reported("a", "b"),
  "network.address.interface": stopped("eth0", "eth1"),
  "network.address.cidr": stopped("192.0.2.0/24", "198.51.100.0/24"),
  "network.consoleProxies": harmless("it decides only who may open a console, and an open one stays"),
  "network.migration.interface": harmless(
    "each node tells its own address for each migration, and is certified for it",
  ),
  "network.migration.cidr": harmless("each node tells its own address for each migration, and is certified for it"),

  "security.migrationTls": reported(false, true),
  "security.consoleTls": reported(false, true),
  "security.consoleClientChecks": reported(false, true),
  "security.qemuIsolation": reported(false, true),
  "security.sshHostKeyChecks": harmless("every pod of the stack serves the same host key, whatever this says"),

  "controlPlane.profile": stopped("atmosphere", "openstack-helm"),
  "controlPlane.transportUrl": stopped(url("cell1"), url("cell2")),
  "controlPlane.transportCertificate.secret": sameCloud,
  "controlPlane.consoleType": stopped("vnc", "spice", proxied),
  "controlPlane.consoleUrl": harmless("nova puts it into each new console link, and no guest holds it"),
  "controlPlane.serialConsoleUrl": stopped("wss://serial.example.com/", undefined, proxied),
  "controlPlane.services": reported(["nova-api"], []),
  "controlPlane.keystone.secret": stopped("a", "b"),
  "controlPlane.keystone.authUrl": stopped("https://a.example.com/", "https://b.example.com/", spelledOut),
  "controlPlane.keystone.username": sameCloud,
  "controlPlane.keystone.password": reported("value", ref("a"), spelledOut),
  "controlPlane.keystone.projectName": sameCloud,
  "controlPlane.keystone.userDomainName": sameCloud,
  "controlPlane.keystone.projectDomainName": sameCloud,
  "controlPlane.keystone.regionName": stopped("RegionOne", "RegionTwo", spelledOut),
  "controlPlane.ca.configMap": sameCloud,
  "controlPlane.ca.secret": sameCloud,
  "controlPlane.ca.key": sameCloud,

  ...issuer("issuers.api"),
  ...issuer("issuers.vnc"),
  "issuers.certificateDuration": stopped("720h", "168h"),
  ...rotation("issuers.rotation.api"),
  ...rotation("issuers.rotation.vnc"),
  "issuers.admissionPolicy": harmless("the same rules hold either way"),
  "issuers.ca.duration": harmless("the CA is renewed with the same key, so what it signed stays good"),
  "issuers.ca.renewBefore": harmless("the CA is renewed with the same key, so what it signed stays good"),

  "ceph.NAME.user": stopped("cinder", "other"),
  "ceph.NAME.key": stopped("bm90IGEga2V5", ref("a")),
  "ceph.NAME.uuid": stopped(undefined, "457eb676-33da-42ec-9a8c-9293d545c337"),
  "ceph.NAME.replacedBy": stopped(
    { one: volumes },
    { one: { ...volumes, replacedBy: "new" }, new: { ...volumes, user: "new" } },
    { at: "ceph" },
  ),
  "ceph.NAME.conf.configMap": stopped("a", "b"),
  "ceph.NAME.conf.key": stopped("a", "b"),
  "ceph.NAME.conf.monitors": stopped({ monitors: ["a"] }, { monitors: ["b"] }, { at: "ceph.NAME.conf" }),

  "ssh.port": reported(8022, 8023),
  "ssh.hostKey": reported(undefined, ref("a")),
  "ssh.clientKey": reported(ref("a"), ref("b")),

  ...daemon("libvirt"),
  ...mounts("libvirt"),
  "libvirt.waitSeconds": onlyNewPods,
  "libvirt.conf.libvirtd": onlyNewPods,
  "libvirt.uncheckedConf.libvirtd": onlyNewPods,
  "libvirt.conf.qemu": reported({}, { max_files: 4096 }),
  "libvirt.uncheckedConf.qemu": reported({}, { vendor: 1 }),
  "libvirt.hugepages": harmless("it only checks the node; guests get their pages from the node's own mounts"),
  "libvirt.hostDevices": stopped(true, false),
  "libvirt.shutdownSeconds": harmless("it counts only when the node shuts down"),

  ...daemon("nova"),
  ...mounts("nova"),
  "nova.waitSeconds": onlyNewPods,
  "nova.conf": reported({ DEFAULT: { initial_cpu_allocation_ratio: 8 } }, {}),
  "nova.uncheckedConf": reported({}, { libvirt: { vendor: 1 } }),
  "nova.secretConf": reported({ vendor: { token: "value" } }, {}),
  "nova.cpu.mode": reported("host-model", "host-passthrough"),
  "nova.cpu.models": reported(["EPYC"], ["EPYC-Rome"], { beside: { "nova.cpu.mode": "custom" } }),
  "nova.cpu.extraFlags": reported([], ["pcid"]),
  "nova.cpu.nested": reported(true, false),
  "nova.cpu.dedicatedSet": stopped("4-31", "8-31"),
  "nova.cpu.sharedSet": reported("0-7", "0-3"),
  "nova.reservedMemoryMiB": onlyNewGuests,
  "nova.traits": onlyNewGuests,
  "nova.aggregates": reported(["fast"], undefined),
  "nova.allocationRatios.cpu": onlyNewGuests,
  "nova.allocationRatios.ram": onlyNewGuests,
  "nova.allocationRatios.disk": onlyNewGuests,
  "nova.pci.devices.NAME.vendorId": stopped("10de", "8086"),
  "nova.pci.devices.NAME.productId": stopped(undefined, "20b5", gpu),
  "nova.pci.devices.NAME.address": stopped("0000:84:*.*", "0000:85:*.*"),
  "nova.pci.devices.NAME.interface": stopped("eth2", "eth3"),
  "nova.pci.devices.NAME.physicalNetwork": stopped("physnet1", "physnet2", gpu),
  "nova.pci.devices.NAME.trusted": onlyNewGuests,
  "nova.pci.devices.NAME.resourceClass": stopped("CUSTOM_A", "CUSTOM_B", inPlacement),
  "nova.pci.devices.NAME.traits": onlyNewGuests,
  "nova.pci.devices.NAME.managed": stopped(false, true, gpu),
  "nova.pci.devices.NAME.liveMigratable": onlyNewGuests,
  "nova.pci.devices.NAME.remoteManaged": stopped(true, false, gpu),
  "nova.pci.devices.NAME.oneTimeUse": onlyNewGuests,
  "nova.pci.aliases.NAME.resourceClass": onlyNewGuests,
  "nova.pci.aliases.NAME.traits": onlyNewGuests,
  "nova.pci.aliases.NAME.liveMigratable": onlyNewGuests,
  "nova.pci.aliases.NAME.vendorId": onlyNewGuests,
  "nova.pci.aliases.NAME.productId": onlyNewGuests,
  "nova.pci.aliases.NAME.deviceType": onlyNewGuests,
  "nova.pci.aliases.NAME.numaPolicy": onlyNewGuests,
  "nova.mediatedDevices.NAME.addresses": stopped(["0000:84:00.0"], ["0000:85:00.0"]),
  "nova.mediatedDevices.NAME.maxInstances": onlyNewGuests,
  "nova.mediatedDevices.NAME.resourceClass": stopped(undefined, "CUSTOM_A", {
    beside: { "nova.mediatedDevices.NAME.addresses": ["0000:84:00.0"] },
  }),
  "nova.postCopy": reported(false, true),
  "nova.vtpm": stopped(true, false),
  "nova.disks.type": stopped("ceph", "local", onCeph),
  "nova.disks.volumeGroup": stopped("a", "b", { beside: { "nova.disks.type": "lvm" } }),
  "nova.disks.ceph": stopped("one", "other", onCeph),
  "nova.disks.pool": stopped("vms", "other", onCeph),
  "nova.volumes.iscsi": stopped(true, false),
  "nova.volumes.multipath": stopped(true, false),
  "nova.volumes.fibreChannel": stopped(true, false),
  "nova.volumes.nvme": stopped(true, false),
  "nova.volumes.nfs": stopped(true, false),

  "rollout.manual": onlyTheRollout,
  "rollout.nodesAtOnce": onlyTheRollout,
  "rollout.settleSeconds": onlyTheRollout,
  "rollout.timeoutSeconds": onlyTheRollout,

  "bmc.protocol": checkedBmc,
  "bmc.host": checkedBmc,
  "bmc.port": checkedBmc,
  "bmc.secret": checkedBmc,
  "bmc.insecure": checkedBmc,

  "watch.enabled": harmless(
    "it moves guests only off hosts that are cordoned or dead, and a drain that it began can be resumed",
  ),
  "watch.credentials.secret": onlyWatch,
  "watch.dryRun": onlyWatch,
  "watch.hostsPerHour": onlyWatch,
  "watch.nodeSelector": onlyWatch,
  "watch.tolerations[].key": onlyWatch,
  "watch.tolerations[].operator": onlyWatch,
  "watch.tolerations[].value": onlyWatch,
  "watch.tolerations[].effect": onlyWatch,
  "watch.priorityClassName": onlyWatch,

  "pools.NAME.abstract": stopped(false, true),
  "pools.NAME.extends": stopped(["tpm"], [], { beside: { "pools.tpm": { abstract: true, nova: { vtpm: true } } } }),
  ...tolerations("pools.NAME.tolerations"),

  ...daemon("monitoring.exporter"),
  ...otherMounts("monitoring.exporter"),
  "monitoring.exporter.enabled": onlyMetrics,
  "monitoring.exporter.port": onlyMetrics,
  "monitoring.exporter.allowFrom[].namespace": onlyMetrics,
  "monitoring.exporter.allowFrom[].podLabels": onlyMetrics,
  "monitoring.exporter.allowFrom[].cidr": onlyMetrics,
  "monitoring.prometheus.enabled": onlyMetrics,
  "monitoring.prometheus.labels": onlyMetrics,
  "monitoring.prometheus.vipPort": onlyMetrics,

  ...daemon("keepalived"),
  ...otherMounts("keepalived"),
  ...tolerations("keepalived.tolerations"),
  "keepalived.nodeSelector": stopped({ a: "1" }, { a: "1", b: "2" }),
  "keepalived.waitSeconds": failoverTiming,
  "keepalived.waitForNetworkAgent": reported(true, false),
  "keepalived.instances.NAME.interface": stopped("eth0", "eth1"),
  "keepalived.instances.NAME.routerId": stopped(1, 2),
  "keepalived.instances.NAME.addresses": reported(["192.0.2.10/24"], ["192.0.2.11/24"]),
  "keepalived.instances.NAME.peers": stopped([], ["192.0.2.1", "192.0.2.2"]),
  "keepalived.instances.NAME.version": stopped(3, 2),
  "keepalived.instances.NAME.advertSeconds": stopped(1, 2, vrrp2),
  "keepalived.instances.NAME.password": stopped(ref("a"), ref("b"), vrrp2),
  "keepalived.instances.NAME.priority": failoverTiming,
  "keepalived.instances.NAME.healthCheck.command": failoverTiming,
  "keepalived.instances.NAME.healthCheck.intervalSeconds": failoverTiming,
  "keepalived.instances.NAME.healthCheck.fall": failoverTiming,
  "keepalived.instances.NAME.healthCheck.rise": failoverTiming,
};
