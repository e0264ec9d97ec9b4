import type { V1Node } from "@kubernetes/client-node";
import { z } from "zod";
import { daemons, layersFromEngine } from "../../components/compute-stack/offline";
import { groups } from "../../lib/groups";
import { type Client, connect } from "../../lib/kube/client";
import { cluster } from "../../lib/kube/schema";
import { type ConfigSource, type Member, readFleet } from "../../lib/rollout/fleet";
import { rollout, type SettingsFor, settingsOf } from "../../lib/rollout/schema";
import { site } from "../../lib/settings/site";

/** The cluster as the rollout would find it. */
export interface Live {
  nodes: V1Node[];
  /** By the name of their DaemonSet. */
  members: Map<string, Member[]>;
  uncheckedSources: ConfigSource[];
  settingsFor: SettingsFor;
}

/** Only these keys, because a program of the user's own need keep no others in its stack file. */
const settings = z.object({
  cluster,
  namespace: site.namespace,
  rollout,
  pools: z.record(z.string(), z.object({ rollout })).default({}),
});

/** The cluster of the stack that was previewed, or why it cannot be read. */
export async function readLive(stack: string, config: Record<string, string> = {}): Promise<Live | string> {
  try {
    const { data } = settings.safeParse(layersFromEngine(config, ".", stack).merged());
    if (!data) return "the stack's settings could not be read";
    if (!("context" in data.cluster)) return "the stack is rendered, not deployed";
    return await survey(await connect(data.cluster, data.namespace), settingsOf(data));
  } catch (error) {
    return `the cluster could not be read: ${(error as Error).message}`;
  }
}

/** Four lists and the metadata of each referenced Secret and ConfigMap, however large the fleet is. */
export async function survey(client: Client, settingsFor: SettingsFor): Promise<Live | string> {
  const [nodes, fleet] = await Promise.all([client.nodes(), readFleet(client, daemons)]);
  if (!fleet) return "Kubernetes has not yet processed the last change to the DaemonSets";
  const ownerName = ({ pod }: Member): string => pod.metadata?.ownerReferences?.[0]?.name ?? "";
  const members = new Map(groups(await fleet.members(), ownerName).map((own) => [ownerName(own[0]), own]));
  return { nodes, members, uncheckedSources: fleet.uncheckedSources, settingsFor };
}
