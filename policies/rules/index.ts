import type { Policy } from "../model/policy";
import { caKeyRotation } from "./ca-key-rotation";
import { helmRelease } from "./helm-release";
import { hostNetworkDns } from "./host-network-dns";
import { hypervisorSurge } from "./hypervisor-surge";
import { imageDigest } from "./image-digest";
import { nestedMounts } from "./nested-mounts";
import { nodeSelector } from "./node-selector";
import { plainCredentials } from "./plain-credentials";
import { privilegedScope } from "./privileged-scope";
import { secretAccess } from "./secret-access";

export const policies: Policy[] = [
  nodeSelector,
  privilegedScope,
  helmRelease,
  imageDigest,
  secretAccess,
  plainCredentials,
  caKeyRotation,
  hostNetworkDns,
  hypervisorSurge,
  nestedMounts,
];
