// The argument types that 0.1.0 published. If the type check fails here, a program that compiled then no longer does.
import type { Output } from "@pulumi/pulumi";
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

type Switch = boolean | string;
type Amount = number | string;
type Option = string | number | boolean | (string | number | boolean)[] | undefined;
type Credential = string | Output<string> | SecretKey;

interface Mount<Container> {
  mountPath: string;
  hostPath?: string;
  configMap?: string;
  secret?: string;
  readOnly?: Switch;
  containers?: Container[];
}

interface ConfigMapKey {
  configMap: string;
  key: string;
}

interface Amounts {
  cpu?: Amount;
  memory?: Amount;
}

interface Resources {
  requests?: Amounts;
  limits?: Amounts;
}

interface LibvirtConf {
  qemu?: Record<string, Option>;
  libvirtd?: Record<string, Option>;
}

interface Libvirt {
  resources?: Resources;
  priorityClassName?: string;
  extraMounts?: Record<string, Mount<"libvirt" | "certificates" | "gate">>;
  conf?: LibvirtConf;
  uncheckedConf?: LibvirtConf;
  hugepages?: string[];
  hostDevices?: Switch;
  waitSeconds?: Amount;
}

interface Cpu {
  mode?: "custom" | "none" | "host-model" | "host-passthrough";
  models?: string[];
  extraFlags?: string[];
  dedicatedSet?: string;
  sharedSet?: string;
  nested?: Switch;
}

interface AllocationRatios {
  cpu?: Amount;
  ram?: Amount;
  disk?: Amount;
}

interface Devices {
  vendorId?: string;
  productId?: string;
  address?: string;
  interface?: string;
  physicalNetwork?: string;
  trusted?: Switch;
}

interface Aliases {
  vendorId: string;
  productId: string;
  deviceType?: "type-PCI" | "type-PF" | "type-VF";
  numaPolicy?: "required" | "preferred" | "legacy" | "socket";
}

interface Pci {
  devices?: Record<string, Devices>;
  aliases?: Record<string, Aliases>;
}

interface MediatedDevices {
  addresses: string[];
  maxInstances?: Amount;
}

interface Disks {
  type?: "ceph" | "local";
  ceph?: string;
  pool?: string;
}

interface Volumes {
  iscsi?: Switch;
  multipath?: Switch;
  nvme?: Switch;
  nfs?: Switch;
}

interface Nova {
  resources?: Resources;
  priorityClassName?: string;
  extraMounts?: Record<string, Mount<"nova-compute" | "sshd" | "gate">>;
  conf?: Record<string, Record<string, Option>>;
  uncheckedConf?: Record<string, Record<string, Option>>;
  secretConf?: Record<string, Record<string, Credential>>;
  waitSeconds?: Amount;
  cpu?: Cpu;
  reservedMemoryMiB?: Amount;
  allocationRatios?: AllocationRatios;
  pci?: Pci;
  mediatedDevices?: Record<string, MediatedDevices>;
  vtpm?: Switch;
  disks?: Disks;
  volumes?: Volumes;
}

interface Ssh {
  port?: Amount;
  hostKey?: Credential;
  clientKey?: Credential;
}

interface HealthCheck {
  command: string[];
  intervalSeconds?: Amount;
  fall?: Amount;
  rise?: Amount;
}

interface Instances {
  interface: string;
  routerId: Amount;
  addresses: string[];
  peers?: string[];
  priority?: Amount;
  version?: Amount;
  advertSeconds?: Amount;
  password?: Credential;
  healthCheck?: HealthCheck;
}

interface Toleration {
  key?: string;
  operator?: "Equal" | "Exists";
  value?: string;
  effect?: "NoSchedule" | "PreferNoSchedule" | "NoExecute";
}

interface Keepalived {
  instances: Record<string, Instances>;
  resources?: Resources;
  priorityClassName?: string;
  extraMounts?: Record<string, Mount<"keepalived" | "gate">>;
  nodeSelector?: Record<string, string>;
  tolerations?: Toleration[];
  waitForNetworkAgent?: Switch;
  waitSeconds?: Amount;
}

interface Keystone {
  authUrl: string;
  password: Credential;
  username?: string;
  projectName?: string;
  userDomainName?: string;
  projectDomainName?: string;
  regionName?: string;
}

interface SecretKey {
  secret: string;
  key: string;
}

interface Issuer {
  name: string;
  kind?: string;
  group?: string;
}

interface Ca {
  duration?: string;
  renewBefore?: string;
}

interface Issuers {
  api?: Issuer;
  vnc?: Issuer;
  certificateDuration?: string;
  ca?: Ca;
  admissionPolicy?: Switch;
}

interface Images {
  exporter?: string;
  keepalived?: string;
  keepalivedGate?: string;
  metrics?: string;
  pullPolicy?: "IfNotPresent" | "Always" | "Never";
  pullSecrets?: string[];
  libvirt?: string;
  nova?: string;
  ssh?: string;
  mirror?: string;
}

interface Rollout {
  manual?: Switch;
  nodesAtOnce?: Amount;
  timeoutSeconds?: Amount;
}

interface Exporter {
  resources?: Resources;
  priorityClassName?: string;
  extraMounts?: Record<string, Mount<"exporter">>;
  enabled?: Switch;
}

interface Prometheus {
  enabled?: Switch;
  labels?: Record<string, string>;
  vipPort?: Amount;
}

interface Monitoring {
  exporter?: Exporter;
  prometheus?: Prometheus;
}

interface Nodes {
  selector?: Record<string, string>;
  poolLabel?: string;
  tolerations?: Toleration[];
  hostName?: "fqdn" | "short";
  virtType?: "kvm" | "qemu";
  uid?: Amount;
  gid?: Amount;
}

interface AddressSource {
  interface?: string;
  cidr?: string;
}

interface Network {
  backend?: "ovs" | "ovn" | "none";
  address?: AddressSource;
  migration?: AddressSource;
}

interface Security {
  migrationTls?: Switch;
  consoleTls?: Switch;
  consoleClientChecks?: Switch;
  sshHostKeyChecks?: Switch;
}

interface ImagesOfPool {
  libvirt?: string;
  nova?: string;
  ssh?: string;
}

interface LibvirtOfPool extends Omit<Libvirt, "extraMounts"> {
  extraMounts?: Record<string, Partial<Mount<"libvirt" | "certificates" | "gate">> | undefined>;
}

interface PciOfPool {
  devices?: Record<string, Devices | undefined>;
  aliases?: Record<string, Partial<Aliases> | undefined>;
}

interface NovaOfPool extends Omit<
  Nova,
  "conf" | "uncheckedConf" | "extraMounts" | "secretConf" | "pci" | "mediatedDevices"
> {
  extraMounts?: Record<string, Partial<Mount<"nova-compute" | "sshd" | "gate">> | undefined>;
  secretConf?: Record<string, Record<string, string | Output<string> | Partial<SecretKey> | undefined> | undefined>;
  conf?: Record<string, Record<string, Option> | undefined>;
  uncheckedConf?: NovaOfPool["conf"];
  pci?: PciOfPool;
  mediatedDevices?: Record<string, Partial<MediatedDevices> | undefined>;
}

interface Ceph {
  user: string;
  uuid: string | Output<string>;
  key: SecretKey;
  conf: string | ConfigMapKey;
}

export interface CephSecretsArgs {
  ceph: Record<
    string,
    { user: string; key: Credential; conf: ConfigMapKey | { monitors: string[] }; uuid?: string | Output<string> }
  >;
  namespace?: string;
}

export interface ComputeStackArgs {
  libvirt?: Libvirt;
  nova?: Nova;
  ssh?: Ssh;
  keepalived?: Keepalived;
  namespace?: string;
  ceph?: Record<
    string,
    { user: string; key: Credential; conf: ConfigMapKey | { monitors: string[] }; uuid?: string | Output<string> }
  >;
  cluster: { context: string; kubeconfig?: string } | { renderTo: string };
  createNamespace?: Switch;
  controlPlane?: {
    profile?: "custom" | "atmosphere" | "openstack-helm";
    consoleType?: "none" | "vnc" | "spice";
    consoleUrl?: string;
    serialConsoleUrl?: string;
    transportUrl?: Credential;
    keystone?: { secret: string } | Keystone;
    services?: string[];
    ca?: ConfigMapKey | SecretKey;
  };
  issuers?: Issuers;
  images?: Images;
  rollout?: Rollout;
  monitoring?: Monitoring;
  allowChangeFrom?: Record<string, Amount>;
  release?: "2025.1" | "2025.2" | "2026.1";
  nodes?: Nodes;
  network?: Network;
  security?: Security;
  pools?: Record<
    string,
    | {
        images?: ImagesOfPool;
        tolerations?: Toleration[];
        libvirt?: LibvirtOfPool;
        nova?: NovaOfPool;
        rollout?: Rollout;
      }
    | undefined
  >;
}

export interface IssuersArgs {
  namespace?: string;
  issuers?: Issuers;
}

export interface KeepalivedArgs {
  keepalived: Keepalived;
  namespace?: string;
  images?: Images;
  network?: Network;
}

export interface LibvirtArgs {
  libvirt?: Libvirt;
  namespace?: string;
  ceph?: Record<string, Ceph>;
  issuers: { api: Issuer; vnc: Issuer; certificateDuration?: string };
  images?: Images;
  release?: "2025.1" | "2025.2" | "2026.1";
  nodes?: Nodes;
  network?: Network;
  security?: Security;
  pools?: Record<string, { images?: ImagesOfPool; tolerations?: Toleration[]; libvirt?: LibvirtOfPool } | undefined>;
}

export interface MonitoringArgs {
  namespace?: string;
  images?: Images;
  monitoring?: Monitoring;
  nodes?: Nodes;
  vips?: {
    nodeSelector: Record<string, string>;
    instances: Record<string, { interface: string; addresses: string[] }>;
    tolerations?: Toleration[];
  };
}

export interface NovaComputeArgs {
  nova?: Nova;
  ssh?: Ssh;
  namespace?: string;
  ceph?: Record<string, Ceph>;
  controlPlane: {
    profile?: "custom" | "atmosphere" | "openstack-helm";
    consoleType?: "none" | "vnc" | "spice";
    consoleUrl?: string;
    serialConsoleUrl?: string;
    transportUrl?: Credential;
    keystone?: { secret: string } | Keystone;
    services?: string[];
    ca?: ConfigMapKey | SecretKey;
  };
  images?: Images;
  release?: "2025.1" | "2025.2" | "2026.1";
  nodes?: Nodes;
  network?: Network;
  security?: Security;
  pools?: Record<string, { images?: ImagesOfPool; tolerations?: Toleration[]; nova?: NovaOfPool } | undefined>;
}
