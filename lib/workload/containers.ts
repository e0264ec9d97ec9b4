import type { types } from "@pulumi/kubernetes";
import type { Mount } from "./mounts";

export interface Container extends Omit<types.input.core.v1.Container, "env" | "volumeMounts"> {
  name: string;
  env?: types.input.core.v1.EnvVar[];
  mounts: Mount[];
}

export const nobody = 65534;

/** No capability but those named, no way to gain one, and nothing writable but the mounts. */
export function confined(uid: number, gid: number, capabilities?: string[]): types.input.core.v1.SecurityContext {
  return {
    runAsUser: uid,
    runAsGroup: gid,
    allowPrivilegeEscalation: false,
    readOnlyRootFilesystem: true,
    capabilities: { drop: ["ALL"], add: capabilities },
    seccompProfile: { type: "RuntimeDefault" },
  };
}

export const privilegedRoot = { privileged: true, runAsUser: 0, runAsGroup: 0 };

export const onHostNetwork = { hostNetwork: true, dnsPolicy: "ClusterFirstWithHostNet" };

export const helperResources = { requests: { cpu: "10m", memory: "32Mi" } };

export const nodeIdentity = [
  { name: "NODE_NAME", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } },
  { name: "NODE_IP", valueFrom: { fieldRef: { fieldPath: "status.hostIP" } } },
];

/** However a pod is deleted, the node first finishes what it has begun, as far as the pod's grace period allows. */
export const goesQuietFirst = { preStop: { exec: { command: script("ask_nova.py", "until-quiet") } } };

/** The command that runs one of the pod's scripts. */
export function script(file: string, ...args: string[]): string[] {
  const interpreter = file.endsWith(".py") ? ["python3", "-B", "-X", "utf8"] : [file.endsWith(".pl") ? "perl" : "bash"];
  return [...interpreter, `/pod/${file}`, ...args];
}
