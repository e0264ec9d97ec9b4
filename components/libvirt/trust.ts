// How nodes are told which CAs to trust, and how they say what they have made of it. scripts/trust.py is their side.
import { z } from "zod";
import { authoritiesOf, type Trusted } from "../../lib/settings/authorities";
import { type Purpose, purposes, type Signers } from "../../lib/settings/signers";
import { script } from "../../lib/workload/containers";
import type { Manifest } from "../../lib/workload/manifest";
import { configMap, type Mount } from "../../lib/workload/mounts";

const name = "compute-authorities";

/** Pods of every later release read this while they run, so its form may only grow. */
export function authoritiesManifest(namespace: string, signers: Signers): Manifest {
  const files = purposes.map((purpose) => {
    const text = JSON.stringify(authoritiesOf(signers, purpose), undefined, 2);
    return [`${purpose}.json`, text] as const;
  });
  return configMap({ name, namespace }, Object.fromEntries(files));
}

/** It names no object, and so stays out of the pod's hash: a new CA restarts nothing. */
export const authorities: Mount = {
  volume: { name: "authorities", configMap: { name } },
  mountPath: "/authorities",
  readOnly: true,
};

export const trustQuestion = { container: "certificates", command: script("report.py", "certificates") };

/** One of a node's certificates, with its CAs by their names. */
const held = z.object({
  purpose: z.enum(purposes),
  signer: z.string().nullable(),
  trusted: z.array(z.string()),
  loaded: z.boolean(),
});

type Held = z.output<typeof held>;

/** Pods of 0.2.0 and earlier leave `trust` out. */
export const trustReport = z.object({ trouble: z.string(), trust: z.array(held).optional() });

const casualties: Record<Purpose, string> = { api: "libvirtd has", vnc: "its guests have" };

/** Why this node and one that has followed `wanted` would refuse each other, if they would. */
export function conflictWith(wanted: Trusted, { purpose, signer, trusted, loaded }: Held): string | undefined {
  if (!signer) return `has no ${purpose} certificate of a known CA`;
  if (!trusted.includes(wanted[0].name)) return `does not trust ${wanted[0].issuerRef.name} yet`;
  if (!wanted.some((one) => one.name === signer)) return `still has the other CA's ${purpose} certificate`;
  return loaded ? undefined : `has new certificates that ${casualties[purpose]} not loaded`;
}

/** What the node has yet to do to follow `wanted`. */
export function lagBehind(wanted: Trusted, certificate: Held): string | undefined {
  const { purpose, signer, trusted } = certificate;
  const lacking = wanted.find((one) => !trusted.includes(one.name));
  if (lacking) return `does not trust ${lacking.issuerRef.name} yet`;
  if (signer !== wanted[0].name) return `has no ${purpose} certificate from ${wanted[0].issuerRef.name} yet`;
  if (trusted.length > wanted.length) return `still trusts another ${purpose} CA`;
  return conflictWith(wanted, certificate);
}
