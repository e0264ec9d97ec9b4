// Which cell, Ceph cluster or key a setting refers to, as text that holds no secret.
import { createHash } from "node:crypto";
import { type ConfigMapRef, type Credential, isLate, type SecretRef } from "../../../lib/settings/credentials";
import { type Late, whenKnown } from "../../../lib/settings/late";
import { spellList } from "./memory";

export function spellReference(source: SecretRef | ConfigMapRef): string {
  return `${"secret" in source ? `secret:${source.secret}` : `configMap:${source.configMap}`}/${source.key}`;
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}

/** For a private key, which is too long to be guessed from a digest. */
export function spellKey(key: Credential): Late {
  return isLate(key) ? whenKnown([key], ([text = ""]) => `key:${digest(text)}`) : spellReference(key);
}

/** A URL that the cluster holds only in a Secret. It may lead to any cell. */
export const unreadUrl = "brokers:unread";

/** A cell is a virtual host on some brokers, whatever the user and the port. The URL is a secret, hence the digests. */
export function spellCell(transportUrl: Credential): Late {
  if (!isLate(transportUrl)) return spellReference(transportUrl);
  return whenKnown([transportUrl], ([url = ""]) => {
    const [, brokers = "", virtualHost = ""] = /^\w+:\/\/([^/?]*)\/?([^?]*)/.exec(url) ?? [];
    const hosts = brokers.split(",").map((broker) => hostIn(broker.replace(/.*@/, "")));
    return `brokers:${spellList(hosts.map((host) => digest(`${host}/${virtualHost}`)))}`;
  });
}

/** `conf` is a Ceph client's: a reference, or the text that the stack made of its monitors. */
export function spellCephCluster(conf: string | ConfigMapRef): string {
  if (typeof conf !== "string") return spellReference(conf);
  const monitors = /^mon_host = (.*)/m.exec(conf)?.[1]?.split(",") ?? [];
  return `monitors:${spellList(monitors.map((monitor) => hostIn(monitor.replace(/^v[12]:/, ""))))}`;
}

function hostIn(address: string): string {
  return address.replace(/:\d+$/, "").toLowerCase();
}

/** The brokers or the monitors in such a text. A reference stands for itself. */
export function membersOf(spelling: string): string[] {
  return spelling.replace(/^(brokers|monitors):/, "").split(",");
}

/** Servers are replaced a few at a time, so one in common means the same cluster. */
export function leadsElsewhere(old: string, current: string): boolean {
  if (old === unreadUrl && current.startsWith("brokers:")) return false;
  return !membersOf(old).some((member) => membersOf(current).includes(member));
}
