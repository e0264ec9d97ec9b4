// The argument types that 0.2.0 published. If the type check fails here, a program that compiled then no longer does.
import type { Input } from "@pulumi/pulumi";
import type * as today from "../../components";

type TakenBy<Component extends abstract new (name: string, args: never) => unknown> =
  ConstructorParameters<Component>[1];
type Fits<Released extends Current, Current> = Released;

export type StillAccepted = [
  Fits<CephSecretsArgs, today.CephSecretsArgs & TakenBy<typeof today.CephSecrets>>,
  Fits<ComputeStackArgs, today.ComputeStackArgs & TakenBy<typeof today.ComputeStack>>,
  Fits<IssuersArgs, today.IssuersArgs & TakenBy<typeof today.Issuers>>,
  Fits<KeepalivedArgs, today.KeepalivedArgs & TakenBy<typeof today.Keepalived>>,
  Fits<LibvirtArgs, today.LibvirtArgs & TakenBy<typeof today.Libvirt>>,
  Fits<MonitoringArgs, today.MonitoringArgs & TakenBy<typeof today.Monitoring>>,
  Fits<NovaComputeArgs, today.NovaComputeArgs & TakenBy<typeof today.NovaCompute>>,
];

export interface ClusterSettings {
  context: Input<string>;
  kubeconfig?: Input<string>;
}

export interface ClusterRenderToSettings {
  renderTo: string;
}

export interface ImagesSettings {
  mirror?: string;
  libvirt?: string;
  nova?: string;
  ssh?: string;
  exporter?: string;
  metrics?: string;
  pullPolicy?: "IfNotPresent" | "Always" | "Never";
  pullSecrets?: string[];
  keepalived?: string;
  keepalivedGate?: string;
}

export interface Toleration {
  key?: string;
  operator?: "Equal" | "Exists";
  value?: string;
  effect?: "NoSchedule" | "PreferNoSchedule" | "NoExecute";
}

export interface NodesSettings {
  selector?: Record<string, string>;
  poolLabel?: string;
  zoneLabel?: string;
  availabilityZones?: boolean | string;
  drainGuard?: boolean | string;
  tolerations?: Toleration[];
  hostName?: "fqdn" | "short";
  virtType?: "kvm" | "qemu";
  uid?: number | string;
  gid?: number | string;
}

export interface NetworkAgentSettings {
  wait?: boolean | string;
  selector?: Record<string, string>;
  namespace?: string;
}

export interface NetworkAddressSettings {
  interface?: string;
  cidr?: string;
}

export interface NetworkSettings {
  backend?: "ovs" | "ovn" | "none";
  agent?: NetworkAgentSettings;
  address?: NetworkAddressSettings;
  migration?: NetworkAddressSettings;
}

export interface SecuritySettings {
  migrationTls?: boolean | string;
  consoleTls?: boolean | string;
  consoleClientChecks?: boolean | string;
  sshHostKeyChecks?: boolean | string;
}

export interface SecretReference {
  secret: string;
  key: string;
}

export interface ControlPlaneTransportCertificateSettings {
  secret: string;
}

export interface ControlPlaneKeystoneSettings {
  secret: string;
}

export interface ControlPlaneKeystoneAuthUrlSettings {
  authUrl: string;
  username?: string;
  password: Input<string> | SecretReference;
  projectName?: string;
  userDomainName?: string;
  projectDomainName?: string;
  regionName?: string;
}

export interface ConfigMapReference {
  configMap: string;
  key: string;
}

export interface ControlPlaneSettings {
  profile?: "atmosphere" | "openstack-helm" | "custom";
  consoleType?: "vnc" | "spice" | "none";
  consoleUrl?: string;
  serialConsoleUrl?: string;
  transportUrl?: Input<string> | SecretReference;
  transportCertificate?: ControlPlaneTransportCertificateSettings;
  keystone?: ControlPlaneKeystoneSettings | ControlPlaneKeystoneAuthUrlSettings;
  services?: string[];
  ca?: ConfigMapReference | SecretReference;
}

export interface IssuerReference {
  name: string;
  kind?: string;
  group?: string;
}

export interface IssuersCaSettings {
  duration?: string;
  renewBefore?: string;
}

export interface IssuersSettings {
  api?: IssuerReference;
  vnc?: IssuerReference;
  certificateDuration?: string;
  ca?: IssuersCaSettings;
  admissionPolicy?: boolean | string;
}

export interface CephConfSettings {
  monitors: string[];
}

export interface CephSettings {
  user: string;
  key: Input<string> | SecretReference;
  conf: ConfigMapReference | CephConfSettings;
  uuid?: Input<string>;
}

export interface SshSettings {
  port?: number | string;
  hostKey?: Input<string> | SecretReference;
  clientKey?: Input<string> | SecretReference;
}

export interface LibvirtConfSettings {
  libvirtd?: Record<string, string | number | boolean | (string | number | boolean)[] | undefined>;
  qemu?: Record<string, string | number | boolean | (string | number | boolean)[] | undefined>;
}

export interface Amounts {
  cpu?: string | number;
  memory?: string | number;
}

export interface Resources {
  requests?: Amounts;
  limits?: Amounts;
}

export interface LibvirtExtraMountsSettings {
  mountPath: string;
  hostPath?: string;
  configMap?: string;
  secret?: string;
  key?: string;
  executable?: boolean | string;
  readOnly?: boolean | string;
  containers?: ("libvirt" | "certificates" | "gate")[];
}

export interface LibvirtSettings {
  conf?: LibvirtConfSettings;
  uncheckedConf?: LibvirtConfSettings;
  hugepages?: string[];
  hostDevices?: boolean | string;
  shutdownSeconds?: number | string;
  waitSeconds?: number | string;
  resources?: Resources;
  priorityClassName?: string;
  extraMounts?: Record<string, LibvirtExtraMountsSettings>;
  env?: Record<string, string | SecretReference | ConfigMapReference>;
  podLabels?: Record<string, string>;
  podAnnotations?: Record<string, string>;
}

export interface NovaCpuSettings {
  mode?: "host-model" | "host-passthrough" | "custom" | "none";
  models?: string[];
  extraFlags?: string[];
  dedicatedSet?: string;
  sharedSet?: string;
  nested?: boolean | string;
}

export interface NovaAllocationRatiosSettings {
  cpu?: number | string;
  ram?: number | string;
  disk?: number | string;
}

export interface NovaPciDevicesSettings {
  vendorId?: string;
  productId?: string;
  address?: string;
  interface?: string;
  physicalNetwork?: string;
  trusted?: boolean | string;
  resourceClass?: string;
  traits?: string[];
  managed?: boolean | string;
  liveMigratable?: boolean | string;
  remoteManaged?: boolean | string;
  oneTimeUse?: boolean | string;
}

export interface NovaPciAliasesSettings {
  vendorId?: string;
  productId?: string;
  resourceClass?: string;
  traits?: string[];
  liveMigratable?: boolean | string;
  deviceType?: "type-PCI" | "type-PF" | "type-VF";
  numaPolicy?: "required" | "preferred" | "legacy" | "socket";
}

export interface NovaPciSettings {
  devices?: Record<string, NovaPciDevicesSettings>;
  aliases?: Record<string, NovaPciAliasesSettings>;
}

export interface NovaMediatedDevicesSettings {
  addresses: string[];
  maxInstances?: number | string;
  resourceClass?: string;
}

export interface NovaDisksSettings {
  type?: "local" | "raw" | "lvm" | "ceph";
  volumeGroup?: string;
  ceph?: string;
  pool?: string;
}

export interface NovaVolumesSettings {
  iscsi?: boolean | string;
  multipath?: boolean | string;
  fibreChannel?: boolean | string;
  nvme?: boolean | string;
  nfs?: boolean | string;
}

export interface NovaExtraMountsSettings {
  mountPath: string;
  hostPath?: string;
  configMap?: string;
  secret?: string;
  key?: string;
  executable?: boolean | string;
  readOnly?: boolean | string;
  containers?: ("nova-compute" | "sshd" | "gate")[];
}

export interface NovaSettings {
  cpu?: NovaCpuSettings;
  reservedMemoryMiB?: number | string;
  allocationRatios?: NovaAllocationRatiosSettings;
  pci?: NovaPciSettings;
  mediatedDevices?: Record<string, NovaMediatedDevicesSettings>;
  vtpm?: boolean | string;
  disks?: NovaDisksSettings;
  volumes?: NovaVolumesSettings;
  traits?: string[];
  aggregates?: string[];
  conf?: Record<string, Record<string, string | number | boolean | (string | number | boolean)[] | undefined>>;
  uncheckedConf?: Record<string, Record<string, string | number | boolean | (string | number | boolean)[] | undefined>>;
  secretConf?: Record<string, Record<string, Input<string> | SecretReference>>;
  waitSeconds?: number | string;
  resources?: Resources;
  priorityClassName?: string;
  extraMounts?: Record<string, NovaExtraMountsSettings>;
  env?: Record<string, string | SecretReference | ConfigMapReference>;
  podLabels?: Record<string, string>;
  podAnnotations?: Record<string, string>;
}

export interface RolloutSettings {
  manual?: boolean | string;
  nodesAtOnce?: number | string;
  settleSeconds?: number | string;
  timeoutSeconds?: number | string;
}

export interface MonitoringExporterExtraMountsSettings {
  mountPath: string;
  hostPath?: string;
  configMap?: string;
  secret?: string;
  key?: string;
  executable?: boolean | string;
  readOnly?: boolean | string;
  containers?: "exporter"[];
}

export interface MonitoringExporterSettings {
  enabled?: boolean | string;
  port?: number | string;
  resources?: Resources;
  priorityClassName?: string;
  extraMounts?: Record<string, MonitoringExporterExtraMountsSettings>;
  env?: Record<string, string | SecretReference | ConfigMapReference>;
  podLabels?: Record<string, string>;
  podAnnotations?: Record<string, string>;
}

export interface MonitoringPrometheusSettings {
  enabled?: boolean | string;
  labels?: Record<string, string>;
  vipPort?: number | string;
}

export interface MonitoringSettings {
  exporter?: MonitoringExporterSettings;
  prometheus?: MonitoringPrometheusSettings;
}

export interface KeepalivedInstancesHealthCheckSettings {
  command: string[];
  intervalSeconds?: number | string;
  fall?: number | string;
  rise?: number | string;
}

export interface KeepalivedInstancesSettings {
  interface: string;
  routerId: number | string;
  addresses: string[];
  peers?: string[];
  priority?: number | string;
  version?: number | string;
  advertSeconds?: number | string;
  password?: Input<string> | SecretReference;
  healthCheck?: KeepalivedInstancesHealthCheckSettings;
}

export interface KeepalivedExtraMountsSettings {
  mountPath: string;
  hostPath?: string;
  configMap?: string;
  secret?: string;
  key?: string;
  executable?: boolean | string;
  readOnly?: boolean | string;
  containers?: ("keepalived" | "gate")[];
}

export interface KeepalivedSettings {
  nodeSelector?: Record<string, string>;
  tolerations?: Toleration[];
  instances: Record<string, KeepalivedInstancesSettings>;
  waitForNetworkAgent?: boolean | string;
  waitSeconds?: number | string;
  resources?: Resources;
  priorityClassName?: string;
  extraMounts?: Record<string, KeepalivedExtraMountsSettings>;
  env?: Record<string, string | SecretReference | ConfigMapReference>;
  podLabels?: Record<string, string>;
  podAnnotations?: Record<string, string>;
}

export interface PoolsImagesSettings {
  mirror?: string | null;
  libvirt?: string | null;
  nova?: string | null;
  ssh?: string | null;
  exporter?: string | null;
  metrics?: string | null;
  pullPolicy?: "IfNotPresent" | "Always" | "Never" | null;
  pullSecrets?: string[] | null;
}

export interface PoolsNodesSettings {
  virtType?: "kvm" | "qemu" | null;
}

export interface PoolsNetworkAgentSettings {
  wait?: boolean | string | null;
  selector?: Record<string, string | null | undefined> | null;
  namespace?: string | null;
}

export interface PoolsNetworkAddressSettings {
  interface?: string | null;
  cidr?: string | null;
}

export interface PoolsNetworkSettings {
  backend?: "ovs" | "ovn" | "none" | null;
  agent?: PoolsNetworkAgentSettings | null;
  address?: PoolsNetworkAddressSettings | null;
  migration?: PoolsNetworkAddressSettings | null;
}

export interface PoolsControlPlaneTransportUrlSettings {
  secret?: string | null;
  key?: string | null;
}

export interface PoolsControlPlaneTransportCertificateSettings {
  secret?: string | null;
}

export interface PoolsControlPlaneKeystoneSettings {
  secret?: string | null;
}

export interface PoolsControlPlaneKeystoneAuthUrlSettings {
  authUrl?: string | null;
  username?: string | null;
  password?: Input<string> | PoolsControlPlaneTransportUrlSettings | null;
  projectName?: string | null;
  userDomainName?: string | null;
  projectDomainName?: string | null;
  regionName?: string | null;
}

export interface PoolsControlPlaneCaSettings {
  configMap?: string | null;
  key?: string | null;
}

export interface PoolsControlPlaneSettings {
  profile?: "atmosphere" | "openstack-helm" | "custom" | null;
  consoleType?: "vnc" | "spice" | "none" | null;
  consoleUrl?: string | null;
  serialConsoleUrl?: string | null;
  transportUrl?: Input<string> | PoolsControlPlaneTransportUrlSettings | null;
  transportCertificate?: PoolsControlPlaneTransportCertificateSettings | null;
  keystone?: PoolsControlPlaneKeystoneSettings | PoolsControlPlaneKeystoneAuthUrlSettings | null;
  services?: string[] | null;
  ca?: PoolsControlPlaneCaSettings | PoolsControlPlaneTransportUrlSettings | null;
}

export interface PoolsLibvirtConfSettings {
  libvirtd?: Record<string, string | number | boolean | (string | number | boolean)[] | null | undefined> | null;
  qemu?: Record<string, string | number | boolean | (string | number | boolean)[] | null | undefined> | null;
}

export interface PoolsLibvirtResourcesRequestsSettings {
  cpu?: string | number | null;
  memory?: string | number | null;
}

export interface PoolsLibvirtResourcesSettings {
  requests?: PoolsLibvirtResourcesRequestsSettings | null;
  limits?: PoolsLibvirtResourcesRequestsSettings | null;
}

export interface PoolsLibvirtExtraMountsSettings {
  mountPath?: string | null;
  hostPath?: string | null;
  configMap?: string | null;
  secret?: string | null;
  key?: string | null;
  executable?: boolean | string | null;
  readOnly?: boolean | string | null;
  containers?: ("libvirt" | "certificates" | "gate")[] | null;
}

export interface PoolsLibvirtSettings {
  conf?: PoolsLibvirtConfSettings | null;
  uncheckedConf?: PoolsLibvirtConfSettings | null;
  hugepages?: string[] | null;
  hostDevices?: boolean | string | null;
  shutdownSeconds?: number | string | null;
  waitSeconds?: number | string | null;
  resources?: PoolsLibvirtResourcesSettings | null;
  priorityClassName?: string | null;
  extraMounts?: Record<string, PoolsLibvirtExtraMountsSettings | null | undefined> | null;
  env?: Record<
    string,
    string | PoolsControlPlaneTransportUrlSettings | PoolsControlPlaneCaSettings | null | undefined
  > | null;
  podLabels?: Record<string, string | null | undefined> | null;
  podAnnotations?: Record<string, string | null | undefined> | null;
}

export interface PoolsNovaCpuSettings {
  mode?: "host-model" | "host-passthrough" | "custom" | "none" | null;
  models?: string[] | null;
  extraFlags?: string[] | null;
  dedicatedSet?: string | null;
  sharedSet?: string | null;
  nested?: boolean | string | null;
}

export interface PoolsNovaAllocationRatiosSettings {
  cpu?: number | string | null;
  ram?: number | string | null;
  disk?: number | string | null;
}

export interface PoolsNovaPciDevicesSettings {
  vendorId?: string | null;
  productId?: string | null;
  address?: string | null;
  interface?: string | null;
  physicalNetwork?: string | null;
  trusted?: boolean | string | null;
  resourceClass?: string | null;
  traits?: string[] | null;
  managed?: boolean | string | null;
  liveMigratable?: boolean | string | null;
  remoteManaged?: boolean | string | null;
  oneTimeUse?: boolean | string | null;
}

export interface PoolsNovaPciAliasesSettings {
  vendorId?: string | null;
  productId?: string | null;
  resourceClass?: string | null;
  traits?: string[] | null;
  liveMigratable?: boolean | string | null;
  deviceType?: "type-PCI" | "type-PF" | "type-VF" | null;
  numaPolicy?: "required" | "preferred" | "legacy" | "socket" | null;
}

export interface PoolsNovaPciSettings {
  devices?: Record<string, PoolsNovaPciDevicesSettings | null | undefined> | null;
  aliases?: Record<string, PoolsNovaPciAliasesSettings | null | undefined> | null;
}

export interface PoolsNovaMediatedDevicesSettings {
  addresses?: string[] | null;
  maxInstances?: number | string | null;
  resourceClass?: string | null;
}

export interface PoolsNovaDisksSettings {
  type?: "local" | "raw" | "lvm" | "ceph" | null;
  volumeGroup?: string | null;
  ceph?: string | null;
  pool?: string | null;
}

export interface PoolsNovaVolumesSettings {
  iscsi?: boolean | string | null;
  multipath?: boolean | string | null;
  fibreChannel?: boolean | string | null;
  nvme?: boolean | string | null;
  nfs?: boolean | string | null;
}

export interface PoolsNovaExtraMountsSettings {
  mountPath?: string | null;
  hostPath?: string | null;
  configMap?: string | null;
  secret?: string | null;
  key?: string | null;
  executable?: boolean | string | null;
  readOnly?: boolean | string | null;
  containers?: ("nova-compute" | "sshd" | "gate")[] | null;
}

export interface PoolsNovaSettings {
  cpu?: PoolsNovaCpuSettings | null;
  reservedMemoryMiB?: number | string | null;
  allocationRatios?: PoolsNovaAllocationRatiosSettings | null;
  pci?: PoolsNovaPciSettings | null;
  mediatedDevices?: Record<string, PoolsNovaMediatedDevicesSettings | null | undefined> | null;
  vtpm?: boolean | string | null;
  disks?: PoolsNovaDisksSettings | null;
  volumes?: PoolsNovaVolumesSettings | null;
  traits?: string[] | null;
  aggregates?: string[] | null;
  conf?: Record<
    string,
    Record<string, string | number | boolean | (string | number | boolean)[] | null | undefined> | null | undefined
  > | null;
  uncheckedConf?: Record<
    string,
    Record<string, string | number | boolean | (string | number | boolean)[] | null | undefined> | null | undefined
  > | null;
  secretConf?: Record<
    string,
    Record<string, Input<string> | PoolsControlPlaneTransportUrlSettings | null | undefined> | null | undefined
  > | null;
  waitSeconds?: number | string | null;
  resources?: PoolsLibvirtResourcesSettings | null;
  priorityClassName?: string | null;
  extraMounts?: Record<string, PoolsNovaExtraMountsSettings | null | undefined> | null;
  env?: Record<
    string,
    string | PoolsControlPlaneTransportUrlSettings | PoolsControlPlaneCaSettings | null | undefined
  > | null;
  podLabels?: Record<string, string | null | undefined> | null;
  podAnnotations?: Record<string, string | null | undefined> | null;
}

export interface PoolsRolloutSettings {
  manual?: boolean | string | null;
  nodesAtOnce?: number | string | null;
  settleSeconds?: number | string | null;
  timeoutSeconds?: number | string | null;
}

export interface PoolsSettings {
  extends?: string[] | null;
  abstract?: boolean | string | null;
  images?: PoolsImagesSettings | null;
  nodes?: PoolsNodesSettings | null;
  tolerations?: Toleration[] | null;
  release?: "2025.1" | "2025.2" | "2026.1" | null;
  network?: PoolsNetworkSettings | null;
  controlPlane?: PoolsControlPlaneSettings | null;
  libvirt?: PoolsLibvirtSettings | null;
  nova?: PoolsNovaSettings | null;
  rollout?: PoolsRolloutSettings | null;
}

export interface ComputeStackArgs {
  include?: string[];
  cluster: ClusterSettings | ClusterRenderToSettings;
  createNamespace?: boolean | string;
  namespace?: string;
  release?: "2025.1" | "2025.2" | "2026.1";
  images?: ImagesSettings;
  nodes?: NodesSettings;
  network?: NetworkSettings;
  security?: SecuritySettings;
  controlPlane?: ControlPlaneSettings;
  issuers?: IssuersSettings;
  ceph?: Record<string, CephSettings>;
  ssh?: SshSettings;
  libvirt?: LibvirtSettings;
  nova?: NovaSettings;
  rollout?: RolloutSettings;
  monitoring?: MonitoringSettings;
  keepalived?: KeepalivedSettings;
  allowChangeFrom?: Record<string, string | number | boolean>;
  pools?: Record<string, PoolsSettings | null | undefined>;
}

export interface CephSecretsArgs {
  namespace?: string;
  ceph: Record<string, CephSettings>;
}

export interface IssuersArgs {
  namespace?: string;
  issuers?: IssuersSettings;
}

export interface KeepalivedArgs {
  namespace?: string;
  images?: ImagesSettings;
  network?: NetworkSettings;
  keepalived: KeepalivedSettings;
}

export interface LibvirtIssuersSettings {
  api: IssuerReference;
  vnc: IssuerReference;
  certificateDuration?: string;
}

export interface LibvirtCephSettings {
  user: string;
  uuid: Input<string>;
  key: SecretReference;
  conf: string | ConfigMapReference;
}

export interface LibvirtPoolsSettings {
  extends?: string[] | null;
  abstract?: boolean | string | null;
  images?: PoolsImagesSettings | null;
  nodes?: PoolsNodesSettings | null;
  tolerations?: Toleration[] | null;
  release?: "2025.1" | "2025.2" | "2026.1" | null;
  network?: PoolsNetworkSettings | null;
  libvirt?: PoolsLibvirtSettings | null;
}

export interface LibvirtArgs {
  namespace?: string;
  release?: "2025.1" | "2025.2" | "2026.1";
  images?: ImagesSettings;
  nodes?: NodesSettings;
  network?: NetworkSettings;
  security?: SecuritySettings;
  libvirt?: LibvirtSettings;
  issuers: LibvirtIssuersSettings;
  ceph?: Record<string, LibvirtCephSettings>;
  pools?: Record<string, LibvirtPoolsSettings | null | undefined>;
}

export interface MonitoringVipsInstancesSettings {
  interface: string;
  addresses: string[];
}

export interface MonitoringVipsSettings {
  nodeSelector: Record<string, string>;
  tolerations?: Toleration[];
  instances: Record<string, MonitoringVipsInstancesSettings>;
}

export interface MonitoringArgs {
  namespace?: string;
  images?: ImagesSettings;
  nodes?: NodesSettings;
  monitoring?: MonitoringSettings;
  vips?: MonitoringVipsSettings;
}

export interface NovaComputePoolsSettings {
  extends?: string[] | null;
  abstract?: boolean | string | null;
  images?: PoolsImagesSettings | null;
  nodes?: PoolsNodesSettings | null;
  tolerations?: Toleration[] | null;
  release?: "2025.1" | "2025.2" | "2026.1" | null;
  network?: PoolsNetworkSettings | null;
  controlPlane?: PoolsControlPlaneSettings | null;
  nova?: PoolsNovaSettings | null;
}

export interface NovaComputeArgs {
  namespace?: string;
  release?: "2025.1" | "2025.2" | "2026.1";
  images?: ImagesSettings;
  nodes?: NodesSettings;
  network?: NetworkSettings;
  security?: SecuritySettings;
  controlPlane: ControlPlaneSettings;
  ssh?: SshSettings;
  nova?: NovaSettings;
  ceph?: Record<string, LibvirtCephSettings>;
  pools?: Record<string, NovaComputePoolsSettings | null | undefined>;
}
