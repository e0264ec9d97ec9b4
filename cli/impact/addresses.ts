// What a rollout of keepalived does to each virtual address.
import { isDeepStrictEqual } from "node:util";
import type { V1ConfigMap, V1DaemonSet } from "@kubernetes/client-node";
import { deployedTerms, type Terms } from "../../components/compute-stack/offline";
import { find, partsOf } from "./daemons";
import type { Change } from "./preview";

export interface AddressChange {
  address: string;
  effect: "added" | "removed" | "moves" | "interrupted" | "doubled" | "unheld";
}

export interface Gateways {
  restarting: boolean;
  /** Kubernetes removes some of the pods at once. */
  stopping: boolean;
  /** How many of the present nodes keep their pod, if the cluster could be read. */
  staying?: number;
  starting: number;
  passwordRotated: boolean;
}

export function addressChanges(daemonSet: Change<V1DaemonSet>, objects: Change[], gateways: Gateways): AddressChange[] {
  const { restarting, stopping, staying, starting, passwordRotated } = gateways;
  const alone = staying === 1 && starting === 0;
  const files = find<V1ConfigMap>(objects, "ConfigMap", daemonSet.name);
  const [before, after] = [termsIn(daemonSet.before, files?.before), termsIn(daemonSet.after, files?.after)];
  const newPassword = passwordRotated || changesSecrets(daemonSet, objects);

  return [...new Set([...before.keys(), ...after.keys()])].flatMap((address): AddressChange[] => {
    const [old, current] = [before.get(address), after.get(address)];
    if (!old || !current) return [{ address, effect: old ? "removed" : "added" }];
    if (stopping && staying === 0) return [{ address, effect: starting > 0 ? "interrupted" : "unheld" }];
    const disagree = !isDeepStrictEqual(old, current) || (newPassword && current.hasPassword);
    if (disagree && !alone) return [{ address, effect: "doubled" }];
    if (restarting && alone) return [{ address, effect: "interrupted" }];
    return restarting || stopping ? [{ address, effect: "moves" }] : [];
  });
}

/** By address. */
function termsIn(daemonSet: V1DaemonSet | undefined, files: V1ConfigMap | undefined): Map<string, Terms> {
  const instances = deployedTerms(daemonSet, files?.data ?? {});
  return new Map(instances.flatMap((terms) => terms.addresses.map((address) => [address, terms] as const)));
}

/** Its passwords are all that the pod projects from Secrets. */
function changesSecrets(daemonSet: Change<V1DaemonSet>, objects: Change[]): boolean {
  const [old, current] = [daemonSet.before, daemonSet.after].map((one) =>
    (one?.spec?.template.spec?.volumes ?? [])
      .flatMap(({ projected }) => projected?.sources ?? [])
      .flatMap(({ secret }) => secret ?? []),
  );
  const isUpdated = partsOf(daemonSet, objects).some(({ kind, action }) => kind === "Secret" && action === "update");
  return isUpdated || !isDeepStrictEqual(old, current);
}
