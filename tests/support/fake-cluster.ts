import { mock } from "node:test";
import { setImmediate as yieldToPromises } from "node:timers/promises";
import assert from "node:assert/strict";
import type {
  CoreV1Event,
  V1ConfigMap,
  V1DaemonSet,
  V1Lease,
  V1Node,
  V1NodeSystemInfo,
  V1ObjectMeta,
  V1Pod,
  V1PodSpec,
  V1Taint,
} from "@kubernetes/client-node";
import { planOf } from "../../components/compute-stack/plan";
import { parseStack, type Settings } from "../../components/compute-stack/schema";
import { type Deployed, deployedOf } from "../../lib/hypervisors/deployed";
import { Refusal } from "../../lib/http/refusal";
import type { Client, Followed, MetadataPatch, Right } from "../../lib/kube/client";
import type { Follower } from "../../lib/kube/lists";
import { labels } from "../../lib/labels";
import { rolloutLease } from "../../lib/rollout/lease";
import type { Rollout } from "../../lib/rollout/plan";
import { roll } from "../../lib/rollout/rollout";
import { FakeLeases } from "./fake-leases";
import { FakeWatch } from "./fake-watch";

export const baseConfig = {
  cluster: { context: "test" },
  controlPlane: { profile: "atmosphere", consoleUrl: "https://console.example.com/" },
  ceph: {
    volumes: {
      user: "cinder",
      key: { secret: "keyring", key: "key" },
      conf: { monitors: ["192.0.2.1"] },
      uuid: "457eb676-33da-42ec-9a8c-9293d545c337",
    },
  },
  nova: { disks: { type: "ceph", ceph: "volumes" } },
  keepalived: { instances: { api: { interface: "br-ex", routerId: 51, addresses: ["192.0.2.10/24"] } } },
};

/** What a nova with nothing wrong tells the doctor. */
export const soundHost = {
  disabled: false,
  disabledReason: null,
  forcedDown: false,
  cordoned: false,
  mapped: true,
  differences: [],
  shortfalls: [],
  memberships: [],
  sharedAgentFault: null,
  doubtedKeys: [],
};

const condition = (ready: boolean) => [{ type: "Ready", status: ready ? "True" : "False" }];
const appOf = ({ metadata }: V1Pod | V1DaemonSet) => metadata?.labels?.[labels.app] ?? "";

export const addressOf = (node: string): string => `2001:db8::${node.replace(/\D/g, "")}`;

export const systemUuidOf = (node: string): string =>
  `4c4c4544-0031-3510-8052-${node.replace(/\D/g, "").padStart(12, "0")}`;

const withoutNulls = (map: Record<string, string | null> = {}) =>
  Object.fromEntries(Object.entries(map).filter((entry): entry is [string, string] => entry[1] !== null));

interface Machine {
  pool: string;
  gateway: boolean;
  dead?: boolean;
  /** Its kubelet runs, and says that it is not ready. */
  unwell?: boolean;
  cordoned?: boolean;
  /** Its DaemonSets' pods are gone. */
  evicted?: boolean;
  taints?: V1Taint[];
  zone?: string;
  /** It is rebooting, which Kubernetes may not have noticed yet. */
  isDown?: boolean;
  isAboutToReboot?: boolean;
  reboots?: number;
  bootedAt?: number;
  kernel?: string;
  /** Its kubelet has renewed no Lease since, which Kubernetes may not have noticed yet. */
  silentSince?: number;
  /** All that was patched. */
  patch?: MetadataPatch;
}

type DaemonSet = V1DaemonSet & { metadata: { name: string; uid: string }; revision: string };
type Pod = V1Pod & { metadata: V1ObjectMeta; spec: V1PodSpec & { nodeName: string } };

/** The product's real DaemonSets, on nodes whose pods take three seconds to become ready. */
export class FakeCluster implements Client {
  readonly machines = new Map<string, Machine>();
  readonly secrets = new Map<string, V1ObjectMeta | "forbidden">();
  /** The values of those that may be read, by name. */
  readonly secretValues = new Map<string, Record<string, string>>();
  readonly events: CoreV1Event[] = [];
  readonly configMaps = new Map<string, V1ObjectMeta | "forbidden">();
  /** The stack's own ConfigMaps, by name. */
  rendered = new Map<string, V1ConfigMap>();
  /** Such as `delete pods`. */
  denied: string[] = [];
  readonly migrations = new Map<string, () => boolean>();
  /** What nova is doing on a node. */
  readonly tasks = new Map<string, () => { server: string; task: string }[]>();
  /** What a nova prints in place of a proper answer. */
  novaSays: (node: string) => string | undefined = () => undefined;
  /** Until when each node's nova takes no new servers. */
  readonly heldUntil = new Map<string, number>();
  /** Such as `libvirt@node1`: those that were deleted while a nova on their node was not quiet. */
  interrupted: string[] = [];
  /** The rollout's. */
  readonly leases = new FakeLeases();
  private readonly leasesByName = new Map([[rolloutLease, this.leases]]);
  /** Until when a pod cannot be asked, by its name. */
  private readonly absent = new Map<string | undefined, number>();
  readonly holders = new Set<string>();
  readonly guests = new Map<string, object[]>();
  /** Such as `libvirt@node1`, in order. */
  deleted: string[] = [];
  warned: string[] = [];
  progress: string[] = [];
  /** DaemonSets that are in the cluster, but no longer in the program. */
  undeclared: string[] = [];
  calls = 0;
  mostNodesDown = 0;
  /** Why a pod cannot become ready. */
  fault: (app: string, node: string, pod: Pod) => string | undefined = () => undefined;
  runsDespiteFault = false;
  /** The last words of a pod's container that has crashed, and when. */
  crash: (app: string, node: string, pod: Pod) => { message: string; finishedAt: Date } | undefined = () => undefined;
  startSeconds: (app: string, node: string) => number = () => 3;
  /** Why a node does not have an image yet. */
  pullFault: (image: string, node: string) => string | undefined = () => undefined;
  /** The pods that pull images, while they exist. */
  pullers: V1Pod[] = [];
  longestTick = 20_000;
  onTick: () => void = () => undefined;
  onDelete: (node: string) => void = () => undefined;
  settings!: Settings;
  private plan!: ReturnType<typeof planOf>;
  private sets: DaemonSet[] = [];
  private running: Pod[] = [];
  private watches: FakeWatch<object>[] = [];
  private serial = 0;

  /** Nodes are node1, node2 and so on. The first `gateways` of them also run keepalived. */
  constructor(pools: string[], gateways = 0, config: object = {}) {
    for (const [index, pool] of pools.entries()) {
      this.machines.set(`node${index + 1}`, { pool, gateway: index < gateways });
    }
    this.apply(config);
    for (const set of this.sets) {
      for (const [node, { pool, gateway }] of this.machines) {
        const runs = appOf(set) === "keepalived" ? gateway : (set.metadata.labels?.[labels.pool] ?? pool) === pool;
        if (runs) this.running.push(this.newPod(set, node, 3_600_000));
      }
    }
  }

  apply(config: object): this {
    this.settings = parseStack({ ...baseConfig, ...config });
    const status = { desiredNumberScheduled: 1, currentNumberScheduled: 1, numberMisscheduled: 0, numberReady: 1 };
    const { manifests, daemonSets } = (this.plan = planOf(this.settings));
    const configMaps = manifests.filter(({ kind }) => kind === "ConfigMap");
    this.rendered = new Map(configMaps.map((one) => [one.metadata.name, one as V1ConfigMap]));
    this.sets = daemonSets.map((set) => {
      const name = set.metadata?.name ?? "";
      const revision = JSON.stringify(set.spec?.template);
      const before = this.sets.find(({ metadata }) => metadata.name === name);
      const generation = (before?.metadata.generation ?? 0) + Number(before?.revision !== revision);
      const metadata = { ...set.metadata, name, uid: name, generation };
      return { ...set, metadata, status: { ...status, observedGeneration: generation }, revision };
    });
    return this;
  }

  /** Runs the rollout of `pulumi up`, and gives its error message or nothing. */
  roll(): Promise<string | undefined> {
    return this.run(roll).then(
      () => undefined,
      (error: unknown) => (error as Error).message,
    );
  }

  /** Runs any rollout, on a clock of its own. */
  async run<T>(rollOut: (rollout: Rollout) => Promise<T>, eachTick?: () => void): Promise<T> {
    [this.deleted, this.warned, this.progress] = [[], [], []];
    const [state, start] = [{ ended: false }, Date.now()];
    const outcome = rollOut({
      ...this.plan.rollout,
      client: this,
      daemonSets: this.sets.map(({ metadata }) => metadata.name).filter((name) => !this.undeclared.includes(name)),
      command: "pulumi up",
      progress: (message) => this.progress.push(message),
      warn: (message) => this.warned.push(message),
    });
    void Promise.allSettled([outcome]).then(() => (state.ended = true));
    while (!state.ended) {
      await yieldToPromises();
      this.mostNodesDown = Math.max(this.mostNodesDown, this.nodesDown().length);
      this.onTick();
      eachTick?.();
      this.watches = this.watches.filter(({ isOver }) => !isOver);
      for (const watch of this.watches) void watch.catchUp();
      await yieldToPromises();
      // The longer nothing has changed, the faster the clock goes.
      const quiet = Date.now() - Math.max(start, ...this.watches.map(({ changedAt }) => changedAt));
      mock.timers.tick(Math.min(this.longestTick, 500 * Math.max(1, Math.floor(quiet / 2000))));
    }
    return outcome;
  }

  get deployed(): Deployed {
    const { record, rollout } = this.plan;
    return deployedOf(record, rollout.daemons);
  }

  /** Those on which one of these daemons is not ready. */
  nodesDown(apps = ["libvirt", "nova-compute", "keepalived"]): string[] {
    const down = this.running.filter((pod) => apps.includes(appOf(pod)) && !this.isReady(pod));
    return [...new Set(down.map(({ spec }) => spec.nodeName))];
  }

  nodes(selector?: string) {
    const terms = selector?.split(",").map((term) => term.split("=")) ?? [];
    if (terms.some(([key]) => !key)) return Promise.reject(new Refusal(400, "unable to parse requirement"));
    const all = [...this.machines.keys()].map((name) => this.describe(name));
    return this.answer(
      all.filter(({ metadata }) => terms.every(([key = "", value]) => metadata?.labels?.[key] === value)),
    );
  }

  node(name: string) {
    return this.answer(this.machines.has(name) ? this.describe(name) : undefined);
  }

  patchNode(name: string, patch: MetadataPatch, spec?: { unschedulable: boolean }) {
    const machine = this.machine(name);
    if (spec) machine.cordoned = spec.unschedulable;
    const merged = (field: keyof MetadataPatch) => ({ ...machine.patch?.[field], ...patch[field] });
    machine.patch = { labels: merged("labels"), annotations: merged("annotations") };
    return this.answer(undefined);
  }

  setTaints({ metadata, spec }: V1Node, taints: V1Taint[]) {
    const machine = this.machine(metadata?.name ?? "");
    const isCurrent = spec?.taints === machine.taints;
    if (isCurrent) machine.taints = taints;
    return this.answer(isCurrent);
  }

  nodeLease(name: string) {
    return this.answer(this.machines.has(name) ? this.leaseOf(name) : undefined);
  }

  nodeLeases() {
    return this.answer([...this.machines.keys()].map((name) => this.leaseOf(name)));
  }

  createEvent(event: CoreV1Event) {
    this.events.push(event);
    return this.answer(undefined);
  }

  secret(name: string) {
    return this.answer(this.secretValues.get(name));
  }

  daemonSets() {
    return this.answer(this.sets);
  }

  revisions() {
    return this.answer(this.sets.map((set) => ({ revision: 1, metadata: this.ownedBy(set) })));
  }

  pods(node?: string) {
    const pods = [
      ...this.running
        .filter(({ spec }) => !this.machines.get(spec.nodeName)?.evicted)
        .map((pod) => ({ ...pod, status: this.statusOf(pod) })),
      ...this.pullers.map((pod) => ({ ...pod, status: this.statusOfPuller(pod) })),
    ];
    return this.answer(pods.filter(({ spec }) => (node ?? spec?.nodeName) === spec?.nodeName));
  }

  podsOf(app: string) {
    return this.answer(this.pullers.filter((pod) => appOf(pod) === app));
  }

  may({ verb, resource, subresource }: Right) {
    return this.answer(!this.denied.includes(`${verb} ${resource}${subresource ? `/${subresource}` : ""}`));
  }

  configMap(name: string) {
    return this.answer(this.rendered.get(name));
  }

  metadataOf(kind: "Secret" | "ConfigMap", name: string) {
    return this.answer((kind === "Secret" ? this.secrets : this.configMaps).get(name));
  }

  warnings() {
    return this.answer([]);
  }

  exec(pod: Pod, container: string, command: string[]) {
    const { nodeName } = pod.spec;
    const { dead, isDown, isAboutToReboot } = this.machine(nodeName);
    if (dead ?? isDown) return Promise.reject(new Error("no route to the kubelet"));
    if (Date.now() < (this.absent.get(pod.metadata.name) ?? 0)) return Promise.reject(new Error("container not found"));
    const [holds, script] = [this.holders.has(nodeName), command.join(" ")];
    // A pod of 0.2.0 has neither the hook nor the script.
    const isOld = !pod.spec.containers.some(({ lifecycle }) => lifecycle);
    if (isOld && command.includes("/pod/ask_nova.py")) return this.answer("");
    if (/ (quiesce|resume)$/.test(script)) return this.askNova(pod, container, command.at(-1));
    const answers: [string, string | undefined][] = [
      ["ask_nova.py host", JSON.stringify({ answer: { ...soundHost, host: `${nodeName}.test` } })],
      ["ask_nova.py abandoned", JSON.stringify({ answer: [] })],
      ["report.py guests warnings", JSON.stringify({ guests: this.guests.get(nodeName) ?? [] })],
      ["report.py guests", JSON.stringify(this.guests.get(nodeName) ?? [])],
      ["report.py certificates", JSON.stringify({ notAfter: Date.UTC(2099, 0) / 1000, trouble: "", chains: {} })],
      ["fitsAnyRom", JSON.stringify({ fitsAnyRom: true, roms: {} })],
      ["shutdown/scheduled", isAboutToReboot ? "systemd/shutdown/scheduled\n" : ""],
      ["compute_id", `id-of-${nodeName}`],
      ["ip -oneline", holds ? "2: br-ex inet 192.0.2.10/24\n/run/keepalived/api.state:MASTER" : "/api.state:BACKUP"],
      ["MASTER", holds ? "/run/keepalived/api.state\n" : ""],
      ["migration", this.migrations.get(nodeName)?.() ? "/run/libvirt/qemu/instance-7.xml\n" : ""],
      ["probe", this.fault(container, nodeName, pod)],
    ];
    return this.answer(answers.find(([part]) => script.includes(part))?.[1] ?? "");
  }

  deletePod({ metadata, spec: { nodeName } }: Pod) {
    this.pullers = this.pullers.filter((pod) => pod.metadata?.name !== metadata.name);
    const index = this.running.findIndex((pod) => pod.metadata.uid === metadata.uid);
    if (index < 0) return this.answer(undefined);
    const pod = this.running[index];
    const set = this.sets.find((one) => one.metadata.uid === metadata.ownerReferences?.[0]?.uid);
    assert.ok(pod && set, `there is no pod ${metadata.name}`);
    this.deleted.push(`${appOf(pod)}@${nodeName}`);
    if (["libvirt", "nova-compute"].includes(appOf(pod))) {
      if (!this.isHeld(nodeName) || this.tasks.get(nodeName)?.().length)
        this.interrupted.push(`${appOf(pod)}@${nodeName}`);
      this.heldUntil.delete(nodeName);
    }
    if (this.machine(nodeName).dead) pod.metadata.deletionTimestamp = new Date();
    else this.running[index] = this.newPod(set, nodeName);
    this.absent.set(metadata.name, Infinity);
    this.onDelete(nodeName);
    return this.answer(undefined);
  }

  /** As if someone had deleted them all, or one node's. The new ones take a moment to start. */
  replacePods(node?: string): void {
    this.running = this.running.map((old) => {
      const { metadata, spec } = old;
      if ((node ?? spec.nodeName) !== spec.nodeName) return old;
      const set = this.sets.find((one) => one.metadata.uid === metadata.ownerReferences?.[0]?.uid);
      const pod = this.newPod(set ?? assert.fail(), spec.nodeName);
      this.absent.set(metadata.name, Infinity).set(pod.metadata.name, Date.now() + 2000);
      return pod;
    });
  }

  leaseNamed(name = rolloutLease): FakeLeases {
    const found = this.leasesByName.get(name) ?? new FakeLeases();
    this.leasesByName.set(name, found);
    return found;
  }

  lease(name?: string) {
    return this.answer(this.leaseNamed(name).read());
  }

  saveLease(lease: V1Lease) {
    return this.answer(this.leaseNamed(lease.metadata?.name).write(lease));
  }

  follow<List extends keyof Followed>(list: List, follower: Follower<Followed[List]>, signal: AbortSignal): void {
    const watch = new FakeWatch<object>(() => this[list](), follower, signal);
    this.watches.push(watch);
    void watch.catchUp();
  }

  createPod(pod: V1Pod) {
    this.pullers.push({ ...pod, metadata: { ...pod.metadata, uid: pod.metadata?.name } });
    return this.answer(undefined);
  }

  isHeld(node: string): boolean {
    return Date.now() < (this.heldUntil.get(node) ?? 0);
  }

  private askNova(pod: Pod, container: string, request?: string): Promise<string> {
    const { nodeName } = pod.spec;
    const { state } = this.statusOf(pod).containerStatuses.find(({ name }) => name === container) ?? {};
    if (container !== "nova-compute" || !state?.running) return Promise.reject(new Error("container not found"));
    const instead = this.novaSays(nodeName);
    if (instead !== undefined) return this.answer(instead);
    this.heldUntil.set(nodeName, request === "quiesce" ? Date.now() + 30_000 : 0);
    const busy = this.tasks.get(nodeName)?.() ?? [];
    return this.answer(`${JSON.stringify({ answer: { busy, quiet: busy.length === 0 } })}\n`);
  }

  private answer<T>(value: T): Promise<T> {
    this.calls++;
    return Promise.resolve(value);
  }

  private machine(name: string): Machine {
    return this.machines.get(name) ?? assert.fail(`there is no node ${name}`);
  }

  /** Each kubelet renews it every 10 s, at a moment of its own. */
  private leaseOf(name: string): V1Lease {
    const { silentSince, dead } = this.machine(name);
    const [until, phase] = [silentSince ?? (dead ? 0 : Date.now()), Number(name.replace(/\D/g, "")) * 3000];
    const renewTime = new Date(Math.floor((until - phase) / 10_000) * 10_000 + phase);
    return { metadata: { name, uid: `lease-${name}` }, spec: { renewTime } };
  }

  private describe(name: string): V1Node {
    const {
      pool,
      gateway,
      dead,
      unwell,
      cordoned,
      taints,
      zone,
      patch,
      reboots = 0,
      kernel = "6.1",
    } = this.machine(name);
    const own = { "openstack-compute-node": "enabled", [labels.pool]: pool, ...(zone && { zone }) };
    return {
      metadata: {
        name,
        uid: `uid-${name}`,
        labels: withoutNulls({ ...own, ...(gateway && { "openstack-control-plane": "enabled" }), ...patch?.labels }),
        annotations: withoutNulls(patch?.annotations),
      },
      spec: { unschedulable: cordoned, taints },
      status: {
        conditions: [{ type: "Ready", status: dead ? "Unknown" : unwell ? "False" : "True" }],
        addresses: [{ type: "InternalIP", address: addressOf(name) }],
        nodeInfo: {
          bootID: `boot-${reboots}`,
          kernelVersion: kernel,
          systemUUID: systemUuidOf(name),
        } as V1NodeSystemInfo,
      },
    };
  }

  private ownedBy({ metadata, revision }: DaemonSet): V1ObjectMeta {
    return {
      labels: { ...metadata.labels, "controller-revision-hash": revision },
      ownerReferences: [{ apiVersion: "apps/v1", kind: "DaemonSet", ...metadata }],
    };
  }

  private newPod(set: DaemonSet, nodeName: string, age = 0): Pod {
    const name = `${set.metadata.name}-${++this.serial}`;
    const creationTimestamp = new Date(Date.now() - age);
    const { metadata, spec } = set.spec?.template ?? {};
    return {
      metadata: { ...metadata, ...this.ownedBy(set), name, uid: name, creationTimestamp },
      spec: { containers: [], ...spec, nodeName },
    };
  }

  private readyAt(pod: Pod): number {
    const { bootedAt = 0 } = this.machines.get(pod.spec.nodeName) ?? {};
    return (
      Math.max(bootedAt, Number(pod.metadata.creationTimestamp)) +
      this.startSeconds(appOf(pod), pod.spec.nodeName) * 1000
    );
  }

  private isReady(pod: Pod): boolean {
    return Date.now() >= this.readyAt(pod) && !this.fault(appOf(pod), pod.spec.nodeName, pod);
  }

  private statusOfPuller({ spec }: V1Pod) {
    const containerStatuses = spec?.containers.map(({ name, image = "" }) => {
      const message = this.pullFault(image, spec.nodeName ?? "");
      const state = message ? { waiting: { reason: "ErrImagePull", message } } : { terminated: { exitCode: 0 } };
      return { name, image, imageID: "", ready: false, restartCount: 0, state };
    });
    return { containerStatuses };
  }

  private statusOf(pod: Pod) {
    const [ready, message] = [this.isReady(pod), this.fault(appOf(pod), pod.spec.nodeName, pod)];
    const state =
      message && !this.runsDespiteFault ? { waiting: { message } } : { running: { startedAt: new Date(0) } };
    const crash = this.crash(appOf(pod), pod.spec.nodeName, pod);
    const containers = pod.spec.containers.map(({ name }) => ({
      name,
      ready,
      started: !message,
      state,
      image: "",
      imageID: "",
      restartCount: 0,
      ...(crash &&
        name === pod.spec.containers[0]?.name && {
          state: { running: { startedAt: crash.finishedAt } },
          lastState: { terminated: { exitCode: 1, reason: "Error", ...crash } },
        }),
    }));
    const conditions = condition(ready).map((one) => ({ ...one, lastTransitionTime: new Date(this.readyAt(pod)) }));
    return { conditions, containerStatuses: containers };
  }
}

/** Call it inside `describe`. */
export function useOwnClock(): void {
  beforeEach(() => mock.timers.enable({ apis: ["setTimeout", "setInterval", "Date"], now: Date.UTC(2030, 0) }));
  afterEach(() => mock.timers.reset());
}
