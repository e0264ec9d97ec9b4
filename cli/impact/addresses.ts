// What a rollout of keepalived does to each virtual address.
import type { V1ConfigMap, V1DaemonSet } from "@kubernetes/client-node";
import { find } from "./daemons";
import type { Change } from "./preview";

export interface AddressChange {
  address: string;
  effect: "added" | "removed" | "moves" | "interrupted" | "doubled";
}

export interface Gateways {
  restarting: boolean;
  /** There is no standby to take an address over. */
  alone: boolean;
  passwordRotated: boolean;
}

export function addressChanges(objects: Change[], { restarting, alone, passwordRotated }: Gateways): AddressChange[] {
  const files = find<V1ConfigMap>(objects, "ConfigMap", "compute-keepalived");
  const [before, after] = [termsIn(files?.before), termsIn(files?.after)];
  const newPassword = passwordRotated || changesPasswords(objects);

  return [...new Set([...before.keys(), ...after.keys()])].flatMap((address): AddressChange[] => {
    const [old, current] = [before.get(address), after.get(address)];
    if (!old || !current) return [{ address, effect: old ? "removed" : "added" }];
    const disagree = old.join() !== current.join() || (newPassword && current.includes("password"));
    if (disagree && !alone) return [{ address, effect: "doubled" }];
    return restarting ? [{ address, effect: alone ? "interrupted" : "moves" }] : [];
  });
}

/** For each address, all that two nodes must agree on to heed each other's adverts. */
function termsIn(files: V1ConfigMap | undefined): Map<string, string[]> {
  const { instances = "", "keepalived.conf": conf = "" } = files?.data ?? {};
  const blocks = conf.split(/^vrrp_instance /m);
  const rows = instances.split("\n").filter(Boolean);
  return new Map(
    rows.flatMap((row) => {
      const [name = "", link = "", , addresses = "", peers = "", password = ""] = row.split(" ");
      const block = blocks.find((text) => text.startsWith(`${name} `)) ?? "";
      // In version 3 a standby learns the interval from the holder.
      const agreed = block.includes("version 2") ? /(version|router_id|advert_int) .*/g : /(version|router_id) .*/g;
      const terms = [link, addresses, peers.split(",").sort().join(), password, ...(block.match(agreed) ?? [])];
      return addresses.split(",").map((address) => [address, terms] as const);
    }),
  );
}

function changesPasswords(objects: Change[]): boolean {
  const { before, after } = find<V1DaemonSet>(objects, "DaemonSet", "compute-keepalived") ?? {};
  const [old, current] = [before, after].map((daemonSet) =>
    JSON.stringify(daemonSet?.spec?.template.spec?.volumes?.find(({ name }) => name === "passwords")),
  );
  return old !== current || find(objects, "Secret", "compute-keepalived.passwords")?.action === "update";
}
