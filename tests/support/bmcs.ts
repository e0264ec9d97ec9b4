// The little of a site that finding a BMC needs.
import type { V1Node } from "@kubernetes/client-node";
import { type Bmc, bmcFinder, type BmcSite } from "../../lib/hypervisors/fencing/bmc";
import type { BmcDriver } from "../../lib/hypervisors/fencing/driver";
import { bmc, bmcLabel, type BmcSettings } from "../../lib/settings/bmc";

export interface BmcWorld {
  settings?: Partial<BmcSettings>;
  /** The Secret's keys, or what reads them. */
  secret?: Record<string, string | undefined> | (() => Promise<Record<string, string> | undefined>);
  driver?: BmcDriver;
  signal?: AbortSignal;
}

export function nodeWith(name: string, systemUUID?: string, label?: string): V1Node {
  const labels = label === undefined ? {} : { [bmcLabel]: label };
  return { metadata: { name, labels }, status: { nodeInfo: { systemUUID } } } as V1Node;
}

export function bmcSite({ settings, secret, driver, signal = new AbortController().signal }: BmcWorld): BmcSite {
  return {
    client: { secret: typeof secret === "function" ? secret : () => Promise.resolve(secret) },
    deployed: { record: { bmc: bmc.parse({ protocol: "redfish", secret: "bmcs", ...settings }) } },
    bmcDriver: driver,
    signal,
  } as unknown as BmcSite;
}

export function bmcOfNode(node: V1Node, world: BmcWorld, others: V1Node[] = []): Promise<Bmc> {
  return bmcFinder(bmcSite(world), [node, ...others])(node);
}
