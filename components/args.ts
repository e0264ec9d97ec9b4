// The components' arguments. `npm run reference` writes this file from their schemas.
import type { Input, OutputInstance } from "@pulumi/pulumi";

/** In a pool, any key may be left to the fleet, or be null to take the fleet's value away. */
export type InPool<T> = T extends string | number | boolean | unknown[] | Promise<unknown> | OutputInstance<unknown>
  ? T
  : { [Key in keyof T]?: InPool<T[Key]> | null };

export interface ClusterSettings {
  /** The kubeconfig context to deploy to. There is no default: kubectl's current context is never used. */
  context: Input<string>;
  /** The kubeconfig's path, or its text as an Output. By default, `$KUBECONFIG` or ~/.kube/config. */
  kubeconfig?: Input<string>;
}

export interface ClusterRenderToSettings {
  /** Writes the manifests to this directory instead of deploying them. They include Secrets, unencrypted. */
  renderTo: string;
}

export interface ImagesSettings {
  /** A registry prefix for every default image: ghcr.io/x becomes MIRROR/ghcr.io/x. Images that you set yourself get no prefix. */
  mirror?: string;
  /** The image for libvirtd, its init container and the certificate agent. */
  libvirt?: string;
  /** The image for nova-compute and its init container. */
  nova?: string;
  /** The image for the SSH server that receives resized and cold-migrated guests. */
  ssh?: string;
  /** The image for the Prometheus exporter of libvirt's metrics. */
  exporter?: string;
  /** The image for the metrics containers that `monitoring.prometheus` adds. It needs bash, Perl and `ip`. */
  metrics?: string;
  /** The image pull policy of every container. Default: `"IfNotPresent"`. */
  pullPolicy?: "IfNotPresent" | "Always" | "Never";
  /** Secrets with registry credentials, for every pod. */
  pullSecrets?: string[];
  /** The image for keepalived. */
  keepalived?: string;
  /** The image for the init container that `keepalived.waitForNetworkAgent` adds. It needs bash and Python. */
  keepalivedGate?: string;
  /** The image for `computectl watch`: the Containerfile's target `watch`, of this version. It has no default. */
  watch?: string;
}

export interface Toleration {
  /** The taint's key. Without it, `operator: Exists` tolerates every taint. */
  key?: string;
  /** `Equal` tolerates only a taint with this `value`. `Exists` tolerates any value. Default: `"Equal"`. */
  operator?: "Equal" | "Exists";
  /** The taint's value. */
  value?: string;
  /** The taint effect to tolerate. By default, every effect. */
  effect?: "NoSchedule" | "PreferNoSchedule" | "NoExecute";
}

export interface NodesSettings {
  /** The labels that make a node a hypervisor. Default: `{"openstack-compute-node":"enabled"}`. */
  selector?: Record<string, string>;
  /** The node label whose value names the node's pool. A node without the label is in the pool `default`. Default: `"openstack-compute/pool"`. */
  poolLabel?: string;
  /** The label whose value is a node's zone. A rollout takes one zone at a time. */
  zoneLabel?: string;
  /** Makes each host join the nova availability zone that its label `nodes.zoneLabel` names. Default: `false`. */
  availabilityZones?: boolean;
  /** Makes `kubectl drain` wait until a hypervisor has no guests, and a cordon keep new servers off it. Default: `true`. */
  drainGuard?: boolean;
  /** Tolerations for all of the stack's pods on hypervisors. */
  tolerations?: Toleration[];
  /** Whether nova knows a node by its full or its short host name. It must match Neutron's name for the node, and cannot change while the node has guests. Default: `"fqdn"`. */
  hostName?: "fqdn" | "short";
  /** How guests are virtualized. `qemu` emulates the CPU in software, for test clouds. Default: `"kvm"`. */
  virtType?: "kvm" | "qemu";
  /** For nodes whose /etc is read-only, as on Talos. What libvirt keeps there goes to the node's /var/etc. Default: `false`. */
  readOnlyEtc?: boolean;
  /** The user ID of `nova` in the images. Default: `42424`. */
  uid?: number;
  /** The group ID of the user `nova` in the images. Default: `42424`. */
  gid?: number;
}

export interface NetworkAgentSettings {
  /** Whether the daemons wait for the network agent's pod. Turn it off where the node itself runs Open vSwitch. Default: `true`. */
  wait?: boolean;
  /** The labels of the network agent's pods. By default, those that OpenStack-Helm uses for `network.backend`. */
  selector?: Record<string, string>;
  /** The namespace of the network agent's pods. By default, the stack's namespace. */
  namespace?: string;
}

export interface NetworkAddressSettings {
  /** Chooses only among the addresses of this network interface. */
  interface?: string;
  /** Chooses only among the node's addresses in this IPv4 or IPv6 network. */
  cidr?: string;
}

export interface NetworkSettings {
  /** Neutron's backend. `ovs` and `ovn` mount the node's /run/openvswitch into the pods, and set the default for `network.agent`. Default: `"ovs"`. */
  backend?: "ovs" | "ovn" | "none";
  /** The network agent: a pod that must be ready on a node before the daemons start there. */
  agent?: NetworkAgentSettings;
  /** Chooses the node's address for nova and consoles. By default, the address that the kubelet reports. */
  address?: NetworkAddressSettings;
  /** Chooses the node's address for migrations. By default, the same as `network.address`. */
  migration?: NetworkAddressSettings;
  /** The networks from which nova's console proxies reach the hypervisors. If set, no other address can open a guest's console. SPICE and serial consoles need it. */
  consoleProxies?: string[];
}

export interface SecuritySettings {
  /** Encrypts live migrations with TLS, and refuses unencrypted ones. Default: `true`. */
  migrationTls?: boolean;
  /** Encrypts VNC between QEMU and the console proxy, which must support VeNCrypt. Default: `true`. */
  consoleTls?: boolean;
  /** Makes QEMU require the console proxy's client certificate, when VNC is encrypted. Default: `true`. */
  consoleClientChecks?: boolean;
  /** Makes nova check the destination's SSH host key (`ssh.hostKey`) before it copies a guest's disks there. Default: `true`. */
  sshHostKeyChecks?: boolean;
  /** Runs QEMU as a user of its own, and opens libvirt's API only to other libvirtds. Without it, a guest that escapes into QEMU is root on every hypervisor. Default: `true`. */
  qemuIsolation?: boolean;
}

export interface SecretReference {
  /** The name of a Secret in the stack's namespace. The Pulumi program never reads its values. */
  secret: string;
  /** The key that holds the value, in the named Secret or ConfigMap. */
  key: string;
}

export interface ControlPlaneTransportCertificateSettings {
  /** A Secret with the client certificate as `tls.crt` and `tls.key`. A renewal needs no restart. */
  secret: string;
}

export interface ControlPlaneKeystoneSettings {
  /** A Secret with the `OS_*` variables of an openrc file as its keys. */
  secret: string;
}

export interface ControlPlaneKeystoneAuthUrlSettings {
  /** Keystone's URL. Set it with `password`, instead of `secret`. */
  authUrl: string;
  /** The name of a Keystone user with the roles admin and service. Default: `"nova"`. */
  username?: string;
  /** The Keystone user's password. */
  password: Input<string> | SecretReference;
  /** The Keystone user's project. Default: `"service"`. */
  projectName?: string;
  /** The Keystone user's domain. Default: `"Default"`. */
  userDomainName?: string;
  /** The domain of the Keystone user's project. Default: `"Default"`. */
  projectDomainName?: string;
  /** The region whose endpoints nova uses. Default: `"RegionOne"`. */
  regionName?: string;
}

export interface ConfigMapReference {
  /** The name of a ConfigMap in the stack's namespace. */
  configMap: string;
  /** The key that holds the value, in the named Secret or ConfigMap. */
  key: string;
}

export interface ControlPlaneSettings {
  /** How the control plane was deployed. It sets the defaults for credentials, Services, queues and notifications; `custom` sets none. Default: `"atmosphere"`. */
  profile?: "atmosphere" | "openstack-helm" | "custom";
  /** The protocol of guests' graphical consoles. Only VNC is encrypted between QEMU and the console proxy. Default: `"vnc"`. */
  consoleType?: "vnc" | "spice" | "none";
  /** The URL of the console proxy's page, as browsers reach it. */
  consoleUrl?: string;
  /** The URL of nova's serial proxy. Setting it turns serial consoles on, and console logs off. */
  serialConsoleUrl?: string;
  /** The RabbitMQ URL of the nova cell. A referenced Secret key may instead hold a whole nova.conf, which then supplies the queue settings too. */
  transportUrl?: Input<string> | SecretReference;
  /** A client certificate for RabbitMQ. It turns TLS on. */
  transportCertificate?: ControlPlaneTransportCertificateSettings;
  /** The Keystone user with which nova calls Placement, Neutron and Cinder, and gets service tokens. */
  keystone?: ControlPlaneKeystoneSettings | ControlPlaneKeystoneAuthUrlSettings;
  /** The Kubernetes Services that must have a ready endpoint before nova-compute starts. */
  services?: string[];
  /** The certificate of a private CA that signs the control plane's TLS endpoints, from a ConfigMap or a Secret. */
  ca?: ConfigMapReference | SecretReference;
}

export interface IssuerReference {
  /** The name of the cert-manager issuer. */
  name: string;
  /** The issuer's kind: `Issuer`, `ClusterIssuer`, or the kind of an external issuer. Default: `"Issuer"`. */
  kind?: string;
  /** The API group of an external issuer. Default: `"cert-manager.io"`. */
  group?: string;
}

export interface IssuersRotationApiSettings {
  /** Counts the CAs that the stack has had for this purpose. To replace the CA, add one. Default: `1`. */
  generation?: number;
  /** How far this generation has replaced the one before. At `trust` nodes trust both CAs, at `sign` they also use the new one, and at `done` they refuse the old one. Default: `"done"`. */
  step?: "trust" | "sign" | "done";
  /** The issuer of the generation before, if it is another: `own` for the stack's, or an existing issuer. */
  from?: "own" | IssuerReference;
}

export interface IssuersRotationSettings {
  /** Replaces the CA of libvirt's API and of migrations. */
  api?: IssuersRotationApiSettings;
  /** Replaces the CA of consoles. */
  vnc?: IssuersRotationApiSettings;
}

export interface IssuersCaSettings {
  /** The lifetime of a CA's certificate. A renewal keeps the CA's key. Default: `"87600h"`. */
  duration?: string;
  /** How long before it expires a CA's certificate is renewed. Default: `"8760h"`. */
  renewBefore?: string;
}

export interface IssuersSettings {
  /** An existing issuer for libvirt's API and migrations, instead of `libvirt-api`. */
  api?: IssuerReference;
  /** An existing issuer for consoles, instead of `libvirt-vnc`. */
  vnc?: IssuerReference;
  /** The lifetime of a node's certificates. They are renewed when a third of it is left. Default: `"720h"`. */
  certificateDuration?: string;
  /** Replaces a CA in three updates, with no restart, while nodes trust both the old and the new one. */
  rotation?: IssuersRotationSettings;
  /** The lifetimes of the certificate authorities (CAs) that the stack creates. */
  ca?: IssuersCaSettings;
  /** Limits what nodes may request with an admission policy, which needs Kubernetes 1.30. If false, a webhook configuration sets the same limits. Default: `true`. */
  admissionPolicy?: boolean;
}

export interface CephConfSettings {
  /** The addresses of the Ceph monitors, instead of a ConfigMap with ceph.conf. */
  monitors: string[];
}

export interface CephSettings {
  /** The Ceph user, without "client.". */
  user: string;
  /** The Ceph user's key. Pods follow a change, but running guests cannot: move them to a second user first, with `replacedBy`. */
  key: Input<string> | SecretReference;
  /** The Ceph cluster: a ConfigMap key that holds its ceph.conf, or a list of its monitors. */
  conf: ConfigMapReference | CephConfSettings;
  /** The libvirt secret's UUID, which Cinder has as `rbd_secret_uuid`. Set it to keep an existing UUID. By default, one is generated. */
  uuid?: Input<string>;
  /** To replace the key: another entry, for a second user of the same cluster. Guests that start or migrate get that one, and the doctor lists the rest. */
  replacedBy?: string;
}

export interface SshSettings {
  /** The port of nova's SSH server on each hypervisor. Default: `8022`. */
  port?: number;
  /** The private host key of nova's SSH servers. By default, cert-manager generates one. */
  hostKey?: Input<string> | SecretReference;
  /** The private key with which nova logs in to other hypervisors. By default, cert-manager generates one. */
  clientKey?: Input<string> | SecretReference;
}

export interface LibvirtConfSettings {
  /** Options of libvirtd.conf. */
  libvirtd?: Record<string, string | number | boolean | (string | number | boolean)[] | undefined>;
  /** Options of qemu.conf. */
  qemu?: Record<string, string | number | boolean | (string | number | boolean)[] | undefined>;
}

export interface Amounts {
  /** An amount of CPU, such as `500m`. */
  cpu?: string | number;
  /** An amount of memory, such as `512Mi`. */
  memory?: string | number;
}

export interface Resources {
  /** The CPU and memory that Kubernetes reserves for the container. */
  requests?: Amounts;
  /** The most CPU and memory that the container may use. */
  limits?: Amounts;
}

export interface LibvirtExtraMountsSettings {
  /** The path at which the volume is mounted in the containers. */
  mountPath: string;
  /** A directory or file on the node to mount. The policies refuse it unless your grants file allows it. */
  hostPath?: string;
  /** A ConfigMap to mount, instead of `hostPath` or `secret`. */
  configMap?: string;
  /** A Secret to mount, instead of `hostPath` or `configMap`. */
  secret?: string;
  /** Mounts only this key of the ConfigMap or Secret, as a file instead of a directory. */
  key?: string;
  /** Makes the files of the ConfigMap or Secret executable. Default: `false`. */
  executable?: boolean;
  /** Mounts the volume read-only. Only a `hostPath` can be writable. Default: `true`. */
  readOnly?: boolean;
  /** The containers that mount the volume. Init containers may be named too. Default: `["libvirt"]`. */
  containers?: ("libvirt" | "certificates" | "gate")[];
}

export interface LibvirtSettings {
  /** Options for libvirtd.conf and qemu.conf, which override the stack's defaults. Names and values are checked. */
  conf?: LibvirtConfSettings;
  /** Options for libvirtd.conf and qemu.conf that are not checked: for a newer libvirt, for example. */
  uncheckedConf?: LibvirtConfSettings;
  /** Hugepage sizes, such as `1Gi`, that the node must have reserved and mounted for guests. */
  hugepages?: string[];
  /** Lets libvirt hand the node's devices to guests. `nova.pci` and `nova.mediatedDevices` turn it on. Default: `false`. */
  hostDevices?: boolean;
  /** How long guests get to shut down when their node shuts down. Any that still run are then powered off. Default: `120`. */
  shutdownSeconds?: number;
  /** How long a starting pod waits for each dependency. After that the container fails with the reason, and Kubernetes starts it again. Default: `120`. */
  waitSeconds?: number;
  /** CPU and memory requests and limits for the pod's main container. Default: `{"requests":{"cpu":"100m","memory":"128Mi"}}`. */
  resources?: Resources;
  /** The name of the pods' PriorityClass. Default: `"system-node-critical"`. */
  priorityClassName?: string;
  /** Extra volumes for the pods, each under a name of your choice. */
  extraMounts?: Record<string, LibvirtExtraMountsSettings>;
  /** Extra environment variables for the pod's main container: text, or a key of a Secret or ConfigMap. */
  env?: Record<string, string | SecretReference | ConfigMapReference>;
  /** Extra labels for the pods. */
  podLabels?: Record<string, string>;
  /** Extra annotations for the pods. */
  podAnnotations?: Record<string, string>;
}

export interface NovaCpuSettings {
  /** How guests' CPU model is chosen. By default, `host-model` on KVM. */
  mode?: "host-model" | "host-passthrough" | "custom" | "none";
  /** The CPU models for the mode `custom`, the oldest first. */
  models?: string[];
  /** CPU flags to add to guests' CPU model. A flag that starts with `-` is removed instead. */
  extraFlags?: string[];
  /** The node's CPUs for pinned guests, such as `4-15`. */
  dedicatedSet?: string;
  /** The node's CPUs for guests that are not pinned, such as `16-63`. */
  sharedSet?: string;
  /** Turns on nested virtualization. The node's KVM module must be loaded with `nested=1`. Default: `false`. */
  nested?: boolean;
}

export interface NovaAllocationRatiosSettings {
  /** CPU overcommit: the virtual CPUs that guests may have for each shared CPU of the node. */
  cpu?: number;
  /** Memory overcommit: the memory that guests may have, as a multiple of the node's. */
  ram?: number;
  /** Disk overcommit: the disk space that guests may have, as a multiple of the node's. */
  disk?: number;
}

export interface NovaPciDevicesSettings {
  /** Matches devices with this PCI vendor ID. */
  vendorId?: string;
  /** Matches devices with this PCI product ID. */
  productId?: string;
  /** Matches devices at these PCI addresses. */
  address?: string;
  /** Matches the virtual functions of this network interface, instead of `address`. */
  interface?: string;
  /** Offers the devices as SR-IOV ports on this Neutron physical network. */
  physicalNetwork?: string;
  /** Makes the virtual functions trusted, so that a guest can change its port's MAC address and promiscuous mode. */
  trusted?: boolean;
  /** The devices' resource class in Placement. */
  resourceClass?: string;
  /** The devices' traits in Placement. */
  traits?: string[];
  /** Whether libvirt binds a device to the VFIO driver for its guest. Turn it off where the node binds the device itself. */
  managed?: boolean;
  /** Lets guests with such a device live-migrate. The device's driver must support that. */
  liveMigratable?: boolean;
  /** Marks the devices as virtual functions whose ports a DPU manages. */
  remoteManaged?: boolean;
  /** Keeps a device reserved in Placement after a guest has used it, until you have cleaned and released it. Default: `false`. */
  oneTimeUse?: boolean;
}

export interface NovaPciAliasesSettings {
  /** The PCI vendor ID of the devices that the alias asks for. */
  vendorId?: string;
  /** The PCI product ID of the devices that the alias asks for. */
  productId?: string;
  /** The devices' resource class in Placement, with or instead of `vendorId` and `productId`. */
  resourceClass?: string;
  /** The traits that the devices must have in Placement. */
  traits?: string[];
  /** `true` asks for live-migratable devices, and `false` for devices that are not. */
  liveMigratable?: boolean;
  /** The kind of PCI function that the alias asks for. A device that supports SR-IOV needs it. */
  deviceType?: "type-PCI" | "type-PF" | "type-VF";
  /** The NUMA affinity policy: how close a device must be to the guest's CPUs. */
  numaPolicy?: "required" | "preferred" | "legacy" | "socket";
}

export interface NovaPciSettings {
  /** The PCI devices that guests may get. Each entry has a name of your choice. */
  devices?: Record<string, NovaPciDevicesSettings>;
  /** The aliases by which flavors ask for PCI devices. nova's API must be configured with the same aliases. */
  aliases?: Record<string, NovaPciAliasesSettings>;
}

export interface NovaMediatedDevicesSettings {
  /** The PCI addresses of the devices that offer this type of mediated device. */
  addresses: string[];
  /** The most mediated devices of this type that the node may create. */
  maxInstances?: number;
  /** The mediated devices' resource class in Placement. By default, `VGPU`. */
  resourceClass?: string;
}

export interface NovaDisksSettings {
  /** The storage for guests' disks: qcow2 files in /var/lib/nova (`local`), raw files there, LVM volumes or Ceph RBD images. Default: `"local"`. */
  type?: "local" | "raw" | "lvm" | "ceph";
  /** The node's LVM volume group for guests' disks, with `type: lvm`. */
  volumeGroup?: string;
  /** The name of the entry under the top-level `ceph` to use for guests' disks, with `type: ceph`. */
  ceph?: string;
  /** The RBD pool for guests' disks, with `type: ceph`. Default: `"vms"`. */
  pool?: string;
}

export interface NovaVolumesSettings {
  /** Lets guests attach iSCSI volumes, through the node's own iscsid and initiator name. Default: `false`. */
  iscsi?: boolean;
  /** Attaches volumes over several paths, through the node's own multipathd. Default: `false`. */
  multipath?: boolean;
  /** Lets guests attach Fibre Channel volumes, through the node's HBAs. Default: `false`. */
  fibreChannel?: boolean;
  /** Lets guests attach NVMe over Fabrics volumes, through the node's own `nvme` command and host NQN. Default: `false`. */
  nvme?: boolean;
  /** Lets guests attach NFS volumes. nova mounts each share where libvirt can see it. Default: `false`. */
  nfs?: boolean;
}

export interface NovaExtraMountsSettings {
  /** The path at which the volume is mounted in the containers. */
  mountPath: string;
  /** A directory or file on the node to mount. The policies refuse it unless your grants file allows it. */
  hostPath?: string;
  /** A ConfigMap to mount, instead of `hostPath` or `secret`. */
  configMap?: string;
  /** A Secret to mount, instead of `hostPath` or `configMap`. */
  secret?: string;
  /** Mounts only this key of the ConfigMap or Secret, as a file instead of a directory. */
  key?: string;
  /** Makes the files of the ConfigMap or Secret executable. Default: `false`. */
  executable?: boolean;
  /** Mounts the volume read-only. Only a `hostPath` can be writable. Default: `true`. */
  readOnly?: boolean;
  /** The containers that mount the volume. Init containers may be named too. Default: `["nova-compute"]`. */
  containers?: ("nova-compute" | "sshd" | "gate")[];
}

export interface NovaSettings {
  /** The CPU that guests see, and the node's CPUs that they run on. */
  cpu?: NovaCpuSettings;
  /** Memory that nova keeps back from guests, for the node itself. By default a tenth of the node's, from 2 to 32 GiB, and no more than lies outside hugepages. */
  reservedMemoryMiB?: number;
  /** Overcommit ratios for CPU, memory and disk. If you remove a ratio, each node goes back to nova's default, unless an operator has set another in Placement. */
  allocationRatios?: NovaAllocationRatiosSettings;
  /** PCI passthrough and SR-IOV. */
  pci?: NovaPciSettings;
  /** Mediated devices such as virtual GPUs, by their type, such as `nvidia-35`. */
  mediatedDevices?: Record<string, NovaMediatedDevicesSettings>;
  /** Lets guests have an emulated TPM. The cloud needs Barbican. Default: `false`. */
  vtpm?: boolean;
  /** Where guests' root and ephemeral disks are stored, as opposed to Cinder volumes. */
  disks?: NovaDisksSettings;
  /** The kinds of Cinder volume, other than Ceph's, that guests may attach. */
  volumes?: NovaVolumesSettings;
  /** Ends a long live migration by running the guest at its destination while its memory follows, instead of slowing it. A network fault during that loses the guest's memory. Default: `false`. */
  postCopy?: boolean;
  /** Traits of the hosts in Placement, which a flavor or an image can ask for. Hosts lose those that the stack added and no longer lists. */
  traits?: string[];
  /** Host aggregates that the hosts join. Hosts leave those that the stack added and no longer lists. */
  aggregates?: string[];
  /** Options for nova.conf, by section. Names and values are checked against the OpenStack release. */
  conf?: Record<string, Record<string, string | number | boolean | (string | number | boolean)[] | undefined>>;
  /** Options for nova.conf, by section, that are not checked: for a patched nova or an out-of-tree driver. */
  uncheckedConf?: Record<string, Record<string, string | number | boolean | (string | number | boolean)[] | undefined>>;
  /** Options for nova.conf that hold credentials, by section. Each is a Secret reference or a Pulumi secret. Names are not checked. */
  secretConf?: Record<string, Record<string, Input<string> | SecretReference>>;
  /** How long a starting pod waits for each dependency. After that the container fails with the reason, and Kubernetes starts it again. Default: `120`. */
  waitSeconds?: number;
  /** CPU and memory requests and limits for the pod's main container. Default: `{"requests":{"cpu":"200m","memory":"256Mi"}}`. */
  resources?: Resources;
  /** The name of the pods' PriorityClass. Default: `"system-node-critical"`. */
  priorityClassName?: string;
  /** Extra volumes for the pods, each under a name of your choice. */
  extraMounts?: Record<string, NovaExtraMountsSettings>;
  /** Extra environment variables for the pod's main container: text, or a key of a Secret or ConfigMap. */
  env?: Record<string, string | SecretReference | ConfigMapReference>;
  /** Extra labels for the pods. */
  podLabels?: Record<string, string>;
  /** Extra annotations for the pods. */
  podAnnotations?: Record<string, string>;
}

export interface RolloutSettings {
  /** Leaves outdated pods running at `pulumi up`, until you restart them with `computectl roll`. Default: `false`. */
  manual?: boolean;
  /** The rollout limit: the most hypervisors that restart together, over all pools. In a pool, it can only lower the limit for that pool. Default: `1`. */
  nodesAtOnce?: number | `${number}%`;
  /** How long a restarted node must stay healthy before it stops counting against `nodesAtOnce`. Default: `60`. */
  settleSeconds?: number;
  /** The time limit for each wait on a node: for an image pull, for a migration to end, and for a new pod to become ready. Default: `900`. */
  timeoutSeconds?: number;
}

export interface BmcSettings {
  /** How the BMCs are reached: Redfish over HTTPS, or IPMI 2.0. */
  protocol: "redfish" | "ipmi";
  /** Each BMC's host name, with `{node}` for its Node's name up to the first dot. The Node's label `node-restriction.kubernetes.io/bmc` comes first. */
  host?: string;
  /** The BMCs' port. By default 443 for Redfish, and 623 for IPMI. */
  port?: number;
  /** The Secret with the BMCs' `username` and `password`, and for Redfish their `ca.crt`. `NODE.username` and `NODE.password` come first. */
  secret: string;
  /** Accepts any certificate of a Redfish BMC. Default: `false`. */
  insecure?: boolean;
}

export interface WatchCredentialsSettings {
  /** A Secret with an administrator's `OS_*` variables as its keys, such as the charts' `keystone-keystone-admin`. No hypervisor's pod may use it. */
  secret: string;
}

export interface WatchSettings {
  /** Deploys `computectl watch`, which drains cordoned hypervisors and evacuates dead ones. It needs `watch.credentials` and `images.watch`. Default: `false`. */
  enabled?: boolean;
  /** The OpenStack administrator as whom `computectl watch` moves guests. */
  credentials?: WatchCredentialsSettings;
  /** Makes `computectl watch` only report what it would do. Default: `false`. */
  dryRun?: boolean;
  /** How many dead hosts may be evacuated within an hour before `computectl watch` stands still. Default: `3`. */
  hostsPerHour?: number;
  /** The labels of the nodes that may run `computectl watch`. Among them, it avoids hypervisors. Default: `{"openstack-control-plane":"enabled"}`. */
  nodeSelector?: Record<string, string>;
  /** Tolerations for the pods of `computectl watch`. Default: `[{"key":"node-role.kubernetes.io/control-plane","operator":"Exists","effect":"NoSchedule"}]`. */
  tolerations?: Toleration[];
  /** The name of the pods' PriorityClass. Default: `"system-cluster-critical"`. */
  priorityClassName?: string;
}

export interface MonitoringExporterAllowFromSettings {
  /** A namespace whose pods may scrape the exporter. */
  namespace?: string;
  /** Admits only the pods of `namespace` with these labels. */
  podLabels?: Record<string, string>;
  /** A network that may scrape the exporter, for a Prometheus on a node's network or outside the cluster. */
  cidr?: string;
}

export interface MonitoringExporterExtraMountsSettings {
  /** The path at which the volume is mounted in the containers. */
  mountPath: string;
  /** A directory or file on the node to mount. The policies refuse it unless your grants file allows it. */
  hostPath?: string;
  /** A ConfigMap to mount, instead of `hostPath` or `secret`. */
  configMap?: string;
  /** A Secret to mount, instead of `hostPath` or `configMap`. */
  secret?: string;
  /** Mounts only this key of the ConfigMap or Secret, as a file instead of a directory. */
  key?: string;
  /** Makes the files of the ConfigMap or Secret executable. Default: `false`. */
  executable?: boolean;
  /** Mounts the volume read-only. Only a `hostPath` can be writable. Default: `true`. */
  readOnly?: boolean;
  /** The containers that mount the volume. Init containers may be named too. Default: `["exporter"]`. */
  containers?: "exporter"[];
}

export interface MonitoringExporterSettings {
  /** Serves libvirt's metrics from a pod on each hypervisor. Default: `true`. */
  enabled?: boolean;
  /** The port on which the exporter serves metrics, at the pod's IP address. Default: `9177`. */
  port?: number;
  /** Who may reach the exporter, which names every guest and its owner. The default is the Prometheus of kube-prometheus and of Atmosphere. Default: `[{"namespace":"monitoring","podLabels":{"app.kubernetes.io/name":"prometheus"}}]`. */
  allowFrom?: MonitoringExporterAllowFromSettings[];
  /** CPU and memory requests and limits for the pod's main container. Default: `{"requests":{"cpu":"10m","memory":"32Mi"}}`. */
  resources?: Resources;
  /** The name of the pods' PriorityClass. Default: `"system-node-critical"`. */
  priorityClassName?: string;
  /** Extra volumes for the pods, each under a name of your choice. */
  extraMounts?: Record<string, MonitoringExporterExtraMountsSettings>;
  /** Extra environment variables for the pod's main container: text, or a key of a Secret or ConfigMap. */
  env?: Record<string, string | SecretReference | ConfigMapReference>;
  /** Extra labels for the pods. */
  podLabels?: Record<string, string>;
  /** Extra annotations for the pods. */
  podAnnotations?: Record<string, string>;
}

export interface MonitoringPrometheusSettings {
  /** Adds a PodMonitor, alerts, a dashboard, and metrics of certificates and virtual addresses. Default: `false`. */
  enabled?: boolean;
  /** Labels for the PodMonitor and the PrometheusRule, if your Prometheus selects them by label. */
  labels?: Record<string, string>;
  /** The port on each keepalived node that serves metrics of the virtual addresses that the node holds. Default: `9178`. */
  vipPort?: number;
}

export interface MonitoringSettings {
  /** The Prometheus exporter of libvirt's metrics. */
  exporter?: MonitoringExporterSettings;
  /** Scraping, alerts and a dashboard, for a cluster with the Prometheus operator and kube-state-metrics. */
  prometheus?: MonitoringPrometheusSettings;
}

export interface KeepalivedInstancesHealthCheckSettings {
  /** The health check's command and arguments. It runs in keepalived's container, with no shell. */
  command: string[];
  /** The time between health checks, which is also the time limit for each. Default: `2`. */
  intervalSeconds?: number;
  /** The number of failed health checks in a row after which the node gives up the addresses. Default: `2`. */
  fall?: number;
  /** The number of passed health checks in a row after which the node may hold the addresses again. Default: `2`. */
  rise?: number;
}

export interface KeepalivedInstancesSettings {
  /** The network interface for the virtual addresses. It needs an address of its own, of the same IP family. */
  interface: string;
  /** The VRRP router ID. It must be unique on the network segment, which only you can check, so it has no default. */
  routerId: number;
  /** The virtual addresses with their prefix lengths, either all IPv4 or all IPv6. */
  addresses: string[];
  /** For unicast VRRP: the address that each keepalived node has on the interface. Without it, VRRP uses multicast. */
  peers?: string[];
  /** The VRRP priority. Every node gets the same one, so it matters only against routers outside the stack. Default: `100`. */
  priority?: number;
  /** The VRRP version. Version 2 fails over more slowly and is IPv4 only, but supports a password. Default: `3`. */
  version?: number;
  /** The time between VRRP advertisements. By default, 0.2 in version 3 and 1 in version 2. */
  advertSeconds?: number;
  /** The password for VRRP version 2, of up to 8 characters. */
  password?: Input<string> | SecretReference;
  /** A command that must keep passing on a node for it to hold the addresses. */
  healthCheck?: KeepalivedInstancesHealthCheckSettings;
}

export interface KeepalivedExtraMountsSettings {
  /** The path at which the volume is mounted in the containers. */
  mountPath: string;
  /** A directory or file on the node to mount. The policies refuse it unless your grants file allows it. */
  hostPath?: string;
  /** A ConfigMap to mount, instead of `hostPath` or `secret`. */
  configMap?: string;
  /** A Secret to mount, instead of `hostPath` or `configMap`. */
  secret?: string;
  /** Mounts only this key of the ConfigMap or Secret, as a file instead of a directory. */
  key?: string;
  /** Makes the files of the ConfigMap or Secret executable. Default: `false`. */
  executable?: boolean;
  /** Mounts the volume read-only. Only a `hostPath` can be writable. Default: `true`. */
  readOnly?: boolean;
  /** The containers that mount the volume. Init containers may be named too. Default: `["keepalived"]`. */
  containers?: ("keepalived" | "gate")[];
}

export interface KeepalivedSettings {
  /** The labels of the nodes that run keepalived, and so may hold the virtual addresses. Default: `{"openstack-control-plane":"enabled"}`. */
  nodeSelector?: Record<string, string>;
  /** Tolerations for keepalived's pods. */
  tolerations?: Toleration[];
  /** VRRP instances: groups of addresses that move together, each under a name of your choice. */
  instances: Record<string, KeepalivedInstancesSettings>;
  /** Makes keepalived wait for `network.agent` too. Use it when that agent creates the interface. While no node's agent is ready, it waits only 30 s. Default: `false`. */
  waitForNetworkAgent?: boolean;
  /** How long a starting pod waits for each dependency. After that the container fails with the reason, and Kubernetes starts it again. Default: `120`. */
  waitSeconds?: number;
  /** CPU and memory requests and limits for the pod's main container. Default: `{"requests":{"cpu":"50m","memory":"32Mi"}}`. */
  resources?: Resources;
  /** The name of the pods' PriorityClass. Default: `"system-node-critical"`. */
  priorityClassName?: string;
  /** Extra volumes for the pods, each under a name of your choice. */
  extraMounts?: Record<string, KeepalivedExtraMountsSettings>;
  /** Extra environment variables for the pod's main container: text, or a key of a Secret or ConfigMap. */
  env?: Record<string, string | SecretReference | ConfigMapReference>;
  /** Extra labels for the pods. */
  podLabels?: Record<string, string>;
  /** Extra annotations for the pods. */
  podAnnotations?: Record<string, string>;
}

export interface PoolsSettings {
  /** Pools whose settings this pool inherits. A later pool overrides an earlier one, and this pool overrides them all. */
  extends?: string[];
  /** Makes the pool only a base for other pools' `extends`. It gets no DaemonSets. */
  abstract?: boolean;
  /** The pool's container images: the keys of `images`, except those of keepalived and `watch`. */
  images?: Pick<ImagesSettings, "mirror" | "libvirt" | "nova" | "ssh" | "exporter" | "metrics" | "pullPolicy" | "pullSecrets">;
  /** The keys of `nodes` that a pool may set. */
  nodes?: Pick<NodesSettings, "virtType" | "readOnlyEtc">;
  /** Tolerations for the pool's pods. They replace `nodes.tolerations`. */
  tolerations?: Toleration[];
  /** The OpenStack release. It decides the default images, and which options `nova.conf` accepts. Default: `"2025.2"`. */
  release?: "2025.1" | "2025.2" | "2026.1" | "2026.2";
  /** Neutron's backend and agent, and the node addresses for nova, consoles and migrations. */
  network?: NetworkSettings;
  /** The OpenStack control plane that the hypervisors join. Without this section, the stack has no hypervisors. */
  controlPlane?: ControlPlaneSettings;
  /** Settings for libvirtd, QEMU and their pods. */
  libvirt?: LibvirtSettings;
  /** Settings for nova-compute and its pods. */
  nova?: NovaSettings;
  /** How `pulumi up` restarts outdated pods. */
  rollout?: RolloutSettings;
}

/** The arguments of ComputeStack. */
export interface ComputeStackArgs {
  /** YAML files of shared settings, which this file's own settings override. Paths are relative to this file. */
  include?: string[];
  /** The Kubernetes cluster to deploy to, or a directory to write manifests to. By default, the cluster of the component's Kubernetes provider. */
  cluster?: ClusterSettings | ClusterRenderToSettings;
  /** Creates the namespace, as a resource that Pulumi protects from deletion. Otherwise the namespace must exist. Default: `false`. */
  createNamespace?: boolean;
  /** The namespace for the stack's objects. Use the namespace of the OpenStack control plane. Default: `"openstack"`. */
  namespace?: string;
  /** The OpenStack release. It decides the default images, and which options `nova.conf` accepts. Default: `"2025.2"`. */
  release?: "2025.1" | "2025.2" | "2026.1" | "2026.2";
  /** The container images. By default, Atmosphere's public images. */
  images?: ImagesSettings;
  /** Which Kubernetes nodes are hypervisors, and how nova runs on them. */
  nodes?: NodesSettings;
  /** Neutron's backend and agent, and the node addresses for nova, consoles and migrations. */
  network?: NetworkSettings;
  /** Encryption and peer checks for migrations, consoles and SSH, and QEMU's isolation. Turn one off only while some nodes or guests cannot have it, as in a takeover from a Helm chart. */
  security?: SecuritySettings;
  /** The OpenStack control plane that the hypervisors join. Without this section, the stack has no hypervisors. */
  controlPlane?: ControlPlaneSettings;
  /** The cert-manager issuers that sign the hypervisors' certificates. */
  issuers?: IssuersSettings;
  /** One entry for each Ceph credential, on any number of clusters. */
  ceph?: Record<string, CephSettings>;
  /** SSH between hypervisors, for resize and cold migration. */
  ssh?: SshSettings;
  /** Settings for libvirtd, QEMU and their pods. */
  libvirt?: LibvirtSettings;
  /** Settings for nova-compute and its pods. */
  nova?: NovaSettings;
  /** How `pulumi up` restarts outdated pods. */
  rollout?: RolloutSettings;
  /** The hypervisors' BMCs, through which a dead host is fenced. */
  bmc?: BmcSettings;
  /** `computectl watch` in the cluster, which moves guests with no operator. */
  watch?: WatchSettings;
  /** Metrics, alerts and a dashboard. */
  monitoring?: MonitoringSettings;
  /** Virtual IP addresses, which keepalived moves between nodes with VRRP. */
  keepalived?: KeepalivedSettings;
  /** Allows changes that a preview refuses as harmful to guests (hard stops). Each key is the name in the error, with the old value. */
  allowChangeFrom?: Record<string, string | number | boolean>;
  /** Groups of hypervisors with settings of their own, by name. A node joins a pool through the label `nodes.poolLabel`. */
  pools?: Record<string, InPool<PoolsSettings> | null | undefined>;
}

/** The arguments of CephSecrets. */
export interface CephSecretsArgs {
  /** The namespace for the stack's objects. Use the namespace of the OpenStack control plane. Default: `"openstack"`. */
  namespace?: string;
  /** One entry for each Ceph credential, on any number of clusters. */
  ceph: Record<string, CephSettings>;
}

/** The arguments of Issuers. */
export interface IssuersArgs {
  /** The namespace for the stack's objects. Use the namespace of the OpenStack control plane. Default: `"openstack"`. */
  namespace?: string;
  /** The cert-manager issuers that sign the hypervisors' certificates. */
  issuers?: IssuersSettings;
}

/** The arguments of Keepalived. */
export interface KeepalivedArgs {
  /** The namespace for the stack's objects. Use the namespace of the OpenStack control plane. Default: `"openstack"`. */
  namespace?: string;
  /** The container images. By default, Atmosphere's public images. */
  images?: ImagesSettings;
  /** Neutron's backend and agent, and the node addresses for nova, consoles and migrations. */
  network?: NetworkSettings;
  /** Virtual IP addresses, which keepalived moves between nodes with VRRP. */
  keepalived: KeepalivedSettings;
}

export interface LibvirtIssuersRotationApiSettings {
  /** Counts the CAs that the stack has had for this purpose. To replace the CA, add one. Default: `1`. */
  generation?: number;
  /** How far this generation has replaced the one before. At `trust` nodes trust both CAs, at `sign` they also use the new one, and at `done` they refuse the old one. Default: `"done"`. */
  step?: "trust" | "sign" | "done";
  /** The issuer of the generation before, if it is another. */
  from?: IssuerReference;
}

export interface LibvirtIssuersRotationSettings {
  /** Replaces the CA of libvirt's API and of migrations. */
  api?: LibvirtIssuersRotationApiSettings;
  /** Replaces the CA of consoles. */
  vnc?: LibvirtIssuersRotationApiSettings;
}

export interface LibvirtIssuersSettings {
  /** The issuer for libvirt's API and for migrations. */
  api: IssuerReference;
  /** The issuer for consoles. */
  vnc: IssuerReference;
  /** The lifetime of a node's certificates. They are renewed when a third of it is left. Default: `"720h"`. */
  certificateDuration?: string;
  /** Replaces a CA in three updates, with no restart, while nodes trust both the old and the new one. */
  rotation?: LibvirtIssuersRotationSettings;
}

export interface LibvirtCephSettings {
  /** The Ceph user, without "client.". */
  user: string;
  /** The libvirt secret's UUID. */
  uuid: Input<string>;
  /** The Secret that holds the Ceph user's key. */
  key: SecretReference;
  /** The text of ceph.conf, or a ConfigMap key that holds it. */
  conf: string | ConfigMapReference;
  /** To replace the key: another entry, for a second user of the same cluster. Guests that start or migrate get that one, and the doctor lists the rest. */
  replacedBy?: string;
}

export interface LibvirtPoolsSettings {
  /** Pools whose settings this pool inherits. A later pool overrides an earlier one, and this pool overrides them all. */
  extends?: string[];
  /** Makes the pool only a base for other pools' `extends`. It gets no DaemonSets. */
  abstract?: boolean;
  /** The pool's container images: the keys of `images`, except those of keepalived and `watch`. */
  images?: Pick<ImagesSettings, "mirror" | "libvirt" | "nova" | "ssh" | "exporter" | "metrics" | "pullPolicy" | "pullSecrets">;
  /** The keys of `nodes` that a pool may set. */
  nodes?: Pick<NodesSettings, "virtType" | "readOnlyEtc">;
  /** Tolerations for the pool's pods. They replace `nodes.tolerations`. */
  tolerations?: Toleration[];
  /** The OpenStack release. It decides the default images, and which options `nova.conf` accepts. Default: `"2025.2"`. */
  release?: "2025.1" | "2025.2" | "2026.1" | "2026.2";
  /** Neutron's backend and agent, and the node addresses for nova, consoles and migrations. */
  network?: NetworkSettings;
  /** Settings for libvirtd, QEMU and their pods. */
  libvirt?: LibvirtSettings;
}

/** The arguments of Libvirt. */
export interface LibvirtArgs {
  /** The namespace for the stack's objects. Use the namespace of the OpenStack control plane. Default: `"openstack"`. */
  namespace?: string;
  /** The OpenStack release. It decides the default images, and which options `nova.conf` accepts. Default: `"2025.2"`. */
  release?: "2025.1" | "2025.2" | "2026.1" | "2026.2";
  /** The container images. By default, Atmosphere's public images. */
  images?: ImagesSettings;
  /** Which Kubernetes nodes are hypervisors, and how nova runs on them. */
  nodes?: NodesSettings;
  /** Neutron's backend and agent, and the node addresses for nova, consoles and migrations. */
  network?: NetworkSettings;
  /** Encryption and peer checks for migrations, consoles and SSH, and QEMU's isolation. Turn one off only while some nodes or guests cannot have it, as in a takeover from a Helm chart. */
  security?: SecuritySettings;
  /** Settings for libvirtd, QEMU and their pods. */
  libvirt?: LibvirtSettings;
  /** The issuers of the nodes' certificates: the `signers` of an Issuers component, or your own. */
  issuers: LibvirtIssuersSettings;
  /** The Ceph credentials: pass the `clients` of a CephSecrets component. */
  ceph?: Record<string, LibvirtCephSettings>;
  /** Groups of hypervisors with settings of their own, by name. A node joins a pool through the label `nodes.poolLabel`. */
  pools?: Record<string, InPool<LibvirtPoolsSettings> | null | undefined>;
}

export interface MonitoringVipsInstancesSettings {
  /** The network interface that carries the virtual addresses. */
  interface: string;
  /** The virtual addresses, without a prefix length. */
  addresses: string[];
}

export interface MonitoringVipsSettings {
  /** The labels of the nodes that may hold the virtual addresses. */
  nodeSelector: Record<string, string>;
  /** Tolerations for the pods that report the virtual addresses. */
  tolerations?: Toleration[];
  /** The virtual addresses, by the name of their VRRP instance. */
  instances: Record<string, MonitoringVipsInstancesSettings>;
}

/** The arguments of Monitoring. */
export interface MonitoringArgs {
  /** The namespace for the stack's objects. Use the namespace of the OpenStack control plane. Default: `"openstack"`. */
  namespace?: string;
  /** The container images. By default, Atmosphere's public images. */
  images?: ImagesSettings;
  /** Which Kubernetes nodes are hypervisors, and how nova runs on them. */
  nodes?: NodesSettings;
  /** Metrics, alerts and a dashboard. */
  monitoring?: MonitoringSettings;
  /** The virtual addresses to watch. */
  vips?: MonitoringVipsSettings;
}

export interface NovaComputePoolsSettings {
  /** Pools whose settings this pool inherits. A later pool overrides an earlier one, and this pool overrides them all. */
  extends?: string[];
  /** Makes the pool only a base for other pools' `extends`. It gets no DaemonSets. */
  abstract?: boolean;
  /** The pool's container images: the keys of `images`, except those of keepalived and `watch`. */
  images?: Pick<ImagesSettings, "mirror" | "libvirt" | "nova" | "ssh" | "exporter" | "metrics" | "pullPolicy" | "pullSecrets">;
  /** The keys of `nodes` that a pool may set. */
  nodes?: Pick<NodesSettings, "virtType" | "readOnlyEtc">;
  /** Tolerations for the pool's pods. They replace `nodes.tolerations`. */
  tolerations?: Toleration[];
  /** The OpenStack release. It decides the default images, and which options `nova.conf` accepts. Default: `"2025.2"`. */
  release?: "2025.1" | "2025.2" | "2026.1" | "2026.2";
  /** Neutron's backend and agent, and the node addresses for nova, consoles and migrations. */
  network?: NetworkSettings;
  /** The OpenStack control plane that the hypervisors join. */
  controlPlane: ControlPlaneSettings;
  /** Settings for nova-compute and its pods. */
  nova?: NovaSettings;
}

/** The arguments of NovaCompute. */
export interface NovaComputeArgs {
  /** The namespace for the stack's objects. Use the namespace of the OpenStack control plane. Default: `"openstack"`. */
  namespace?: string;
  /** The OpenStack release. It decides the default images, and which options `nova.conf` accepts. Default: `"2025.2"`. */
  release?: "2025.1" | "2025.2" | "2026.1" | "2026.2";
  /** The container images. By default, Atmosphere's public images. */
  images?: ImagesSettings;
  /** Which Kubernetes nodes are hypervisors, and how nova runs on them. */
  nodes?: NodesSettings;
  /** Neutron's backend and agent, and the node addresses for nova, consoles and migrations. */
  network?: NetworkSettings;
  /** Encryption and peer checks for migrations, consoles and SSH, and QEMU's isolation. Turn one off only while some nodes or guests cannot have it, as in a takeover from a Helm chart. */
  security?: SecuritySettings;
  /** The OpenStack control plane that the hypervisors join. */
  controlPlane: ControlPlaneSettings;
  /** SSH between hypervisors, for resize and cold migration. */
  ssh?: SshSettings;
  /** Settings for nova-compute and its pods. */
  nova?: NovaSettings;
  /** The Ceph credentials: pass the `clients` of a CephSecrets component. */
  ceph?: Record<string, LibvirtCephSettings>;
  /** Groups of hypervisors with settings of their own, by name. A node joins a pool through the label `nodes.poolLabel`. */
  pools?: Record<string, InPool<NovaComputePoolsSettings> | null | undefined>;
}
