import type { CephClient, CephClients } from "../../lib/settings/ceph-client";
import { isLate } from "../../lib/settings/credentials";
import type { Late } from "../../lib/settings/late";
import { type Manifest, metadata } from "../../lib/workload/manifest";
import type { CephSecretsSettings } from "./schema";

export const secretName = "compute-ceph";

/** A Secret for the keys that were given as values. It is no part of a pod's hash: pods follow it as it changes. */
export function cephManifests({ namespace, ceph }: CephSecretsSettings): Manifest[] {
  const keys = Object.entries(ceph).flatMap(([name, { key }]) => (isLate(key) ? [[name, key] as const] : []));
  if (keys.length === 0) return [];
  return [
    {
      apiVersion: "v1",
      kind: "Secret",
      metadata: metadata(secretName, namespace),
      stringData: Object.fromEntries(keys),
    },
  ];
}

export function clientsOf({ ceph }: CephSecretsSettings, generateUuid: (entry: string) => Late): CephClients {
  const clients = Object.entries(ceph).map(([name, { user, uuid, key, conf, replacedBy }]): [string, CephClient] => {
    // Made for a pinned entry too, so that pinning deletes nothing.
    const generated = generateUuid(name);
    return [
      name,
      {
        user,
        uuid: uuid ?? generated,
        key: isLate(key) ? { secret: secretName, key: name } : key,
        conf: "monitors" in conf ? `[global]\nmon_host = ${conf.monitors.join(",")}\n` : conf,
        ...(replacedBy && { replacedBy }),
      },
    ];
  });
  return Object.fromEntries(clients);
}
