import type { V1DaemonSet } from "@kubernetes/client-node";
import { product } from "../../lib/labels";
import { hostPart } from "../../lib/settings/fields";
import { sortedEntries } from "../../lib/settings/text";
import type { Instance } from "./schema";

/** On the DaemonSet, as a list in JSON. The hard stops and `computectl impact` compare the last update's with the next one's. */
export const termsAnnotation = `${product}/vrrp-instances`;

/** All that two nodes must agree on to heed each other's adverts. States hold these, so the names are frozen. */
export interface Terms {
  addresses: string[];
  interface: string;
  routerId: number;
  version: number;
  peers: string[];
  hasPassword: boolean;
  /** Not in version 3, where a standby learns it from the holder. */
  advertSeconds?: number;
}

export function termsOf(instances: Record<string, Instance>): Terms[] {
  return sortedEntries(instances).map(([, instance]) => ({
    addresses: instance.addresses.map(hostPart),
    interface: instance.interface,
    routerId: instance.routerId,
    version: instance.version,
    peers: instance.peers.toSorted(),
    hasPassword: instance.password !== undefined,
    ...(instance.version === 2 && { advertSeconds: advertSecondsOf(instance) }),
  }));
}

export function advertSecondsOf({ advertSeconds, version }: Instance): number {
  return advertSeconds ?? (version === 2 ? 1 : 0.2);
}

/** `files` are those of its ConfigMap. */
export function deployedTerms(daemonSet: V1DaemonSet | undefined, files: Partial<Record<string, string>>): Terms[] {
  const written = daemonSet?.metadata?.annotations?.[termsAnnotation];
  return written ? (JSON.parse(written) as Terms[]) : termsOfFirstRelease(files);
}

/** Release 0.1.0 wrote no annotation, so its terms are read from the files that it deployed. */
function termsOfFirstRelease(files: Partial<Record<string, string>>): Terms[] {
  const blocks = files["keepalived.conf"]?.split(/^vrrp_instance /m) ?? [];
  return (files.instances?.split("\n").filter(Boolean) ?? []).map((row) => {
    const [name = "", link = "", , addresses = "", peers = "", password] = row.split(" ");
    const block = blocks.find((text) => text.startsWith(`${name} `)) ?? "";
    const option = (word: string): number => Number(new RegExp(`^\\s*${word} (\\S+)`, "m").exec(block)?.[1]);
    return {
      addresses: addresses.split(","),
      interface: link,
      routerId: option("virtual_router_id"),
      version: option("version"),
      peers: peers === "-" ? [] : peers.split(",").sort(),
      hasPassword: password === "password",
      ...(option("version") === 2 && { advertSeconds: option("advert_int") }),
    };
  });
}
