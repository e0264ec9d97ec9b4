// What the rollout's tests share: fleets with a change, and ways to read what a rollout did to them.
import type { V1Pod } from "@kubernetes/client-node";
import { planOf } from "../../components/compute-stack/plan";
import { previewRollout } from "../../lib/rollout/rollout";
import { baseConfig, FakeCluster } from "./fake-cluster";

export const libvirtChange = { libvirt: { conf: { libvirtd: { max_workers: 7 } } } };
export const novaChange = { nova: { ...baseConfig.nova, reservedMemoryMiB: 777 } };

export const plain = (count: number) => Array<string>(count).fill("default");
export const outdated = (count: number, rollout = {}) =>
  new FakeCluster(plain(count)).apply({ ...libvirtChange, rollout });
export const preview = (cluster: FakeCluster) => previewRollout(cluster, planOf(cluster.settings).rollout);

export const on = (app: string, ...nodes: number[]) => nodes.map((node) => `${app}@node${node}`);
export const nodesIn = (deleted: string[]) => deleted.map((one) => Number(/\d+$/.exec(one)?.[0]));
export const ageOf = ({ metadata }: V1Pod) => (Date.now() - Number(metadata?.creationTimestamp)) / 1000;
export const isNew = (pod: V1Pod) => ageOf(pod) < 3600;

/** The rollout's error, the seconds that it took, and the second of each deletion. */
export async function timed(cluster: FakeCluster) {
  const [start, { onDelete }] = [Date.now(), cluster];
  const deletions: number[] = [];
  cluster.onDelete = (node) => {
    deletions.push((Date.now() - start) / 1000);
    onDelete(node);
  };
  const error = await cluster.roll();
  return { error, seconds: (Date.now() - start) / 1000, deletions };
}
