// A node's BMC, once it is certain to be that node's.
import type { V1Node } from "@kubernetes/client-node";
import { shortName } from "../../host-names";
import { bmcLabel } from "../../settings/bmc";
import type { Site } from "../site";
import type { Power } from "./driver";

export interface Bmc {
  host: string;
  power(): Promise<Power>;
  /** It ends once the BMC has been asked again, and says off. */
  powerOff(): Promise<void>;
}

export type BmcSite = Pick<Site, "client" | "deployed" | "signal" | "bmcDriver">;

/** Asks a node's BMC whose it is, and fails unless it is that node's. */
export type BmcFinder = (node: V1Node) => Promise<Bmc>;

/** `nodes` are all of the cluster's. The credentials are read once. */
export function bmcFinder({ client, deployed, signal, bmcDriver }: BmcSite, nodes: V1Node[]): BmcFinder {
  const settings = deployed.record.bmc;
  let credentials: Promise<Record<string, string> | undefined> | undefined;
  return async (node) => {
    if (!settings || !bmcDriver) throw new Error("the stack names no BMCs; set `bmc`, and run `pulumi up`");
    const { name = "", labels } = node.metadata ?? {};
    const host = labels?.[bmcLabel] ?? settings.host?.replace("{node}", shortName(name)) ?? "";
    const { username = "", password = "" } = (await (credentials ??= client.secret(settings.secret))) ?? {};
    const endpoint = { ...settings, host, port: settings.port ?? 443, username, password };
    const own = node.status?.nodeInfo?.systemUUID;
    if (nodes.filter(({ status }) => status?.nodeInfo?.systemUUID === own).length > 1)
      throw new Error("another Node has its system UUID");
    const system = (await bmcDriver.systems(endpoint, signal)).find(({ uuid }) => uuid === own);
    if (!system) throw new Error(`the BMC ${host} is another machine's`);
    const power = (): Promise<Power> => bmcDriver.power(endpoint, system, signal);
    return {
      host,
      power,
      async powerOff() {
        await bmcDriver.powerOff(endpoint, system, signal);
        if ((await power()) !== "off") throw new Error(`the BMC ${host} still says that the power is on`);
      },
    };
  };
}
