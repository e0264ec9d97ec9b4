import type { Settings } from "../components/compute-stack/offline";
import { UnreadableInput } from "../lib/input";
import { type Client, connect } from "../lib/kube/client";
import type { LiveCluster } from "../lib/kube/schema";
import { SettingsError } from "../lib/settings/problems";

export function liveCluster({ cluster }: Settings): LiveCluster {
  if ("context" in cluster) return cluster;
  throw new SettingsError([{ path: ["cluster"], message: "names no cluster to look at; set it to { context: NAME }" }]);
}

export async function readCluster<T>(settings: Settings, read: (client: Client) => Promise<T>): Promise<T> {
  const cluster = liveCluster(settings);
  try {
    return await read(await connect(cluster, settings.namespace));
  } catch (error) {
    throw new UnreadableInput(`cannot read the cluster ${cluster.context}: ${(error as Error).message}`);
  }
}
