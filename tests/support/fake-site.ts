// A fake cluster with its fake cloud, and an operator who types commands. Call `useOwnClock` first.
import { run } from "../../cli/run";
import type { Entry } from "../../lib/hypervisors/result";
import { computectl, type Ran, type World } from "./computectl";
import { FakeBmcs } from "./fake-bmcs";
import { FakeCloud, stage } from "./fake-cloud";
import { FakeCluster } from "./fake-cluster";

/** Besides `default`, which is on Ceph. `far` is in a cell of its own. */
export const pools = {
  local: { nova: { disks: { type: "local" } } },
  raw: { nova: { disks: { type: "raw" } } },
  ssd: { nova: { disks: { type: "ceph", ceph: "volumes", pool: "ssd" } } },
  far: { controlPlane: { transportUrl: { secret: "nova-cell2", key: "transport-url" } } },
};

const wordsOf = (line: string): string[] => (line.match(/'[^']*'|\S+/g) ?? []).map((word) => word.replaceAll("'", ""));

export class FakeSite {
  readonly cluster: FakeCluster;
  readonly cloud: FakeCloud;
  readonly bmcs: FakeBmcs;
  /** The nodes for which the operator's command was run. */
  readonly commanded: string[] = [];
  /** By default it ends after 20 s, and a reboot begins 5 s later. */
  command = async (node: string): Promise<number> => {
    await stage(20);
    void stage(5).then(() => this.cloud.rebootNode(node));
    return 0;
  };
  private readonly pools: object;

  /** `layout` has the pool of node1, that of node2 and so on. */
  constructor(
    layout = ["default", "default", "default"],
    config: object = {},
    { areNamesakes = false, gateways = 0 } = {},
  ) {
    this.pools = Object.fromEntries(Object.entries(pools).filter(([name]) => layout.includes(name)));
    this.cluster = new FakeCluster(layout, gateways, { pools: this.pools, ...config });
    this.cluster.longestTick = 500;
    this.cloud = new FakeCloud(this.cluster, { areNamesakes });
    this.bmcs = new FakeBmcs(this.cluster, this.cloud);
  }

  /** As an update that has restarted nothing. */
  apply(config: object): void {
    this.cluster.apply({ pools: this.pools, ...config });
  }

  /** A line such as `drain node1 --reason 'new kernel'`. */
  run<Json>(line: string, interruptWhen?: World["interruptWhen"]): Promise<Ran<Json>> {
    return computectl(wordsOf(line), {
      cluster: this.cluster,
      cloud: this.cloud,
      runCommand: this.runCommand,
      bmcDriver: this.bmcs,
      interruptWhen,
    });
  }

  /** For a command beside others. It goes on only while something moves the clock, such as `cluster.run`. */
  start<Json>(line: string, signal?: AbortSignal): Promise<Ran<Json>> {
    const { cluster, cloud, runCommand, bmcs: bmcDriver } = this;
    return computectl(wordsOf(line), { cluster, cloud, runCommand, bmcDriver, signal, sharesClock: true });
  }

  private readonly runCommand = ({ name }: { name: string }): Promise<number> => {
    this.commanded.push(name);
    return this.command(name);
  };

  /** The command makes no request after that time, and gives nothing back. */
  async kill(line: string, seconds: number): Promise<void> {
    const end = Date.now() + seconds * 1000;
    this.startUntil(line, () => Date.now() >= end);
    await this.pass(seconds);
  }

  /** The same, for a command beside others. */
  startUntil(line: string, isKilled: () => boolean): void {
    let isDead = false;
    const mortal =
      <Args extends unknown[], T>(call: (...args: Args) => T) =>
      (...args: Args) => {
        isDead ||= isKilled();
        return isDead ? new Promise<never>(() => undefined) : call(...args);
      };
    const client = new Proxy(this.cluster, {
      get: (cluster, key): unknown => {
        const member: unknown = Reflect.get(cluster, key);
        return typeof member === "function" ? mortal(member.bind(cluster) as () => unknown) : member;
      },
    });
    const silent = { write: () => undefined };
    const io = {
      stdout: silent,
      stderr: silent,
      signal: new AbortController().signal,
      catchInterrupt: () => undefined,
    };
    void run([...wordsOf(line), "--context", "test"], {
      ...io,
      connect: () => Promise.resolve(client),
      session: mortal(this.cloud.session),
      runCommand: mortal(this.runCommand),
      bmcDriver: this.bmcs,
    });
  }

  pass(seconds: number): Promise<void> {
    return this.cluster.run(() => stage(seconds));
  }

  /** Another operator has a Lease from now on, and renews it. */
  takeLease(name?: string): void {
    const leases = this.cluster.leaseNamed(name);
    const renew = (): unknown =>
      leases.write({ metadata: leases.read()?.metadata ?? { name }, spec: { holderIdentity: "someone" } });
    renew();
    setInterval(renew, 2000);
  }
}

/** Why each guest stayed or failed, or else its outcome. */
export function fatesOf(guests: Entry[] = []): Record<string, string> {
  return Object.fromEntries(guests.map(({ id, outcome, why }) => [id, why ?? outcome]));
}
