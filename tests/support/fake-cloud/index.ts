// OpenStack behind computectl's real session, and the answers of a fake cluster's pods about its guests.
import assert from "node:assert/strict";
import type { Transport } from "../../../lib/http/transport";
import type { ServiceType } from "../../../lib/openstack/services";
import { type Session, sessionOf } from "../../../lib/openstack/session";
import { addressOf, type FakeCluster } from "../fake-cluster";
import { FakeCompute } from "./compute";
import { type FakeHost, type FakeMigration, type FakeServer, isInProgress, stage } from "./model";
import { novaApi, statusOf } from "./nova-api";
import { barbicanApi, cinderApi, glanceApi, keystoneApi, neutronApi } from "./other-apis";
import { placementApi } from "./placement-api";
import { answerOf, questionIn } from "./pods";
import type { Routes } from "./routes";
import { credentials, exchange, execution, type Fault, signedIn } from "./wire";

export { refuse, stage } from "./model";
export { type Fault, faults } from "./wire";

const outOfService = { key: "node.kubernetes.io/out-of-service", effect: "NoExecute" };

export class FakeCloud extends FakeCompute {
  /** All, such as `compute GET servers/a` and `node2 domains`. */
  readonly requests: string[] = [];
  /** Those that have changed something, such as `POST servers/a/action migrate`. */
  readonly changes: string[] = [];
  /** Of all answers. */
  bytes = 0;
  /** Runs before each request. What it throws is the answer. */
  intercept: (request: string) => unknown = () => undefined;
  /** Chooses a fault for a request. The first has the number 1. */
  faultAt: (request: string, number: number) => Fault | undefined = () => undefined;
  delaySeconds = 0;
  pageSize = 2;
  readonly downCells = new Set<string>();
  /** nova leaves them out of its lists of servers and migrations, and says nothing. */
  readonly slowCells = new Set<string>();
  softDeletes = false;
  networkDriver = "ovn";
  /** Neutron then lists a migrated port as DOWN until it is disabled and enabled. */
  missesPortMoves = false;
  private refusesUntil = 0;
  private serial = 0;

  private readonly apis = new Map(
    Object.entries<Routes<never>>({
      compute: novaApi(this),
      placement: placementApi(this),
      identity: keystoneApi,
      image: glanceApi,
      network: neutronApi(this),
      "key-manager": barbicanApi(this),
      "block-storage": cinderApi(this),
    }).map(([service, routes]) => [
      service,
      Object.entries(routes).map(([key, handle]) => ({ pattern: new RegExp(`^${key}$`), handle })),
    ]),
  );

  /** The host on node1 is kvm1 to nova, unless `areNamesakes`. */
  constructor(
    private readonly cluster: FakeCluster,
    { areNamesakes = false } = {},
  ) {
    super();
    const { pools } = cluster.deployed.record;
    for (const [node, { pool }] of cluster.machines) {
      const { disks, cell } = pools[pool] ?? assert.fail(`there is no pool ${pool}`);
      const names = areNamesakes && { name: node, hypervisor: `${node}.example.com` };
      this.addHost(node, {
        disks: Object.values(disks).join(),
        cell,
        address: addressOf(node),
        isStranger: false,
        ...names,
      });
    }
    for (const { node } of this.hosts) {
      const isHere = (one: FakeMigration): boolean =>
        this.isAtWork(one) && [one.from.node, one.to?.node].includes(node);
      cluster.tasks.set(node, () =>
        this.migrations.filter(isHere).map(({ server }) => ({ server, task: "migrating" })),
      );
    }
    const exec = cluster.exec.bind(cluster);
    cluster.exec = async (pod, container, command) => {
      const [question, node] = [questionIn(command), pod.spec.nodeName];
      if (!question) return exec(pod, container, command);
      const act = async (): Promise<string> => {
        await this.intercept(`${node} ${question}`);
        await exec(pod, container, ["true"]);
        return answerOf(this, this.host(node), container, command);
      };
      const answer = await execution(act, await this.arrive(`${node} ${question}`));
      this.bytes += answer.length;
      return answer;
    };
  }

  readonly transport: Transport = async (outgoing) => {
    const { url, method, body, headers } = outgoing;
    const [, service = "", , ...path] = url.pathname.split("/");
    if (url.pathname.endsWith("/auth/tokens")) return signedIn;
    const request = `${method} ${path.join("/")}${path.at(-1) === "action" ? ` ${Object.keys(body ?? {}).join()}` : ""}`;
    const { pattern, handle } =
      this.apis.get(service)?.find((one) => one.pattern.test(request)) ?? assert.fail(`${service} has no ${request}`);
    const act = async (): Promise<unknown> => {
      await this.intercept(`${service} ${request}`);
      const microversion = Number(/\.(\d+)$/.exec(String(headers["openstack-api-version"]))?.[1] ?? 0);
      const sent = {
        query: Object.fromEntries(url.searchParams),
        body: JSON.parse(JSON.stringify(body ?? {})) as never,
        microversion,
      };
      const answer = handle(sent, ...(pattern.exec(request) ?? []).slice(1));
      if (method !== "GET" && !request.endsWith("Output")) this.changes.push(request);
      return answer;
    };
    const answer = await exchange(service as ServiceType, outgoing, act, await this.arrive(`${service} ${request}`));
    this.bytes += answer.text.length;
    return answer;
  };

  /** A new one, as each command has. */
  get session(): Session {
    return sessionOf(credentials, this.transport);
  }

  /** The first request like this one has the fault, or the first few. */
  fail(like: RegExp, fault: Fault, times = 1): void {
    this.faultAt = (request) => (like.test(request) && times-- > 0 ? fault : undefined);
  }

  /** Kubernetes and nova no longer hear a node, and someone has tainted it. Its guests run on. */
  cutOff(node: string): void {
    Object.assign(this.cluster.machines.get(node) ?? {}, { dead: true, evicted: true, taints: [outOfService] });
    this.host(node).up = false;
  }

  override isHeld(host: FakeHost): boolean {
    const { settings, machines } = this.cluster;
    return (
      super.isHeld(host) ||
      this.cluster.isHeld(host.node) ||
      (settings.nodes.drainGuard && machines.get(host.node)?.cordoned === true)
    );
  }

  powerOff(node: string, secondsAgo = 600): void {
    this.cutOff(node);
    const host = Object.assign(this.host(node), { offSince: Date.now() - secondsAgo * 1000 });
    host.writtenAt = host.offSince;
    for (const id of host.domains.keys()) host.domains.set(id, "stopped");
  }

  /** From now on they hear nothing of a node, and miss it after their default timeouts. Its guests run on. */
  silence(node: string, { kubelet = true, nova = true } = {}): void {
    const [machine, host, now] = [this.cluster.machines.get(node) ?? assert.fail(), this.host(node), Date.now()];
    if (kubelet) {
      Object.assign(machine, { isDown: true, silentSince: machine.silentSince ?? now });
      setTimeout(() => machine.silentSince === now && (machine.dead = true), 50_000);
    }
    if (nova) {
      host.silentSince ??= now;
      setTimeout(() => host.silentSince === now && (host.up = false), 60_000);
    }
  }

  /** Its kernel stops, and its power stays on. */
  hang(node: string): void {
    const host = this.host(node);
    this.silence(node);
    host.hungSince ??= Date.now();
    for (const id of host.domains.keys()) host.domains.set(id, "stopped");
  }

  cutPower(node: string): void {
    this.hang(node);
    this.host(node).offSince = Date.now();
  }

  /** Its nova starts once it has neither the taint nor an open evacuation, and then starts what nova has there. */
  async switchOn(node: string, seconds = 30): Promise<void> {
    const [machine, host] = [this.cluster.machines.get(node) ?? assert.fail(), this.host(node)];
    host.offSince = undefined;
    await stage(seconds);
    Object.assign(machine, { isDown: undefined, dead: undefined, silentSince: undefined, bootedAt: Date.now() });
    const isKeptOut = (): boolean =>
      machine.taints?.some(({ key }) => key === outOfService.key) === true ||
      host.traits.includes("CUSTOM_EVACUATE_IN_PROGRESS");
    while (isKeptOut()) await stage(2);
    Object.assign(host, { up: true, silentSince: undefined, hungSince: undefined, shunned: host.disabled });
    for (const one of this.migrations) if (one.from === host && one.status === "done") one.status = "completed";
    for (const id of host.domains.keys()) {
      const server = this.servers.get(id);
      if (server?.host !== host) host.domains.delete(id);
      else if (server.state === "ACTIVE") this.start(server, host);
    }
  }

  /** Kubernetes misses the node only after 40 s, and nova after 60 s. A kubelet that `isGraceful` says so, and ends its pods. */
  async rebootNode(node: string, { seconds = 120, kernel = "6.2", isGraceful = false } = {}): Promise<void> {
    const [machine, host] = [this.cluster.machines.get(node) ?? assert.fail(), this.host(node)];
    const running = [...host.domains].flatMap(([id, state]) => (state === "stopped" ? [] : id));
    if (running.length > 0) this.harm.push(`${node} rebooted under ${running.join(", ")}`);
    Object.assign(machine, { isDown: true, isAboutToReboot: false }, isGraceful && { unwell: true, evicted: true });
    const timers = [setTimeout(() => (machine.dead = true), 40_000), setTimeout(() => (host.up = false), 60_000)];
    await stage(seconds);
    timers.forEach(clearTimeout);
    const reboots = (machine.reboots ?? 0) + 1;
    Object.assign(machine, { isDown: undefined, dead: undefined, reboots, kernel, bootedAt: Date.now() });
    if (isGraceful) {
      Object.assign(machine, { unwell: undefined, evicted: undefined });
      this.cluster.replacePods(node);
    }
    await stage(10);
    host.up = true;
  }

  /** By nova's record, such as `{ web: "ACTIVE on node2" }`. */
  whereabouts(): Record<string, string> {
    const of = (server: FakeServer): string => `${statusOf(server)} on ${server.host?.node ?? "no host"}`;
    return Object.fromEntries([...this.servers].map(([id, server]) => [id, of(server)]));
  }

  newId(kind: string): string {
    return `${kind}-${++this.serial}`;
  }

  /** Not a record that nova has left open. */
  private isAtWork(migration: FakeMigration): boolean {
    return isInProgress(migration) && migration.status !== "finished" && Date.now() - migration.updatedAt < 3_600_000;
  }

  /** Counts a request, and gives the fault that it meets. */
  private async arrive(request: string): Promise<Fault | undefined> {
    const fault = this.faultAt(request, this.requests.push(request));
    if (fault === "refused connections") this.refusesUntil = Date.now() + 3000;
    if (fault === "scheduler's refusal") this.schedulerRefusesUntil = Date.now() + 90_000;
    if (fault === "replaced pods") this.cluster.replacePods();
    if (fault === "slow cell") {
      for (const { cell } of this.hosts) this.slowCells.add(cell);
      void stage(10).then(() => this.slowCells.clear());
    }
    if (this.delaySeconds > 0) await stage(this.delaySeconds);
    return Date.now() < this.refusesUntil ? "refused connections" : fault;
  }
}
