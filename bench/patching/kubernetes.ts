// The stack's real DaemonSets on the world's hosts, with watches that tell only of what has changed.
import assert from "node:assert";
import type { V1ConfigMap, V1DaemonSet, V1Lease, V1Node, V1ObjectMeta, V1Pod } from "@kubernetes/client-node";
import { planOf } from "../../components/compute-stack/plan";
import { parseStack } from "../../components/compute-stack/schema";
import type { Domain } from "../../lib/hypervisors/domains";
import type { Client, Followed, MetadataPatch } from "../../lib/kube/client";
import type { Follower } from "../../lib/kube/lists";
import { baseConfig } from "../../tests/support/fake-cluster";
import { FakeLeases } from "../../tests/support/fake-leases";
import { pass } from "./clock";
import { addressOf, idOf } from "./openstack";
import type { Guest, Host, World } from "./world";

const requestSeconds = 0.05;
const execSeconds = 0.3;
export const newKernel = "6.12.2";
const affinityScript = "/pod/affinity.py";
const zoneLabel = "topology.kubernetes.io/zone";

export function stackOf(nodesAtOnce: string): ReturnType<typeof planOf> {
  return planOf(parseStack({ ...baseConfig, keepalived: undefined, nodes: { zoneLabel }, rollout: { nodesAtOnce } }));
}

const notInPatching = (): Promise<never> => Promise.reject(new Error("patching makes no such request"));

export class Kubernetes implements Client {
  /** By method. */
  readonly requests = new Map<string, number>();
  /** Commands that it has no answer to. */
  readonly unknown = new Set<string>();
  private readonly sets: V1DaemonSet[];
  private readonly leases = new Map<string | undefined, FakeLeases>();
  private readonly patches = new Map<string, MetadataPatch>();
  private readonly objects = new Map<string, { node: V1Node; pods: V1Pod[] }>();
  private readonly followers = { nodes: new Set<Follower<V1Node>>(), pods: new Set<Follower<V1Pod>>() };
  private readonly began = Date.now() - 86_400_000;

  constructor(
    private readonly world: World,
    private readonly stack: ReturnType<typeof planOf>,
  ) {
    const count = world.hosts.length;
    const counts = { desiredNumberScheduled: count, currentNumberScheduled: count, numberReady: count };
    this.sets = stack.daemonSets.map((set) => ({
      ...set,
      metadata: { ...set.metadata, uid: set.metadata?.name, generation: 1 },
      status: { ...counts, numberMisscheduled: 0, observedGeneration: 1 },
    }));
    for (const host of world.hosts) this.publish(host);
    world.on("node", (host) => this.publish(host));
  }

  may = (): Promise<boolean> => this.answer("may", true);
  nodes = (): Promise<V1Node[]> =>
    this.answer(
      "nodes",
      [...this.objects.values()].map(({ node }) => node),
    );
  node = (name: string): Promise<V1Node | undefined> => this.answer("node", this.objects.get(name)?.node);
  daemonSets = (): Promise<V1DaemonSet[]> => this.answer("daemonSets", this.sets);
  revisions: Client["revisions"] = () =>
    this.answer(
      "revisions",
      this.sets.map((set) => ({ revision: 1, metadata: ownedBy(set) })),
    );
  podsOf = (): Promise<V1Pod[]> => this.answer("podsOf", []);
  metadataOf = (): Promise<undefined> => this.answer("metadataOf", undefined);
  warnings = (): Promise<never[]> => this.answer("warnings", []);
  createPod = (): never => assert.fail("no image is new");
  deletePod = (): never => assert.fail("no pod is outdated");
  lease = (name: string): Promise<V1Lease | undefined> => this.answer("lease", this.leases.get(name)?.read());

  saveLease(lease: V1Lease): Promise<V1Lease | undefined> {
    const stored = this.leases.get(lease.metadata?.name) ?? new FakeLeases();
    this.leases.set(lease.metadata?.name, stored);
    return this.answer("saveLease", stored.write(lease));
  }

  pods(node?: string): Promise<V1Pod[]> {
    if (node) return this.answer("pods of a node", this.objects.get(node)?.pods ?? []);
    return this.answer(
      "pods",
      [...this.objects.values()].flatMap(({ pods }) => pods),
    );
  }

  configMap(name: string): Promise<V1ConfigMap | undefined> {
    const found = this.stack.manifests.find(({ kind, metadata }) => kind === "ConfigMap" && metadata.name === name);
    return this.answer("configMap", found as V1ConfigMap | undefined);
  }

  patchNode(name: string, patch: MetadataPatch, spec?: { unschedulable: boolean }): Promise<void> {
    const { labels, annotations } = this.patches.get(name) ?? {};
    this.patches.set(name, {
      labels: { ...labels, ...patch.labels },
      annotations: { ...annotations, ...patch.annotations },
    });
    const host = this.world.host(name);
    if (spec) this.world.cordon(host, spec.unschedulable);
    else this.publish(host);
    return this.answer("patchNode", undefined);
  }

  readonly setTaints = notInPatching;
  readonly nodeLease = notInPatching;
  readonly createEvent = notInPatching;
  readonly secret = notInPatching;

  follow<List extends keyof Followed>(list: List, follower: Follower<Followed[List]>, signal: AbortSignal): void {
    const followers = (this.followers as Partial<Record<string, Set<unknown>>>)[list];
    signal.addEventListener("abort", () => followers?.delete(follower));
    // The list is as of now, so nothing may happen before the follower has it.
    void pass(requestSeconds).then(() => {
      const all = [...this.objects.values()];
      const lists = {
        nodes: all.map(({ node }) => node),
        pods: all.flatMap(({ pods }) => pods),
        daemonSets: this.sets,
        warnings: [],
        nodeLeases: [],
      };
      follower.listed(lists[list] as Followed[List][]);
      if (!signal.aborted) followers?.add(follower);
    });
  }

  async exec({ spec }: V1Pod, container: string, command: string[]): Promise<string> {
    const host = this.world.host(spec?.nodeName ?? "");
    await this.answer("exec", undefined, execSeconds);
    if (host.phase === "silent" || host.phase === "down") throw new Error("no route to the kubelet");
    const line = command.join(" ");
    if (line.endsWith("compute_id")) return idOf(host);
    if (line.includes("tpmSecret"))
      return domainsOn(host)
        .map((one) => `${JSON.stringify(one)}\n`)
        .join("");
    if (line.includes("fitsAnyRom")) return JSON.stringify({ fitsAnyRom: true, roms: {} });
    if (line.endsWith("report.py guests"))
      return JSON.stringify(domainsOn(host).flatMap(({ name, running }) => (running ? { name, pid: 1 } : [])));
    if (line.includes("shutdown/scheduled")) return "";
    if (command.includes(affinityScript)) {
      for (const group of command.slice(command.indexOf(affinityScript) + 1)) host.expected.add(group);
      return "";
    }
    const probe = spec?.containers.find(({ name }) => name === container)?.readinessProbe?.exec?.command;
    if (line === probe?.join(" ") && host.phase === "starting") throw new Error("exit code 1");
    if (line !== probe?.join(" ") && !line.includes("/termination-log")) this.unknown.add(line.slice(0, 200));
    return "";
  }

  private async answer<T>(method: string, value: T, seconds = requestSeconds): Promise<T> {
    this.requests.set(method, (this.requests.get(method) ?? 0) + 1);
    await pass(seconds);
    return value;
  }

  private publish(host: Host): void {
    const [node, pods] = [this.nodeOf(host), this.sets.map((set) => this.podOf(set, host))];
    this.objects.set(host.name, { node, pods });
    for (const follower of this.followers.nodes) follower.changed(node);
    for (const follower of this.followers.pods) for (const pod of pods) follower.changed(pod);
  }

  private nodeOf(host: Host): V1Node {
    const { name, zone, phase, boots, isCordoned } = host;
    const { labels, annotations } = this.patches.get(name) ?? {};
    const own = { ...this.stack.record.nodes.selector, [zoneLabel]: zone };
    return {
      metadata: {
        name,
        uid: name,
        labels: withoutNulls({ ...own, ...labels }),
        annotations: withoutNulls(annotations),
      },
      spec: { unschedulable: isCordoned },
      status: {
        conditions: [{ type: "Ready", status: phase === "down" ? "Unknown" : "True" }],
        addresses: [{ type: "InternalIP", address: addressOf(host) }],
        nodeInfo: { bootID: `${name} ${boots}`, kernelVersion: boots > 0 ? newKernel : "6.12.1" } as never,
      },
    };
  }

  /** A reboot keeps the pod, and starts its containers again. */
  private podOf(set: V1DaemonSet, { name: nodeName, phase, phaseSince, boots }: Host): V1Pod {
    const name = `${set.metadata?.name ?? ""}-${nodeName}`;
    const { metadata, spec } = set.spec?.template ?? {};
    const ready = phase === "healthy" || phase === "silent";
    const since = new Date(boots > 0 || !ready ? phaseSince : this.began);
    return {
      metadata: { ...metadata, ...ownedBy(set), name, uid: name, creationTimestamp: new Date(this.began) },
      spec: { containers: [], ...spec, nodeName },
      status: {
        conditions: [{ type: "Ready", status: ready ? "True" : "False", lastTransitionTime: since }],
        containerStatuses: spec?.containers.map(({ name: container }) => ({
          name: container,
          // No kubelet is there to say otherwise.
          ready: ready || phase === "down",
          started: true,
          state: { running: { startedAt: since } },
          image: "",
          imageID: "",
          restartCount: boots,
        })),
      },
    };
  }
}

function ownedBy({ metadata }: V1DaemonSet): V1ObjectMeta {
  const { name = "", uid = "", labels } = metadata ?? {};
  return {
    labels: { ...labels, "controller-revision-hash": "1" },
    ownerReferences: [{ apiVersion: "apps/v1", kind: "DaemonSet", name, uid }],
  };
}

function withoutNulls(map: Record<string, string | null> = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(map).filter((entry): entry is [string, string] => entry[1] !== null));
}

/** A guest has one on both hosts while it is copied, and until a cold migration is confirmed. */
function domainsOn(host: Host): Domain[] {
  const incoming = [...host.arriving].flatMap(({ guest, status }) => (status === "running" ? guest : []));
  const unconfirmed = [...host.claims.values()].filter((guest) => guest.isResized && guest.host !== host);
  return [...host.guests, ...incoming, ...unconfirmed].map(({ id, isStopped, host: own }: Guest) => ({
    id,
    name: `instance-${id}`,
    running: !isStopped,
    isHalfMigrated: own !== host && !isStopped,
    qemu: isStopped ? null : "10.0.2",
    tpmSecret: null,
    hasDevice: false,
    hasDirectPort: false,
    hasEncryptedMemory: false,
    encryptedVolumes: [],
    cephKeys: {},
    mayOfferTls13: false,
    roms: isStopped ? [] : [{ file: "efi-virtio.rom", bytes: 512 * 1024 }],
  }));
}
