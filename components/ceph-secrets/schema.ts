import { z } from "zod";
import { cephUser, cephUuid, checkReplacements, replacedBy } from "../../lib/settings/ceph-client";
import { configMapRef, credential } from "../../lib/settings/credentials";
import { entryName, listOf, mapOf, section, text } from "../../lib/settings/fields";
import { parseOrThrow, wrongType } from "../../lib/settings/problems";
import { site } from "../../lib/settings/site";

const cephKey = z
  .string()
  .trim()
  .regex(
    /^([A-Za-z0-9+/]{4})+([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/,
    "must be the key alone, as `ceph auth get-key` prints it",
  );

const monitor = text(
  /^(v[12]:)?([A-Za-z0-9][A-Za-z0-9.-]{0,252}|\[[0-9A-Fa-f:.]{2,45}\])(:\d{1,5})?$/,
  "a host or an address with an optional port, such as 192.0.2.1:3300 or [2001:db8::1]:3300",
);

const monitors = section({
  monitors: listOf(monitor)
    .min(1, "is empty; name at least one monitor")
    .describe("The addresses of the Ceph monitors, instead of a ConfigMap with ceph.conf."),
});

const entry = section({
  user: cephUser.describe('The Ceph user, without "client.".'),
  key: credential(cephKey, "ceph key").describe(
    "The Ceph user's key. Pods follow a change, but running guests cannot: move them to a second user first, with `replacedBy`.",
  ),
  conf: z
    .union([configMapRef, monitors], {
      error: ({ input }) => wrongType(input, "{ configMap: NAME, key: KEY } or { monitors: [...] }"),
    })
    .describe("The Ceph cluster: a ConfigMap key that holds its ceph.conf, or a list of its monitors."),
  uuid: cephUuid
    .optional()
    .describe(
      "The libvirt secret's UUID, which Cinder has as `rbd_secret_uuid`. Set it to keep an existing UUID. By default, one is generated.",
    ),
  replacedBy,
});

export const ceph = mapOf(entryName, entry).superRefine((entries, context) => {
  checkReplacements(entries, context);
  const owners = new Map<unknown, string>();
  for (const [name, { uuid }] of Object.entries(entries)) {
    const owner = owners.get(uuid);
    if (owner)
      context.addIssue({
        code: "custom",
        path: [name, "uuid"],
        message: `is also the UUID of "${owner}"; give each entry its own`,
      });
    if (uuid) owners.set(uuid, name);
  }
});

export const args = section({ namespace: site.namespace, ceph });

export type CephSecretsSettings = z.output<typeof args>;

export function parseCephSecrets(input: unknown): CephSecretsSettings {
  return parseOrThrow(args, input);
}
