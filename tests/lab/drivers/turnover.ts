import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { V1Pod } from "@kubernetes/client-node" with { "resolution-mode": "import" };
import { listPods } from "../cloud/kubectl";

/** The product's pods that are not being deleted, by names such as `libvirt@node1`. */
export async function livePods(): Promise<Map<string, V1Pod>> {
  const pods = await listPods({ labelSelector: "app.kubernetes.io/part-of=openstack-compute" });
  const live = pods.filter(({ metadata }) => !metadata?.deletionTimestamp);
  return new Map(live.map((pod) => [`${pod.metadata?.labels?.["app.kubernetes.io/name"]}@${pod.spec?.nodeName}`, pod]));
}

/** The pods that `action` replaces or removes. */
export async function endedBy(action: () => Promise<unknown>): Promise<string[]> {
  const before = await livePods();
  await action();
  const after = await livePods();
  return [...before]
    .flatMap(([name, { metadata }]) => (after.get(name)?.metadata?.uid === metadata?.uid ? [] : name))
    .sort();
}

/** Runs `action`, which must replace a daemon's pod on each of these nodes. */
export async function assertRestarts<T>(daemon: string, nodes: string[], action: () => Promise<T>): Promise<T> {
  let result: T | undefined;
  const ended = await endedBy(async () => (result = await action()));
  assert.deepEqual(
    ended.filter((pod) => pod.startsWith(`${daemon}@`)),
    nodes.map((node) => `${daemon}@${node}`),
  );
  return result as T;
}

/** From when a pod was first seen to be shutting down until it was last seen. */
export interface Stop {
  node: string;
  from: number;
  to: number;
}

/** The stops of a daemon's pods while `work` lasts. */
export async function stopsDuring(daemon: string, work: Promise<unknown>): Promise<Stop[]> {
  const stops = new Map<string | undefined, Stop>();
  const ended = Promise.allSettled([work]).then(() => true);
  while (!(await Promise.race([ended, sleep(250, false)]))) {
    for (const { metadata, spec } of await listPods({ labelSelector: `app.kubernetes.io/name=${daemon}` })) {
      if (!metadata?.deletionTimestamp) continue;
      const from = stops.get(metadata.uid)?.from ?? Date.now();
      stops.set(metadata.uid, { node: spec?.nodeName ?? "", from, to: Date.now() });
    }
  }
  return [...stops.values()];
}
