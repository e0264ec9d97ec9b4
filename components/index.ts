export type {
  CephSecretsArgs,
  ComputeStackArgs,
  IssuersArgs,
  KeepalivedArgs,
  LibvirtArgs,
  MonitoringArgs,
  NovaComputeArgs,
} from "./args";
export { CephSecrets } from "./ceph-secrets";
export { ComputeStack } from "./compute-stack";
export { Issuers } from "./issuers";
export { Keepalived } from "./keepalived";
export { Libvirt } from "./libvirt";
export { Monitoring } from "./monitoring";
export { NovaCompute } from "./nova-compute";
