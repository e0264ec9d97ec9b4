// The components' arguments. `npm run reference` writes this file from their schemas.
import type { Input } from "@pulumi/pulumi";

export interface ClusterSettings {
  /** The context in your kubeconfig. There is no default, so the current one is never used. */
  context: Input<string>;
  /** The kubeconfig's path, or its text as an Output. By default, `$KUBECONFIG` or ~/.kube/config. */
  kubeconfig?: Input<string>;
}

export interface ClusterRenderToSettings {
  /** A directory to write manifests to, instead. Secrets are in them, unencrypted. */
  renderTo: string;
}

export interface ImagesSettings {
  /** Put before every default image. An image that is set whole is used as it is. */
  mirror?: string;
  /** Runs libvirtd, its gate and the certificate agent. */
  libvirt?: string;
  /** Runs nova-compute and its gate. */
  nova?: string;
  /** Runs the SSH server that receives resized and cold-migrated guests. */
  ssh?: string;
  /** Runs the Prometheus exporter. */
  exporter?: string;
  /** Any image with bash, Perl and `ip`, for `monitoring.prometheus`. */
  metrics?: string;
  /** For every container. Default: `"IfNotPresent"`. */
  pullPolicy?: "IfNotPresent" | "Always" | "Never";
  /** Secrets with registry credentials, for every pod. */
  pullSecrets?: string[];
  /** Runs keepalived. */
  keepalived?: string;
  /** Any image with bash and Python, for `keepalived.waitForNetworkAgent`. */
  keepalivedGate?: string;
}

export interface Toleration {
  /** The taint's key. Without it, `operator: Exists` tolerates every taint. */
  key?: string;
  /** Whether the value must match. Default: `"Equal"`. */
  operator?: "Equal" | "Exists";
  /** The taint's value. */
  value?: string;
  /** Every effect, if left out. */
  effect?: "NoSchedule" | "PreferNoSchedule" | "NoExecute";
}

export interface NodesSettings {
  /** The labels that make a node a hypervisor. Default: `{"openstack-compute-node":"enabled"}`. */
  selector?: Record<string, string>;
  /** The label whose value is a node's pool. Default: `"openstack-compute/pool"`. */
  poolLabel?: string;
  /** The label whose value is a node's zone. A rollout takes one zone at a time. */
  zoneLabel?: string;
  /** Has each host join the availability zone in nova that its `zoneLabel` names. Default: `false`. */
  availabilityZones?: boolean | string;
  /** Has Kubernetes refuse `kubectl drain` on a hypervisor until `computectl drain`. It needs Kubernetes 1.30. Default: `false`. */
  drainGuard?: boolean | string;
  /** For every daemon on a hypervisor. */
  tolerations?: Toleration[];
  /** Which of its names a node has in nova. It must match Neutron's, and cannot change under guests. Default: `"fqdn"`. */
  hostName?: "fqdn" | "short";
  /** `qemu` emulates in software, for test clouds. Default: `"kvm"`. */
  virtType?: "kvm" | "qemu";
  /** The id of the user nova in the images. QEMU runs as it too. Default: `42424`. */
  uid?: number | string;
  /** The id of its group. Default: `42424`. */
  gid?: number | string;
}

export interface NetworkAgentSettings {
  /** Off where the node itself runs Open vSwitch. Default: `true`. */
  wait?: boolean | string;
  /** The labels of its pods. By default, those that OpenStack-Helm gives the agent of `backend`. */
  selector?: Record<string, string>;
  /** Where its pods are. The stack's own by default. */
  namespace?: string;
}

export interface NetworkAddressSettings {
  /** Only addresses of this interface. */
  interface?: string;
  /** Only addresses in this IPv4 or IPv6 network. */
  cidr?: string;
}

export interface NetworkSettings {
  /** `ovs` and `ovn` give the pods the node's /run/openvswitch, and each has a default agent. Default: `"ovs"`. */
  backend?: "ovs" | "ovn" | "none";
  /** The pod that must be ready on a node before the daemons start there. */
  agent?: NetworkAgentSettings;
  /** Picks the address for nova and consoles. The node's own by default. */
  address?: NetworkAddressSettings;
  /** Picks the address for migrations. The same by default. */
  migration?: NetworkAddressSettings;
}

export interface SecuritySettings {
  /** Encrypts guests' memory as it migrates, and refuses it in the clear. Default: `true`. */
  migrationTls?: boolean | string;
  /** Encrypts VNC. The console proxy must speak VeNCrypt. Default: `true`. */
  consoleTls?: boolean | string;
  /** Has encrypted VNC demand the proxy's certificate. Default: `true`. */
  consoleClientChecks?: boolean | string;
  /** Has nova copy guests only to a server with `ssh.hostKey`. Default: `true`. */
  sshHostKeyChecks?: boolean | string;
}

export interface SecretReference {
  /** A Secret in the stack's namespace. The program never reads it. */
  secret: string;
  /** The key in it. */
  key: string;
}

export interface ControlPlaneTransportCertificateSettings {
  /** A Secret with `tls.crt` and `tls.key`. A renewal needs no restart. */
  secret: string;
}

export interface ControlPlaneKeystoneSettings {
  /** A Secret with the `OS_*` variables of an openrc file as its keys. */
  secret: string;
}

export interface ControlPlaneKeystoneAuthUrlSettings {
  /** Keystone's URL, instead. */
  authUrl: string;
  /** A user with the roles admin and service. Default: `"nova"`. */
  username?: string;
  /** Its password. */
  password: Input<string> | SecretReference;
  /** Its project. Default: `"service"`. */
  projectName?: string;
  /** The user's domain. Default: `"Default"`. */
  userDomainName?: string;
  /** The project's domain. Default: `"Default"`. */
  projectDomainName?: string;
  /** The region whose endpoints nova uses. Default: `"RegionOne"`. */
  regionName?: string;
}

export interface ConfigMapReference {
  /** A ConfigMap in the stack's namespace. */
  configMap: string;
  /** The key in it. */
  key: string;
}

export interface ControlPlaneSettings {
  /** Gives the defaults for credentials, Services, queues and notifications. `custom` has none. Default: `"atmosphere"`. */
  profile?: "atmosphere" | "openstack-helm" | "custom";
  /** Only VNC is encrypted up to the proxy. Default: `"vnc"`. */
  consoleType?: "vnc" | "spice" | "none";
  /** The console proxy's page, as browsers reach it. */
  consoleUrl?: string;
  /** The serial proxy. It turns serial consoles on, and console logs off. */
  serialConsoleUrl?: string;
  /** The cell's RabbitMQ URL. A Secret's key may also be a whole nova.conf, which then gives the queue settings too. */
  transportUrl?: Input<string> | SecretReference;
  /** A client certificate for RabbitMQ. It turns TLS on. */
  transportCertificate?: ControlPlaneTransportCertificateSettings;
  /** The user with which nova calls Placement, Neutron and Cinder, and gets service tokens. */
  keystone?: ControlPlaneKeystoneSettings | ControlPlaneKeystoneAuthUrlSettings;
  /** The Services that must be ready before nova starts. */
  services?: string[];
  /** A private CA that signs the control plane's endpoints. */
  ca?: ConfigMapReference | SecretReference;
}

export interface IssuerReference {
  /** The issuer's name. */
  name: string;
  /** `Issuer`, `ClusterIssuer`, or the kind of an external issuer. Default: `"Issuer"`. */
  kind?: string;
  /** The API group of an external issuer. Default: `"cert-manager.io"`. */
  group?: string;
}

export interface IssuersCaSettings {
  /** How long a CA's certificate lives. Its key never changes. Default: `"87600h"`. */
  duration?: string;
  /** How long before its end it is renewed. Default: `"8760h"`. */
  renewBefore?: string;
}

export interface IssuersSettings {
  /** An existing issuer for libvirt's API and migrations, instead of `libvirt-api`. */
  api?: IssuerReference;
  /** An existing issuer for consoles, instead of `libvirt-vnc`. */
  vnc?: IssuerReference;
  /** How long a node's certificates live. They are renewed with a third of that left. Default: `"720h"`. */
  certificateDuration?: string;
  /** The CAs that the stack makes. */
  ca?: IssuersCaSettings;
  /** Holds the nodes to short-lived leaf certificates from these issuers. It needs Kubernetes 1.30. Default: `true`. */
  admissionPolicy?: boolean | string;
}

export interface CephConfSettings {
  /** The cluster's monitors, instead. */
  monitors: string[];
}

export interface CephSettings {
  /** The Ceph user, without "client.". */
  user: string;
  /** Its key. A new one reaches running pods without a restart. */
  key: Input<string> | SecretReference;
  /** The cluster's ceph.conf. */
  conf: ConfigMapReference | CephConfSettings;
  /** The libvirt secret's UUID, to keep an existing one. Generated otherwise. */
  uuid?: Input<string>;
}

export interface SshSettings {
  /** Where each hypervisor's SSH server for nova listens. Default: `8022`. */
  port?: number | string;
  /** The servers' private key. cert-manager makes one otherwise. */
  hostKey?: Input<string> | SecretReference;
  /** nova's private key. cert-manager makes one otherwise. */
  clientKey?: Input<string> | SecretReference;
}

export interface LibvirtConfSettings {
  /** Options of libvirtd.conf. */
  libvirtd?: Record<string, string | number | boolean | (string | number | boolean)[] | undefined>;
  /** Options of qemu.conf. */
  qemu?: Record<string, string | number | boolean | (string | number | boolean)[] | undefined>;
}

export interface Amounts {
  /** Such as `500m`. */
  cpu?: string | number;
  /** Such as `512Mi`. */
  memory?: string | number;
}

export interface Resources {
  /** What the node sets aside for the container. */
  requests?: Amounts;
  /** The most that the container may use. */
  limits?: Amounts;
}

export interface LibvirtExtraMountsSettings {
  /** Where the containers see it. */
  mountPath: string;
  /** A directory or file on the node. The policy pack wants a grant for it. */
  hostPath?: string;
  /** A ConfigMap, instead. */
  configMap?: string;
  /** A Secret, instead. */
  secret?: string;
  /** Mounts this key of the ConfigMap or Secret as one file, and no directory. */
  key?: string;
  /** Makes the files of the ConfigMap or Secret executable. Default: `false`. */
  executable?: boolean | string;
  /** Only a host path can be writable. Default: `true`. */
  readOnly?: boolean | string;
  /** Which containers get it, init containers too. Default: `["libvirt"]`. */
  containers?: ("libvirt" | "certificates" | "gate")[];
}

export interface LibvirtSettings {
  /** Options laid over the program's own, checked against the release. */
  conf?: LibvirtConfSettings;
  /** The same, for options that the catalogue lacks. */
  uncheckedConf?: LibvirtConfSettings;
  /** Page sizes that the node must have reserved and mounted for guests. */
  hugepages?: string[];
  /** Lets libvirt hand the node's devices to guests. `nova.pci` and `nova.mediatedDevices` turn it on. Default: `false`. */
  hostDevices?: boolean | string;
  /** How long guests get to shut down when their node does. Then they are switched off. Default: `120`. */
  shutdownSeconds?: number | string;
  /** How long a starting pod waits for any one thing before it fails with the reason and tries again. Default: `120`. */
  waitSeconds?: number | string;
  /** For the daemon's own container. Default: `{"requests":{"cpu":"100m","memory":"128Mi"}}`. */
  resources?: Resources;
  /** The pod's priority class. Default: `"system-node-critical"`. */
  priorityClassName?: string;
  /** More volumes, by a name of your choice. */
  extraMounts?: Record<string, LibvirtExtraMountsSettings>;
  /** More environment variables for the daemon's own container. */
  env?: Record<string, string | SecretReference | ConfigMapReference>;
  /** More labels for the pods. */
  podLabels?: Record<string, string>;
  /** More annotations for the pods. */
  podAnnotations?: Record<string, string>;
}

export interface NovaCpuSettings {
  /** `host-model` on KVM, if left out. */
  mode?: "host-model" | "host-passthrough" | "custom" | "none";
  /** For the mode `custom`: the oldest first. */
  models?: string[];
  /** Flags to add to the model, or with `-` to take from it. */
  extraFlags?: string[];
  /** The CPUs for pinned guests. */
  dedicatedSet?: string;
  /** The CPUs for all other guests. */
  sharedSet?: string;
  /** Lets guests run hypervisors. The node's KVM module must allow it. Default: `false`. */
  nested?: boolean | string;
}

export interface NovaAllocationRatiosSettings {
  /** Virtual CPUs for each shared one. */
  cpu?: number | string;
  /** Guests' memory for each byte of the node's. */
  ram?: number | string;
  /** Guests' disk for each byte of the node's. */
  disk?: number | string;
}

export interface NovaPciDevicesSettings {
  /** Matches this vendor. */
  vendorId?: string;
  /** Matches this product. */
  productId?: string;
  /** Matches these addresses. */
  address?: string;
  /** Matches this network interface's virtual functions, instead. */
  interface?: string;
  /** Makes the devices SR-IOV ports on this network. */
  physicalNetwork?: string;
  /** Lets guests change their port's address and mode. */
  trusted?: boolean | string;
  /** What Placement counts them as. */
  resourceClass?: string;
  /** Their traits in Placement. */
  traits?: string[];
  /** Off for devices that the node itself binds to a VFIO driver. */
  managed?: boolean | string;
  /** Lets guests with one migrate live. The device's driver must be able to. */
  liveMigratable?: boolean | string;
  /** For virtual functions whose ports a DPU manages. */
  remoteManaged?: boolean | string;
  /** Keeps a device reserved after its guest, until you have cleaned it. Default: `false`. */
  oneTimeUse?: boolean | string;
}

export interface NovaPciAliasesSettings {
  /** The devices' vendor. */
  vendorId?: string;
  /** The devices' product. */
  productId?: string;
  /** Their class in Placement, beside those two or in their place. */
  resourceClass?: string;
  /** The traits that they must have in Placement. */
  traits?: string[];
  /** Whether they must be live-migratable, or must not. */
  liveMigratable?: boolean | string;
  /** Needed for a device that can do SR-IOV. */
  deviceType?: "type-PCI" | "type-PF" | "type-VF";
  /** How near the guest's CPUs it must be. */
  numaPolicy?: "required" | "preferred" | "legacy" | "socket";
}

export interface NovaPciSettings {
  /** The devices that guests may get, by a name of your choice. */
  devices?: Record<string, NovaPciDevicesSettings>;
  /** The names by which flavors ask for them. nova's API needs the same. */
  aliases?: Record<string, NovaPciAliasesSettings>;
}

export interface NovaMediatedDevicesSettings {
  /** The devices that offer this type. */
  addresses: string[];
  /** How many of this type the node may make. */
  maxInstances?: number | string;
  /** What Placement counts them as. `VGPU`, if left out. */
  resourceClass?: string;
}

export interface NovaDisksSettings {
  /** `local` is qcow2 files in /var/lib/nova, and `raw` is raw files there. Default: `"local"`. */
  type?: "local" | "raw" | "lvm" | "ceph";
  /** For the type `lvm`: the node's volume group. */
  volumeGroup?: string;
  /** For the type `ceph`: the entry of `ceph` to use. */
  ceph?: string;
  /** For the type `ceph`: the RBD pool. Default: `"vms"`. */
  pool?: string;
}

export interface NovaVolumesSettings {
  /** Through the node's own iscsid and initiator name. Default: `false`. */
  iscsi?: boolean | string;
  /** Through the node's own multipathd. Default: `false`. */
  multipath?: boolean | string;
  /** Through the node's own HBAs. Default: `false`. */
  fibreChannel?: boolean | string;
  /** NVMe over Fabrics, through the node's own `nvme` and host NQN. Default: `false`. */
  nvme?: boolean | string;
  /** Mounted by nova, where libvirt sees it. Default: `false`. */
  nfs?: boolean | string;
}

export interface NovaExtraMountsSettings {
  /** Where the containers see it. */
  mountPath: string;
  /** A directory or file on the node. The policy pack wants a grant for it. */
  hostPath?: string;
  /** A ConfigMap, instead. */
  configMap?: string;
  /** A Secret, instead. */
  secret?: string;
  /** Mounts this key of the ConfigMap or Secret as one file, and no directory. */
  key?: string;
  /** Makes the files of the ConfigMap or Secret executable. Default: `false`. */
  executable?: boolean | string;
  /** Only a host path can be writable. Default: `true`. */
  readOnly?: boolean | string;
  /** Which containers get it, init containers too. Default: `["nova-compute"]`. */
  containers?: ("nova-compute" | "sshd" | "gate")[];
}

export interface NovaSettings {
  /** The CPU that guests see, and the node's CPUs that they run on. */
  cpu?: NovaCpuSettings;
  /** Memory kept for the node itself. nova's own 512 is too little for a Kubernetes node. */
  reservedMemoryMiB?: number | string;
  /** How far to overcommit. Without a ratio, a node keeps the last one that it had. */
  allocationRatios?: NovaAllocationRatiosSettings;
  /** PCI passthrough and SR-IOV. */
  pci?: NovaPciSettings;
  /** Virtual GPUs and the like, by type, such as `nvidia-35`. */
  mediatedDevices?: Record<string, NovaMediatedDevicesSettings>;
  /** Emulated TPMs. The cloud needs Barbican. Default: `false`. */
  vtpm?: boolean | string;
  /** Where guests' own disks are. */
  disks?: NovaDisksSettings;
  /** The kinds of Cinder volume, other than Ceph's, that guests may attach. */
  volumes?: NovaVolumesSettings;
  /** Traits of the hosts in Placement, which a flavor or an image can ask for. */
  traits?: string[];
  /** Host aggregates that the hosts join. Hosts leave those that the stack added and no longer lists. */
  aggregates?: string[];
  /** Options of nova.conf by section, checked against the release. */
  conf?: Record<string, Record<string, string | number | boolean | (string | number | boolean)[] | undefined>>;
  /** The same, for options that the catalogue lacks. */
  uncheckedConf?: Record<string, Record<string, string | number | boolean | (string | number | boolean)[] | undefined>>;
  /** The same again, unchecked too, for values that are credentials. */
  secretConf?: Record<string, Record<string, Input<string> | SecretReference>>;
  /** How long a starting pod waits for any one thing before it fails with the reason and tries again. Default: `120`. */
  waitSeconds?: number | string;
  /** For the daemon's own container. Default: `{"requests":{"cpu":"200m","memory":"256Mi"}}`. */
  resources?: Resources;
  /** The pod's priority class. Default: `"system-node-critical"`. */
  priorityClassName?: string;
  /** More volumes, by a name of your choice. */
  extraMounts?: Record<string, NovaExtraMountsSettings>;
  /** More environment variables for the daemon's own container. */
  env?: Record<string, string | SecretReference | ConfigMapReference>;
  /** More labels for the pods. */
  podLabels?: Record<string, string>;
  /** More annotations for the pods. */
  podAnnotations?: Record<string, string>;
}

export interface RolloutSettings {
  /** Leaves outdated pods running until `computectl roll`. Default: `false`. */
  manual?: boolean | string;
  /** The most hypervisors that restart together, over all pools. A pool can only lower its own part. Default: `1`. */
  nodesAtOnce?: number | string;
  /** How long a restarted node must stay healthy before another takes its place. Default: `60`. */
  settleSeconds?: number | string;
  /** How long one pod may wait for its images, for a migration to end, and to be replaced and become ready: each anew. Default: `900`. */
  timeoutSeconds?: number | string;
}

export interface MonitoringExporterExtraMountsSettings {
  /** Where the containers see it. */
  mountPath: string;
  /** A directory or file on the node. The policy pack wants a grant for it. */
  hostPath?: string;
  /** A ConfigMap, instead. */
  configMap?: string;
  /** A Secret, instead. */
  secret?: string;
  /** Mounts this key of the ConfigMap or Secret as one file, and no directory. */
  key?: string;
  /** Makes the files of the ConfigMap or Secret executable. Default: `false`. */
  executable?: boolean | string;
  /** Only a host path can be writable. Default: `true`. */
  readOnly?: boolean | string;
  /** Which containers get it, init containers too. Default: `["exporter"]`. */
  containers?: "exporter"[];
}

export interface MonitoringExporterSettings {
  /** Serves libvirt's metrics from a pod on each hypervisor. Default: `true`. */
  enabled?: boolean | string;
  /** On the pod's own address. Default: `9177`. */
  port?: number | string;
  /** For the daemon's own container. Default: `{"requests":{"cpu":"10m","memory":"32Mi"}}`. */
  resources?: Resources;
  /** The pod's priority class. Default: `"system-node-critical"`. */
  priorityClassName?: string;
  /** More volumes, by a name of your choice. */
  extraMounts?: Record<string, MonitoringExporterExtraMountsSettings>;
  /** More environment variables for the daemon's own container. */
  env?: Record<string, string | SecretReference | ConfigMapReference>;
  /** More labels for the pods. */
  podLabels?: Record<string, string>;
  /** More annotations for the pods. */
  podAnnotations?: Record<string, string>;
}

export interface MonitoringPrometheusSettings {
  /** Adds a PodMonitor, alerts, a dashboard, and metrics of certificates and virtual addresses. Default: `false`. */
  enabled?: boolean | string;
  /** For the PodMonitor and the PrometheusRule, if your Prometheus selects them by label. */
  labels?: Record<string, string>;
  /** Where each of keepalived's nodes says which addresses it has. Default: `9178`. */
  vipPort?: number | string;
}

export interface MonitoringSettings {
  /** The Prometheus exporter. */
  exporter?: MonitoringExporterSettings;
  /** For a cluster with the Prometheus operator and kube-state-metrics. */
  prometheus?: MonitoringPrometheusSettings;
}

export interface KeepalivedInstancesHealthCheckSettings {
  /** Runs in keepalived's container, with no shell. */
  command: string[];
  /** How often it runs, and how long it may take. Default: `2`. */
  intervalSeconds?: number | string;
  /** Failures in a row after which the node gives up the addresses. Default: `2`. */
  fall?: number | string;
  /** Successes in a row after which it may hold them again. Default: `2`. */
  rise?: number | string;
}

export interface KeepalivedInstancesSettings {
  /** It needs an address of its own, of the same family. */
  interface: string;
  /** Unique on the network segment, which only you can know, so it has no default. */
  routerId: number | string;
  /** The virtual addresses, all of one family. */
  addresses: string[];
  /** Every selected node's address on the interface, for unicast. Multicast otherwise. */
  peers?: string[];
  /** The same on every node; it matters beside routers outside the stack. Default: `100`. */
  priority?: number | string;
  /** Of VRRP. Version 2 is slower and IPv4 only, but has a password. Default: `3`. */
  version?: number | string;
  /** The time between adverts: 0.2 in version 3, 1 in version 2. */
  advertSeconds?: number | string;
  /** For version 2: up to 8 characters. */
  password?: Input<string> | SecretReference;
  /** A node holds the addresses only while this passes. */
  healthCheck?: KeepalivedInstancesHealthCheckSettings;
}

export interface KeepalivedExtraMountsSettings {
  /** Where the containers see it. */
  mountPath: string;
  /** A directory or file on the node. The policy pack wants a grant for it. */
  hostPath?: string;
  /** A ConfigMap, instead. */
  configMap?: string;
  /** A Secret, instead. */
  secret?: string;
  /** Mounts this key of the ConfigMap or Secret as one file, and no directory. */
  key?: string;
  /** Makes the files of the ConfigMap or Secret executable. Default: `false`. */
  executable?: boolean | string;
  /** Only a host path can be writable. Default: `true`. */
  readOnly?: boolean | string;
  /** Which containers get it, init containers too. Default: `["keepalived"]`. */
  containers?: ("keepalived" | "gate")[];
}

export interface KeepalivedSettings {
  /** The nodes that may hold the addresses. Default: `{"openstack-control-plane":"enabled"}`. */
  nodeSelector?: Record<string, string>;
  /** For its pods. */
  tolerations?: Toleration[];
  /** Groups of addresses that move together, by a name of your choice. */
  instances: Record<string, KeepalivedInstancesSettings>;
  /** Also waits for `network.agent`, if that makes the interface. Default: `false`. */
  waitForNetworkAgent?: boolean | string;
  /** How long a starting pod waits for any one thing before it fails with the reason and tries again. Default: `120`. */
  waitSeconds?: number | string;
  /** For the daemon's own container. Default: `{"requests":{"cpu":"50m","memory":"32Mi"}}`. */
  resources?: Resources;
  /** The pod's priority class. Default: `"system-node-critical"`. */
  priorityClassName?: string;
  /** More volumes, by a name of your choice. */
  extraMounts?: Record<string, KeepalivedExtraMountsSettings>;
  /** More environment variables for the daemon's own container. */
  env?: Record<string, string | SecretReference | ConfigMapReference>;
  /** More labels for the pods. */
  podLabels?: Record<string, string>;
  /** More annotations for the pods. */
  podAnnotations?: Record<string, string>;
}

export interface PoolsImagesSettings {
  /** Put before every default image. An image that is set whole is used as it is. */
  mirror?: string | null;
  /** Runs libvirtd, its gate and the certificate agent. */
  libvirt?: string | null;
  /** Runs nova-compute and its gate. */
  nova?: string | null;
  /** Runs the SSH server that receives resized and cold-migrated guests. */
  ssh?: string | null;
  /** Runs the Prometheus exporter. */
  exporter?: string | null;
  /** Any image with bash, Perl and `ip`, for `monitoring.prometheus`. */
  metrics?: string | null;
  /** For every container. Default: `"IfNotPresent"`. */
  pullPolicy?: "IfNotPresent" | "Always" | "Never" | null;
  /** Secrets with registry credentials, for every pod. */
  pullSecrets?: string[] | null;
}

export interface PoolsNodesSettings {
  /** `qemu` emulates in software, for test clouds. Default: `"kvm"`. */
  virtType?: "kvm" | "qemu" | null;
}

export interface PoolsNetworkAgentSettings {
  /** Off where the node itself runs Open vSwitch. Default: `true`. */
  wait?: boolean | string | null;
  /** The labels of its pods. By default, those that OpenStack-Helm gives the agent of `backend`. */
  selector?: Record<string, string | null | undefined> | null;
  /** Where its pods are. The stack's own by default. */
  namespace?: string | null;
}

export interface PoolsNetworkAddressSettings {
  /** Only addresses of this interface. */
  interface?: string | null;
  /** Only addresses in this IPv4 or IPv6 network. */
  cidr?: string | null;
}

export interface PoolsNetworkSettings {
  /** `ovs` and `ovn` give the pods the node's /run/openvswitch, and each has a default agent. Default: `"ovs"`. */
  backend?: "ovs" | "ovn" | "none" | null;
  /** The pod that must be ready on a node before the daemons start there. */
  agent?: PoolsNetworkAgentSettings | null;
  /** Picks the address for nova and consoles. The node's own by default. */
  address?: PoolsNetworkAddressSettings | null;
  /** Picks the address for migrations. The same by default. */
  migration?: PoolsNetworkAddressSettings | null;
}

export interface PoolsControlPlaneTransportUrlSettings {
  /** A Secret in the stack's namespace. The program never reads it. */
  secret?: string | null;
  /** The key in it. */
  key?: string | null;
}

export interface PoolsControlPlaneTransportCertificateSettings {
  /** A Secret with `tls.crt` and `tls.key`. A renewal needs no restart. */
  secret?: string | null;
}

export interface PoolsControlPlaneKeystoneSettings {
  /** A Secret with the `OS_*` variables of an openrc file as its keys. */
  secret?: string | null;
}

export interface PoolsControlPlaneKeystoneAuthUrlSettings {
  /** Keystone's URL, instead. */
  authUrl?: string | null;
  /** A user with the roles admin and service. Default: `"nova"`. */
  username?: string | null;
  /** Its password. */
  password?: Input<string> | PoolsControlPlaneTransportUrlSettings | null;
  /** Its project. Default: `"service"`. */
  projectName?: string | null;
  /** The user's domain. Default: `"Default"`. */
  userDomainName?: string | null;
  /** The project's domain. Default: `"Default"`. */
  projectDomainName?: string | null;
  /** The region whose endpoints nova uses. Default: `"RegionOne"`. */
  regionName?: string | null;
}

export interface PoolsControlPlaneCaSettings {
  /** A ConfigMap in the stack's namespace. */
  configMap?: string | null;
  /** The key in it. */
  key?: string | null;
}

export interface PoolsControlPlaneSettings {
  /** Gives the defaults for credentials, Services, queues and notifications. `custom` has none. Default: `"atmosphere"`. */
  profile?: "atmosphere" | "openstack-helm" | "custom" | null;
  /** Only VNC is encrypted up to the proxy. Default: `"vnc"`. */
  consoleType?: "vnc" | "spice" | "none" | null;
  /** The console proxy's page, as browsers reach it. */
  consoleUrl?: string | null;
  /** The serial proxy. It turns serial consoles on, and console logs off. */
  serialConsoleUrl?: string | null;
  /** The cell's RabbitMQ URL. A Secret's key may also be a whole nova.conf, which then gives the queue settings too. */
  transportUrl?: Input<string> | PoolsControlPlaneTransportUrlSettings | null;
  /** A client certificate for RabbitMQ. It turns TLS on. */
  transportCertificate?: PoolsControlPlaneTransportCertificateSettings | null;
  /** The user with which nova calls Placement, Neutron and Cinder, and gets service tokens. */
  keystone?: PoolsControlPlaneKeystoneSettings | PoolsControlPlaneKeystoneAuthUrlSettings | null;
  /** The Services that must be ready before nova starts. */
  services?: string[] | null;
  /** A private CA that signs the control plane's endpoints. */
  ca?: PoolsControlPlaneCaSettings | PoolsControlPlaneTransportUrlSettings | null;
}

export interface PoolsLibvirtConfSettings {
  /** Options of libvirtd.conf. */
  libvirtd?: Record<string, string | number | boolean | (string | number | boolean)[] | null | undefined> | null;
  /** Options of qemu.conf. */
  qemu?: Record<string, string | number | boolean | (string | number | boolean)[] | null | undefined> | null;
}

export interface PoolsLibvirtResourcesRequestsSettings {
  /** Such as `500m`. */
  cpu?: string | number | null;
  /** Such as `512Mi`. */
  memory?: string | number | null;
}

export interface PoolsLibvirtResourcesSettings {
  /** What the node sets aside for the container. */
  requests?: PoolsLibvirtResourcesRequestsSettings | null;
  /** The most that the container may use. */
  limits?: PoolsLibvirtResourcesRequestsSettings | null;
}

export interface PoolsLibvirtExtraMountsSettings {
  /** Where the containers see it. */
  mountPath?: string | null;
  /** A directory or file on the node. The policy pack wants a grant for it. */
  hostPath?: string | null;
  /** A ConfigMap, instead. */
  configMap?: string | null;
  /** A Secret, instead. */
  secret?: string | null;
  /** Mounts this key of the ConfigMap or Secret as one file, and no directory. */
  key?: string | null;
  /** Makes the files of the ConfigMap or Secret executable. Default: `false`. */
  executable?: boolean | string | null;
  /** Only a host path can be writable. Default: `true`. */
  readOnly?: boolean | string | null;
  /** Which containers get it, init containers too. Default: `["libvirt"]`. */
  containers?: ("libvirt" | "certificates" | "gate")[] | null;
}

export interface PoolsLibvirtSettings {
  /** Options laid over the program's own, checked against the release. */
  conf?: PoolsLibvirtConfSettings | null;
  /** The same, for options that the catalogue lacks. */
  uncheckedConf?: PoolsLibvirtConfSettings | null;
  /** Page sizes that the node must have reserved and mounted for guests. */
  hugepages?: string[] | null;
  /** Lets libvirt hand the node's devices to guests. `nova.pci` and `nova.mediatedDevices` turn it on. Default: `false`. */
  hostDevices?: boolean | string | null;
  /** How long guests get to shut down when their node does. Then they are switched off. Default: `120`. */
  shutdownSeconds?: number | string | null;
  /** How long a starting pod waits for any one thing before it fails with the reason and tries again. Default: `120`. */
  waitSeconds?: number | string | null;
  /** For the daemon's own container. Default: `{"requests":{"cpu":"100m","memory":"128Mi"}}`. */
  resources?: PoolsLibvirtResourcesSettings | null;
  /** The pod's priority class. Default: `"system-node-critical"`. */
  priorityClassName?: string | null;
  /** More volumes, by a name of your choice. */
  extraMounts?: Record<string, PoolsLibvirtExtraMountsSettings | null | undefined> | null;
  /** More environment variables for the daemon's own container. */
  env?: Record<string, string | PoolsControlPlaneTransportUrlSettings | PoolsControlPlaneCaSettings | null | undefined> | null;
  /** More labels for the pods. */
  podLabels?: Record<string, string | null | undefined> | null;
  /** More annotations for the pods. */
  podAnnotations?: Record<string, string | null | undefined> | null;
}

export interface PoolsNovaCpuSettings {
  /** `host-model` on KVM, if left out. */
  mode?: "host-model" | "host-passthrough" | "custom" | "none" | null;
  /** For the mode `custom`: the oldest first. */
  models?: string[] | null;
  /** Flags to add to the model, or with `-` to take from it. */
  extraFlags?: string[] | null;
  /** The CPUs for pinned guests. */
  dedicatedSet?: string | null;
  /** The CPUs for all other guests. */
  sharedSet?: string | null;
  /** Lets guests run hypervisors. The node's KVM module must allow it. Default: `false`. */
  nested?: boolean | string | null;
}

export interface PoolsNovaAllocationRatiosSettings {
  /** Virtual CPUs for each shared one. */
  cpu?: number | string | null;
  /** Guests' memory for each byte of the node's. */
  ram?: number | string | null;
  /** Guests' disk for each byte of the node's. */
  disk?: number | string | null;
}

export interface PoolsNovaPciDevicesSettings {
  /** Matches this vendor. */
  vendorId?: string | null;
  /** Matches this product. */
  productId?: string | null;
  /** Matches these addresses. */
  address?: string | null;
  /** Matches this network interface's virtual functions, instead. */
  interface?: string | null;
  /** Makes the devices SR-IOV ports on this network. */
  physicalNetwork?: string | null;
  /** Lets guests change their port's address and mode. */
  trusted?: boolean | string | null;
  /** What Placement counts them as. */
  resourceClass?: string | null;
  /** Their traits in Placement. */
  traits?: string[] | null;
  /** Off for devices that the node itself binds to a VFIO driver. */
  managed?: boolean | string | null;
  /** Lets guests with one migrate live. The device's driver must be able to. */
  liveMigratable?: boolean | string | null;
  /** For virtual functions whose ports a DPU manages. */
  remoteManaged?: boolean | string | null;
  /** Keeps a device reserved after its guest, until you have cleaned it. Default: `false`. */
  oneTimeUse?: boolean | string | null;
}

export interface PoolsNovaPciAliasesSettings {
  /** The devices' vendor. */
  vendorId?: string | null;
  /** The devices' product. */
  productId?: string | null;
  /** Their class in Placement, beside those two or in their place. */
  resourceClass?: string | null;
  /** The traits that they must have in Placement. */
  traits?: string[] | null;
  /** Whether they must be live-migratable, or must not. */
  liveMigratable?: boolean | string | null;
  /** Needed for a device that can do SR-IOV. */
  deviceType?: "type-PCI" | "type-PF" | "type-VF" | null;
  /** How near the guest's CPUs it must be. */
  numaPolicy?: "required" | "preferred" | "legacy" | "socket" | null;
}

export interface PoolsNovaPciSettings {
  /** The devices that guests may get, by a name of your choice. */
  devices?: Record<string, PoolsNovaPciDevicesSettings | null | undefined> | null;
  /** The names by which flavors ask for them. nova's API needs the same. */
  aliases?: Record<string, PoolsNovaPciAliasesSettings | null | undefined> | null;
}

export interface PoolsNovaMediatedDevicesSettings {
  /** The devices that offer this type. */
  addresses?: string[] | null;
  /** How many of this type the node may make. */
  maxInstances?: number | string | null;
  /** What Placement counts them as. `VGPU`, if left out. */
  resourceClass?: string | null;
}

export interface PoolsNovaDisksSettings {
  /** `local` is qcow2 files in /var/lib/nova, and `raw` is raw files there. Default: `"local"`. */
  type?: "local" | "raw" | "lvm" | "ceph" | null;
  /** For the type `lvm`: the node's volume group. */
  volumeGroup?: string | null;
  /** For the type `ceph`: the entry of `ceph` to use. */
  ceph?: string | null;
  /** For the type `ceph`: the RBD pool. Default: `"vms"`. */
  pool?: string | null;
}

export interface PoolsNovaVolumesSettings {
  /** Through the node's own iscsid and initiator name. Default: `false`. */
  iscsi?: boolean | string | null;
  /** Through the node's own multipathd. Default: `false`. */
  multipath?: boolean | string | null;
  /** Through the node's own HBAs. Default: `false`. */
  fibreChannel?: boolean | string | null;
  /** NVMe over Fabrics, through the node's own `nvme` and host NQN. Default: `false`. */
  nvme?: boolean | string | null;
  /** Mounted by nova, where libvirt sees it. Default: `false`. */
  nfs?: boolean | string | null;
}

export interface PoolsNovaExtraMountsSettings {
  /** Where the containers see it. */
  mountPath?: string | null;
  /** A directory or file on the node. The policy pack wants a grant for it. */
  hostPath?: string | null;
  /** A ConfigMap, instead. */
  configMap?: string | null;
  /** A Secret, instead. */
  secret?: string | null;
  /** Mounts this key of the ConfigMap or Secret as one file, and no directory. */
  key?: string | null;
  /** Makes the files of the ConfigMap or Secret executable. Default: `false`. */
  executable?: boolean | string | null;
  /** Only a host path can be writable. Default: `true`. */
  readOnly?: boolean | string | null;
  /** Which containers get it, init containers too. Default: `["nova-compute"]`. */
  containers?: ("nova-compute" | "sshd" | "gate")[] | null;
}

export interface PoolsNovaSettings {
  /** The CPU that guests see, and the node's CPUs that they run on. */
  cpu?: PoolsNovaCpuSettings | null;
  /** Memory kept for the node itself. nova's own 512 is too little for a Kubernetes node. */
  reservedMemoryMiB?: number | string | null;
  /** How far to overcommit. Without a ratio, a node keeps the last one that it had. */
  allocationRatios?: PoolsNovaAllocationRatiosSettings | null;
  /** PCI passthrough and SR-IOV. */
  pci?: PoolsNovaPciSettings | null;
  /** Virtual GPUs and the like, by type, such as `nvidia-35`. */
  mediatedDevices?: Record<string, PoolsNovaMediatedDevicesSettings | null | undefined> | null;
  /** Emulated TPMs. The cloud needs Barbican. Default: `false`. */
  vtpm?: boolean | string | null;
  /** Where guests' own disks are. */
  disks?: PoolsNovaDisksSettings | null;
  /** The kinds of Cinder volume, other than Ceph's, that guests may attach. */
  volumes?: PoolsNovaVolumesSettings | null;
  /** Traits of the hosts in Placement, which a flavor or an image can ask for. */
  traits?: string[] | null;
  /** Host aggregates that the hosts join. Hosts leave those that the stack added and no longer lists. */
  aggregates?: string[] | null;
  /** Options of nova.conf by section, checked against the release. */
  conf?: Record<string, Record<string, string | number | boolean | (string | number | boolean)[] | null | undefined> | null | undefined> | null;
  /** The same, for options that the catalogue lacks. */
  uncheckedConf?: Record<string, Record<string, string | number | boolean | (string | number | boolean)[] | null | undefined> | null | undefined> | null;
  /** The same again, unchecked too, for values that are credentials. */
  secretConf?: Record<string, Record<string, Input<string> | PoolsControlPlaneTransportUrlSettings | null | undefined> | null | undefined> | null;
  /** How long a starting pod waits for any one thing before it fails with the reason and tries again. Default: `120`. */
  waitSeconds?: number | string | null;
  /** For the daemon's own container. Default: `{"requests":{"cpu":"200m","memory":"256Mi"}}`. */
  resources?: PoolsLibvirtResourcesSettings | null;
  /** The pod's priority class. Default: `"system-node-critical"`. */
  priorityClassName?: string | null;
  /** More volumes, by a name of your choice. */
  extraMounts?: Record<string, PoolsNovaExtraMountsSettings | null | undefined> | null;
  /** More environment variables for the daemon's own container. */
  env?: Record<string, string | PoolsControlPlaneTransportUrlSettings | PoolsControlPlaneCaSettings | null | undefined> | null;
  /** More labels for the pods. */
  podLabels?: Record<string, string | null | undefined> | null;
  /** More annotations for the pods. */
  podAnnotations?: Record<string, string | null | undefined> | null;
}

export interface PoolsRolloutSettings {
  /** Leaves outdated pods running until `computectl roll`. Default: `false`. */
  manual?: boolean | string | null;
  /** The most hypervisors that restart together, over all pools. A pool can only lower its own part. Default: `1`. */
  nodesAtOnce?: number | string | null;
  /** How long a restarted node must stay healthy before another takes its place. Default: `60`. */
  settleSeconds?: number | string | null;
  /** How long one pod may wait for its images, for a migration to end, and to be replaced and become ready: each anew. Default: `900`. */
  timeoutSeconds?: number | string | null;
}

export interface PoolsSettings {
  /** Pools whose settings lie under this one's, the last of them highest. */
  extends?: string[] | null;
  /** The pool is only there to be extended, and has no DaemonSets. */
  abstract?: boolean | string | null;
  /** All of `images` that runs on a hypervisor. */
  images?: PoolsImagesSettings | null;
  /** What the pool's nodes are like. */
  nodes?: PoolsNodesSettings | null;
  /** Replaces `nodes.tolerations`. */
  tolerations?: Toleration[] | null;
  /** The OpenStack release. It picks the default images and the options that exist. Default: `"2025.2"`. */
  release?: "2025.1" | "2025.2" | "2026.1" | null;
  /** Neutron's backend, and which address of a node serves what. */
  network?: PoolsNetworkSettings | null;
  /** The cloud to join. Without it, the stack has no hypervisors. */
  controlPlane?: PoolsControlPlaneSettings | null;
  /** libvirtd and QEMU. */
  libvirt?: PoolsLibvirtSettings | null;
  /** nova-compute. */
  nova?: PoolsNovaSettings | null;
  /** How `pulumi up` restarts outdated pods. */
  rollout?: PoolsRolloutSettings | null;
}

/** The arguments of ComputeStack. */
export interface ComputeStackArgs {
  /** YAML files whose settings lie under these, relative to the file that names them. */
  include?: string[];
  /** Where the stack goes. */
  cluster: ClusterSettings | ClusterRenderToSettings;
  /** Makes the namespace, protected. Otherwise it must exist. Default: `false`. */
  createNamespace?: boolean | string;
  /** Where everything goes: the control plane's namespace. Default: `"openstack"`. */
  namespace?: string;
  /** The OpenStack release. It picks the default images and the options that exist. Default: `"2025.2"`. */
  release?: "2025.1" | "2025.2" | "2026.1";
  /** Atmosphere's public images by default. */
  images?: ImagesSettings;
  /** Which nodes are hypervisors, and what they are like. */
  nodes?: NodesSettings;
  /** Neutron's backend, and which address of a node serves what. */
  network?: NetworkSettings;
  /** What a chart's nodes and guests cannot follow. Off only for a takeover. */
  security?: SecuritySettings;
  /** The cloud to join. Without it, the stack has no hypervisors. */
  controlPlane?: ControlPlaneSettings;
  /** Who signs the hypervisors' certificates. */
  issuers?: IssuersSettings;
  /** One entry for each Ceph credential, on any number of clusters. */
  ceph?: Record<string, CephSettings>;
  /** SSH between hypervisors, for resize and cold migration. */
  ssh?: SshSettings;
  /** libvirtd and QEMU. */
  libvirt?: LibvirtSettings;
  /** nova-compute. */
  nova?: NovaSettings;
  /** How `pulumi up` restarts outdated pods. */
  rollout?: RolloutSettings;
  /** Metrics, alerts and a dashboard. */
  monitoring?: MonitoringSettings;
  /** Virtual addresses. */
  keepalived?: KeepalivedSettings;
  /** Overrides hard stops: the old value of each fact that may change. */
  allowChangeFrom?: Record<string, string | number | boolean>;
  /** Overrides for the nodes whose pool label has this value. */
  pools?: Record<string, PoolsSettings | null | undefined>;
}

/** The arguments of CephSecrets. */
export interface CephSecretsArgs {
  /** Where everything goes: the control plane's namespace. Default: `"openstack"`. */
  namespace?: string;
  /** One entry for each Ceph credential, on any number of clusters. */
  ceph: Record<string, CephSettings>;
}

/** The arguments of Issuers. */
export interface IssuersArgs {
  /** Where everything goes: the control plane's namespace. Default: `"openstack"`. */
  namespace?: string;
  /** Who signs the hypervisors' certificates. */
  issuers?: IssuersSettings;
}

/** The arguments of Keepalived. */
export interface KeepalivedArgs {
  /** Where everything goes: the control plane's namespace. Default: `"openstack"`. */
  namespace?: string;
  /** Atmosphere's public images by default. */
  images?: ImagesSettings;
  /** Neutron's backend, and which address of a node serves what. */
  network?: NetworkSettings;
  /** Virtual addresses. */
  keepalived: KeepalivedSettings;
}

export interface LibvirtIssuersSettings {
  /** The issuer for libvirt's API and for migrations. */
  api: IssuerReference;
  /** The issuer for consoles. */
  vnc: IssuerReference;
  /** How long a node's certificates live. They are renewed with a third of that left. Default: `"720h"`. */
  certificateDuration?: string;
}

export interface LibvirtCephSettings {
  /** The Ceph user, without "client.". */
  user: string;
  /** The libvirt secret's UUID. */
  uuid: Input<string>;
  /** Where the user's key is. */
  key: SecretReference;
  /** The text of ceph.conf, or a reference to it. */
  conf: string | ConfigMapReference;
}

export interface LibvirtPoolsSettings {
  /** Pools whose settings lie under this one's, the last of them highest. */
  extends?: string[] | null;
  /** The pool is only there to be extended, and has no DaemonSets. */
  abstract?: boolean | string | null;
  /** All of `images` that runs on a hypervisor. */
  images?: PoolsImagesSettings | null;
  /** What the pool's nodes are like. */
  nodes?: PoolsNodesSettings | null;
  /** Replaces `nodes.tolerations`. */
  tolerations?: Toleration[] | null;
  /** The OpenStack release. It picks the default images and the options that exist. Default: `"2025.2"`. */
  release?: "2025.1" | "2025.2" | "2026.1" | null;
  /** Neutron's backend, and which address of a node serves what. */
  network?: PoolsNetworkSettings | null;
  /** libvirtd and QEMU. */
  libvirt?: PoolsLibvirtSettings | null;
}

/** The arguments of Libvirt. */
export interface LibvirtArgs {
  /** Where everything goes: the control plane's namespace. Default: `"openstack"`. */
  namespace?: string;
  /** The OpenStack release. It picks the default images and the options that exist. Default: `"2025.2"`. */
  release?: "2025.1" | "2025.2" | "2026.1";
  /** Atmosphere's public images by default. */
  images?: ImagesSettings;
  /** Which nodes are hypervisors, and what they are like. */
  nodes?: NodesSettings;
  /** Neutron's backend, and which address of a node serves what. */
  network?: NetworkSettings;
  /** What a chart's nodes and guests cannot follow. Off only for a takeover. */
  security?: SecuritySettings;
  /** libvirtd and QEMU. */
  libvirt?: LibvirtSettings;
  /** The `signers` of an Issuers, or issuers of your own. */
  issuers: LibvirtIssuersSettings;
  /** The `clients` of a CephSecrets. */
  ceph?: Record<string, LibvirtCephSettings>;
  /** Overrides for the nodes whose pool label has this value. */
  pools?: Record<string, LibvirtPoolsSettings | null | undefined>;
}

export interface MonitoringVipsInstancesSettings {
  /** Where the holder has them. */
  interface: string;
  /** Without a prefix length. */
  addresses: string[];
}

export interface MonitoringVipsSettings {
  /** The nodes that may hold them. */
  nodeSelector: Record<string, string>;
  /** For the pods that watch them. */
  tolerations?: Toleration[];
  /** By the name of their VRRP instance. */
  instances: Record<string, MonitoringVipsInstancesSettings>;
}

/** The arguments of Monitoring. */
export interface MonitoringArgs {
  /** Where everything goes: the control plane's namespace. Default: `"openstack"`. */
  namespace?: string;
  /** Atmosphere's public images by default. */
  images?: ImagesSettings;
  /** Which nodes are hypervisors, and what they are like. */
  nodes?: NodesSettings;
  /** Metrics, alerts and a dashboard. */
  monitoring?: MonitoringSettings;
  /** The virtual addresses to watch. */
  vips?: MonitoringVipsSettings;
}

export interface NovaComputePoolsSettings {
  /** Pools whose settings lie under this one's, the last of them highest. */
  extends?: string[] | null;
  /** The pool is only there to be extended, and has no DaemonSets. */
  abstract?: boolean | string | null;
  /** All of `images` that runs on a hypervisor. */
  images?: PoolsImagesSettings | null;
  /** What the pool's nodes are like. */
  nodes?: PoolsNodesSettings | null;
  /** Replaces `nodes.tolerations`. */
  tolerations?: Toleration[] | null;
  /** The OpenStack release. It picks the default images and the options that exist. Default: `"2025.2"`. */
  release?: "2025.1" | "2025.2" | "2026.1" | null;
  /** Neutron's backend, and which address of a node serves what. */
  network?: PoolsNetworkSettings | null;
  /** The cloud to join. */
  controlPlane?: PoolsControlPlaneSettings | null;
  /** nova-compute. */
  nova?: PoolsNovaSettings | null;
}

/** The arguments of NovaCompute. */
export interface NovaComputeArgs {
  /** Where everything goes: the control plane's namespace. Default: `"openstack"`. */
  namespace?: string;
  /** The OpenStack release. It picks the default images and the options that exist. Default: `"2025.2"`. */
  release?: "2025.1" | "2025.2" | "2026.1";
  /** Atmosphere's public images by default. */
  images?: ImagesSettings;
  /** Which nodes are hypervisors, and what they are like. */
  nodes?: NodesSettings;
  /** Neutron's backend, and which address of a node serves what. */
  network?: NetworkSettings;
  /** What a chart's nodes and guests cannot follow. Off only for a takeover. */
  security?: SecuritySettings;
  /** The cloud to join. */
  controlPlane: ControlPlaneSettings;
  /** SSH between hypervisors, for resize and cold migration. */
  ssh?: SshSettings;
  /** nova-compute. */
  nova?: NovaSettings;
  /** The `clients` of a CephSecrets. */
  ceph?: Record<string, LibvirtCephSettings>;
  /** Overrides for the nodes whose pool label has this value. */
  pools?: Record<string, NovaComputePoolsSettings | null | undefined>;
}
