// The tests' fake cloud, over HTTP and on the real clock, with a host for each stand-in node.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { Method } from "../../lib/http/transport";
import { outOfService } from "../../lib/hypervisors/fencing/taint";
import { nodeOf } from "../../lib/kube/pods";
import { FakeCloud } from "../../tests/support/fake-cloud";
import { idOf } from "../../tests/support/fake-cloud/model";
import { answerOf, questionIn } from "../../tests/support/fake-cloud/pods";
import { credentials } from "../../tests/support/fake-cloud/wire";
import { FakeCluster } from "../../tests/support/fake-cluster";
import { waitFor } from "../../tests/support/wait";
import type { Command } from "../previews/cost";
import { answerTo } from "./answers";
import { type StandInFleet, untilAvailable } from "./stand-in-fleet";

/** Of Kubernetes, the pods and OpenStack together. The bytes are those of their answers. */
export interface Cost {
  requests: number;
  bytes: number;
  /** Those that the API server has read for lists. */
  objects: number;
}

/** The settings for it. With disks in Ceph, a dead host's guests can be evacuated. */
export const storage = {
  ceph: { main: { user: "nova", key: { secret: "ceph", key: "key" }, conf: { configMap: "ceph", key: "ceph.conf" } } },
  nova: { disks: { type: "ceph", ceph: "main", pool: "vms" } },
};

const hostsInGroup = 4;
const guestMiB = 8192;

export class StandInCloud {
  private readonly fake = new FakeCloud(new FakeCluster([]));
  private readonly server = createServer((incoming, outgoing) => void this.serve(incoming, outgoing));
  private readonly spent = { requests: 0, bytes: 0 };

  private constructor(
    private readonly fleet: StandInFleet,
    private readonly delayMilliseconds: number,
  ) {
    // nova's default.
    this.fake.pageSize = 1000;
  }

  /** `guests` has the number for each node. */
  static async start(fleet: StandInFleet, guests: Map<string, number>, delay: number): Promise<StandInCloud> {
    const cloud = new StandInCloud(fleet, delay);
    for (const [node, count] of guests) cloud.addHost(node, count);
    const nodes = new Map((await fleet.client.pods()).map((pod) => [pod.metadata?.name, nodeOf(pod)]));
    // A copy of a pod is on the same copy of its node.
    const nodeWith = (pod: string): string =>
      nodes.get(pod) ?? pod.replace(/^.*(?=-)/, (real) => nodes.get(real) ?? "");
    fleet.front.answer = (command, pod, container) => cloud.answer(nodeWith(pod), container, command);
    fleet.front.delayMilliseconds = delay;
    await once(cloud.server.listen(0, "127.0.0.1"), "listening");
    return cloud;
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }

  /** With this cloud's credentials, and none of the caller's own. */
  computectl(...args: string[]): Command {
    const { env = {}, ...command } = this.fleet.computectl(...args);
    const inherited = Object.entries(env).filter(([name]) => !/^(OS_|https?_proxy$|all_proxy$)/i.test(name));
    const own = {
      OS_AUTH_URL: `${this.origin}/identity`,
      OS_AUTH_TYPE: "token",
      OS_TOKEN: "any",
      OS_PROJECT_ID: "admin",
    };
    return { ...command, env: { ...Object.fromEntries(inherited), ...own } };
  }

  async counting<T>(work: () => Promise<T>): Promise<[T, Cost]> {
    const { front } = this.fleet;
    for (const counter of [front, this.spent]) Object.assign(counter, { requests: 0, bytes: 0 });
    const readBefore = await front.objectsRead();
    const result = await work();
    const [requests, bytes] = [front.requests + this.spent.requests, front.bytes + this.spent.bytes];
    return [result, { requests, bytes, objects: (await front.objectsRead()) - readBefore }];
  }

  cutPower(node: string): void {
    this.fake.powerOff(node, 0);
  }

  /** The nodes lost their power ten minutes ago, and are tainted. Afterwards Kubernetes has them back. */
  async whileDead(nodes: string[], work: () => Promise<void>): Promise<void> {
    const { client } = this.fleet;
    for (const node of nodes) {
      this.fake.powerOff(node);
      await this.setNode(node, "Unknown", [{ key: outOfService, effect: "NoExecute" }]);
      await waitFor(`the pods of ${node} to go`, async () => (await client.pods(node)).length === 0, 600);
    }
    await untilAvailable(client, this.fake.hosts.length - nodes.length);
    await work();
    for (const node of nodes) await this.setNode(node, "True", null);
    await untilAvailable(client, this.fake.hosts.length);
  }

  private get origin(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Half full. Every third guest has a volume, every tenth is stopped, and the first has a group with other hosts' guests. */
  private addHost(node: string, guests: number): void {
    const { fake } = this;
    const group = `group${Math.floor(fake.hosts.length / hostsInGroup)}`;
    fake.groups.set(group, { policy: "anti-affinity" });
    const disks = Object.values(storage.nova.disks).join();
    const [names, memoryMiB] = [{ name: node, hypervisor: `${node}.example.com` }, 2 * guests * guestMiB];
    fake.addHost(node, { ...names, memoryMiB, disks, isStranger: false });
    for (let nth = 1; nth <= guests; nth++) {
      fake.add(randomUUID(), node, {
        name: `guest${fake.servers.size}`,
        memoryMiB: guestMiB,
        volumes: nth % 3 === 0 ? [randomUUID()] : [],
        state: nth % 10 === 0 ? "SHUTOFF" : "ACTIVE",
        group: nth === 1 ? group : undefined,
      });
    }
  }

  private answer(node: string, container: string, command: string[]): string {
    const output = this.outputOf(node, container, command);
    this.spent.bytes += output.length;
    return output;
  }

  private outputOf(node: string, container: string, command: string[]): string {
    const script = command.join(" ");
    if (script.includes("nova_version"))
      return JSON.stringify({ id: idOf(this.fake.host(node)), version: "32.0.0", holds: [] });
    const version = script.includes("libvirtd --version") ? "libvirtd (libvirt) 11.3.0\n" : "";
    // The doctor needs more of a host than its name.
    const isOfGuests = (questionIn(command) ?? "name") !== "name";
    return isOfGuests ? version + answerOf(this.fake, this.fake.host(node), container, command) : answerTo(command);
  }

  private async serve(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const [sent] = await Promise.all([text(incoming), sleep(this.delayMilliseconds)]);
    const answer = await this.fake.transport({
      url: new URL(incoming.url ?? "", this.origin),
      method: incoming.method as Method,
      headers: incoming.headers,
      body: sent ? (JSON.parse(sent) as object) : undefined,
      signal: new AbortController().signal,
      isRepeatable: false,
    });
    // The catalogue must lead here.
    const body = answer.text.replaceAll(new URL(credentials.url).origin, this.origin);
    this.spent.requests++;
    this.spent.bytes += body.length;
    outgoing.writeHead(answer.status, answer.headers).end(body);
  }

  private async setNode(node: string, ready: string, taints: object[] | null): Promise<void> {
    const conditions = [{ type: "Ready", status: ready }];
    await this.fleet.front.ask("PATCH", `/api/v1/nodes/${node}/status`, { status: { conditions } });
    await this.fleet.front.ask("PATCH", `/api/v1/nodes/${node}`, { spec: { taints } });
  }
}
