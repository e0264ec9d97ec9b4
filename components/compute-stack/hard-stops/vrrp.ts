// What the nodes must agree on for each virtual address. By address, so that renaming an instance hides no change.
import { isLate } from "../../../lib/settings/credentials";
import { hostPart } from "../../../lib/settings/fields";
import { type Late, whenKnown } from "../../../lib/settings/late";
import { disguise } from "../../../lib/workload/checksum";
import type { Instance } from "../../keepalived/schema";
import type { Terms } from "../../keepalived/terms";
import type { Facts } from "./memory";
import { spellReference } from "./sources";

/** A fact's name has no colon. */
const named = (kind: string, address: string): string => `keepalived.${kind}.${address.replaceAll(":", "-")}`;

export function termsFacts(instances: Terms[]): Facts {
  const facts = instances.flatMap((terms) => terms.addresses.map((address) => [named("vrrp", address), spell(terms)]));
  return Object.fromEntries(facts) as Facts;
}

/** Apart from the terms, which the cluster shows too. A password has 8 characters, so a plain digest would tell it. */
export function passwordFacts(instances: Record<string, Instance>, namespace: string): Facts<Late> {
  const facts = Object.values(instances).flatMap(({ addresses, password }) => {
    if (password === undefined) return [];
    const spelt = isLate(password)
      ? whenKnown([password], ([text = ""]) => `password:${disguise(text, `${namespace}/vrrp`).slice(0, 4)}`)
      : spellReference(password);
    return addresses.map((address) => [named("password", hostPart(address)), spelt] as const);
  });
  return Object.fromEntries(facts);
}

function spell({ interface: link, routerId, version, addresses, peers, hasPassword, advertSeconds }: Terms): string {
  return [
    `interface=${link} routerId=${routerId} version=${version} addresses=${addresses.join()}`,
    peers.length > 0 && `peers=${peers.join()}`,
    advertSeconds !== undefined && `advertSeconds=${advertSeconds}`,
    hasPassword && "password",
  ]
    .filter(Boolean)
    .join(" ");
}
