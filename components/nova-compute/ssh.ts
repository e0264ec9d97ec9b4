import { z } from "zod";
import { type Credential, credential } from "../../lib/settings/credentials";
import { nodePort, section } from "../../lib/settings/fields";
import { lastingKey, selfSignedIssuer } from "../../lib/workload/cert-manager";
import type { Manifest } from "../../lib/workload/manifest";

const privateKey = z
  .string()
  .regex(/^\s*-----BEGIN [A-Z ]*PRIVATE KEY-----\s[^]{1,16384}$/, "must be a private key, in PEM or OpenSSH form")
  // OpenSSH refuses a key with carriage returns or without its last line break.
  .overwrite((key) => `${key.replaceAll("\r", "").trim()}\n`);

export const ssh = section({
  port: nodePort.default(8022).describe("The port of nova's SSH server on each hypervisor."),
  hostKey: credential(privateKey, "ssh.hostKey")
    .optional()
    .describe("The private host key of nova's SSH servers. By default, cert-manager generates one."),
  clientKey: credential(privateKey, "ssh.clientKey")
    .optional()
    .describe("The private key with which nova logs in to other hypervisors. By default, cert-manager generates one."),
});

export interface SshKeys {
  files: Record<"hostKey" | "clientKey", Credential>;
  /** What makes the keys that the stack was not given. */
  manifests: Manifest[];
}

/** One pair of keys for the whole fleet, so that a new node needs no change on the others. */
export function sshKeys(namespace: string, { hostKey, clientKey }: z.output<typeof ssh>): SshKeys {
  const issuer = selfSignedIssuer({ name: "compute-ssh", namespace });
  const manifests: Manifest[] = [];
  const generate = (name: string): Credential => {
    manifests.push(lastingKey({ name, namespace }, issuer, { duration: "87600h" }));
    return { secret: name, key: "tls.key" };
  };
  return {
    files: { hostKey: hostKey ?? generate("compute-ssh-host"), clientKey: clientKey ?? generate("compute-ssh-client") },
    manifests,
  };
}
