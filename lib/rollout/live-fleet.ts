// The fleet as watches report it, so that a look at it costs the API server nothing.
import type { CoreV1Event, V1DaemonSet, V1Node, V1Pod } from "@kubernetes/client-node";
import type { Client, Followed } from "../kube/client";
import { Mirror, nameOf } from "../kube/mirror";
import { nodeOf } from "../kube/pods";
import type { ConfigSource, Fleet, Member } from "./fleet";

const timeOf = ({ lastTimestamp, eventTime }: CoreV1Event): number => Number(lastTimestamp ?? eventTime);

export class LiveFleet implements Fleet {
  /** As they were at the start. */
  readonly daemonSets: V1DaemonSet[];
  readonly uncheckedSources: ConfigSource[];
  private readonly mirrors: { [List in Exclude<keyof Followed, "nodeLeases">]: Mirror<Followed[List]> };
  private readonly waiters = new Map<string, Set<() => void>>();
  private readonly changedNodes = new Set<string>();
  private oldPods = new Set<string | undefined>();

  /** It follows the cluster until the signal fires. */
  constructor(
    client: Client,
    private readonly fleet: Fleet,
    signal: AbortSignal,
  ) {
    ({ daemonSets: this.daemonSets, uncheckedSources: this.uncheckedSources } = fleet);
    const wake = (node?: string): void => this.wake(node);
    this.mirrors = {
      nodes: new Mirror<V1Node>(nameOf, wake),
      pods: new Mirror(nodeOf, wake),
      daemonSets: new Mirror<V1DaemonSet>(nameOf, wake),
      warnings: new Mirror<CoreV1Event>(({ involvedObject }) => involvedObject.uid ?? ""),
    };
    client.follow("nodes", this.mirrors.nodes, signal);
    client.follow("pods", this.mirrors.pods, signal);
    client.follow("daemonSets", this.mirrors.daemonSets, signal);
    client.follow("warnings", this.mirrors.warnings, signal);
  }

  /** Why what is known may be out of date. */
  get fault(): string | undefined {
    const { nodes, pods, daemonSets } = this.mirrors;
    return nodes.fault ?? pods.fault ?? daemonSets.fault;
  }

  /** It fails while changes go unseen. */
  members(node?: string): Promise<Member[]> {
    if (this.fault) return Promise.reject(new Error(this.fault));
    return Promise.resolve(this.membersAmong(node === undefined ? this.mirrors.pods.all() : this.podsOn(node)));
  }

  membersAmong(pods: V1Pod[]): Member[] {
    return this.fleet.membersAmong(pods);
  }

  podsOn(node: string): V1Pod[] {
    return this.mirrors.pods.of(node);
  }

  /** The member with its pod as that is now, or as it was if it is gone. */
  latest(member: Member): Member {
    const pod = this.podsOn(member.node).find(({ metadata }) => metadata?.uid === member.pod.metadata?.uid);
    return { ...member, pod: pod ?? member.pod };
  }

  nodes(): V1Node[] {
    return this.mirrors.nodes.all();
  }

  node(name: string): V1Node | undefined {
    return this.mirrors.nodes.of(name)[0];
  }

  /** The pod's latest warning Event. */
  warningAbout({ metadata }: V1Pod): string | undefined {
    const events = this.mirrors.warnings.of(metadata?.uid ?? "");
    return events.sort((a, b) => timeOf(a) - timeOf(b)).at(-1)?.message;
  }

  /** Whether its spec has changed since the start, or it is gone. */
  hasChanged(daemonSet: V1DaemonSet): boolean {
    const [then, now] = [daemonSet.metadata, this.mirrors.daemonSets.of(nameOf(daemonSet))[0]?.metadata];
    return now?.uid !== then?.uid || now?.generation !== then?.generation;
  }

  /** From now on, `isNew` tells the pods that are there from those that come later. */
  markOldPods(): void {
    this.oldPods = new Set(this.mirrors.pods.all().map(({ metadata }) => metadata?.uid));
  }

  isNew({ metadata }: V1Pod): boolean {
    return !this.oldPods.has(metadata?.uid);
  }

  /** For a change that leaves the node's pods as they are, such as a new kernel. */
  markChanged(node: string): void {
    this.changedNodes.add(node);
  }

  /** By that, or by a new pod. */
  isChanged(node: string): boolean {
    return this.changedNodes.has(node) || this.membersAmong(this.podsOn(node)).some(({ pod }) => this.isNew(pod));
  }

  /** Resolves when the node or a pod on it changes, or after so long. */
  changeOn(node: string, milliseconds?: number): Promise<void> {
    const waiters = this.waiters.get(node) ?? new Set();
    this.waiters.set(node, waiters);
    return new Promise((resolve) => {
      const end = (): void => {
        clearTimeout(timer);
        waiters.delete(end);
        resolve();
      };
      const timer = milliseconds === undefined ? undefined : setTimeout(end, milliseconds);
      waiters.add(end);
    });
  }

  /** Ends each `changeOn` of this node, or of all. */
  wake(node?: string): void {
    const woken = node === undefined ? [...this.waiters.values()] : [this.waiters.get(node) ?? []];
    for (const waiters of woken) for (const end of waiters) end();
  }
}
