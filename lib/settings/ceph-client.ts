import { isDeepStrictEqual } from "node:util";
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
  /** The entry that guests get in place of this one. */
  replacedBy?: string;
}

export type CephClients = Record<string, CephClient>;

/** The client that guests get where a setting or Cinder names this one. */
export function clientInUse(clients: CephClients, client: CephClient): CephClient {
  return clients[client.replacedBy ?? ""] ?? client;
}

export const replacedBy = entryName
  .optional()
  .describe(
    "To replace the key: another entry, for a second user of the same cluster. Guests that start or migrate get that one, and the doctor lists the rest.",
  );

type Replaceable = Pick<CephClient, "user" | "replacedBy"> & { conf: unknown };

export function checkReplacements(entries: Record<string, Replaceable>, context: z.RefinementCtx): void {
  for (const [name, entry] of Object.entries(entries)) {
    const message = entry.replacedBy && faultOfSuccessor(entry, new Map(Object.entries(entries)).get(entry.replacedBy));
    if (message) context.addIssue({ code: "custom", path: [name, "replacedBy"], message });
  }
}

function faultOfSuccessor(entry: Replaceable, successor?: Replaceable): string | undefined {
  if (!successor || successor === entry) return "must name another entry of ceph; add one for the second user first";
  if (successor.replacedBy) return "names an entry that is replaced itself; remove that one's replacedBy";
  if (successor.user === entry.user)
    return "names an entry of the same user, which has only one key; make a second user";
  if (isDeepStrictEqual(successor.conf, entry.conf)) return undefined;
  return "names an entry with another `conf`, so it may be another cluster; give both the same";
}

export const cephClients: WithDefault<CephClients> = mapOf(
  entryName,
  section({
    user: cephUser,
    uuid: cephUuid.describe("The libvirt secret's UUID."),
    key: secretRef.describe("The Secret that holds the Ceph user's key."),
    conf: z.union([z.string(), configMapRef]).describe("The text of ceph.conf, or a ConfigMap key that holds it."),
    replacedBy,
  }),
)
  .superRefine(checkReplacements)
  .default({})
  .describe("The Ceph credentials: pass the `clients` of a CephSecrets component.");
