import { z } from "zod";
import { configMapRef, type ConfigMapRef, outputOf, secretRef, type SecretRef } from "./credentials";
import { entryName, mapOf, section, text, type WithDefault } from "./fields";
import type { Late } from "./late";

export const cephUser = text(/^(?!client\.)[\w.@-]{1,64}$/, 'a Ceph user without "client.", such as cinder').refine(
  (user) => user !== "admin",
  "is Ceph's administrator, whose key must never be on a hypervisor; make a user with the rbd profile",
);

const uuidText = z
  .guid({
    error: ({ code }) => (code === "invalid_format" ? "must be a UUID: 8-4-4-4-12 hexadecimal digits" : undefined),
  })
  .toLowerCase();

export const cephUuid = z.union([outputOf(uuidText, "uuid"), uuidText], { error: "must be a UUID, as text" });

/** One Ceph credential as a pod needs it: what CephSecrets hands to Libvirt and NovaCompute. */
export interface CephClient {
  user: string;
  uuid: Late;
  key: SecretRef;
  /** ceph.conf, or a reference to it. */
  conf: string | ConfigMapRef;
}

export type CephClients = Record<string, CephClient>;

export const cephClients: WithDefault<CephClients> = mapOf(
  entryName,
  section({
    user: cephUser,
    uuid: cephUuid.describe("The libvirt secret's UUID."),
    key: secretRef.describe("The Secret that holds the Ceph user's key."),
    conf: z.union([z.string(), configMapRef]).describe("The text of ceph.conf, or a ConfigMap key that holds it."),
  }),
)
  .default({})
  .describe("The Ceph credentials: pass the `clients` of a CephSecrets component.");
