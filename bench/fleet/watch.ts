// How much memory does `computectl watch` take in a large fleet, and what does it ask while nothing happens?
// Run: npx tsx bench/fleet/watch.ts [NODES]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { loadavg } from "node:os";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { NodeEvent, Reason } from "../../lib/hypervisors/watch/journal";
import { bmcLabel } from "../../lib/settings/bmc";
import { waitFor } from "../../tests/support/wait";
import { runMain } from "../../tools/run-main";
import { type Command, Session } from "../previews/cost";
import { bmcAddress, StandInBmcs } from "./stand-in-bmcs";
import { StandInCloud, storage } from "./stand-in-cloud";
import { type StandInFleet, withFleet } from "./stand-in-fleet";

/** These two have no copies. */
const [drained, dead] = ["node1", "node2"];
const copied = 20;
const times = Math.ceil(Number(process.argv[2] ?? 3000) / copied);
const [usualGuests, drainedGuests] = [40, 4];
/** Two rounds of its slowest chore. */
const restSeconds = 120;
const mostMiB = 400;
/** A request for each of 3,000 nodes would show even if it came only once an hour. */
const mostRequestsAtRest = 80;

/** The running command. */
class Watch {
  private readonly child;
  private readonly session: Session;
  private readonly sampler: NodeJS.Timeout;
  private readonly events: NodeEvent[] = [];
  private log = "";

  constructor({ argv: [program, ...args], ...options }: Command) {
    this.child = spawn(program, args, { ...options, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    this.session = new Session(this.child.pid);
    this.sampler = setInterval(() => this.session.sample(), 250);
    createInterface(this.child.stdout).on("line", (line) => this.events.push(JSON.parse(line) as NodeEvent));
    this.child.stderr.setEncoding("utf8").on("data", (text: string) => (this.log += text));
  }

  /** Any event that tells of a fault fails the run. */
  async until(what: string, isDone: () => boolean): Promise<void> {
    const fault = (): NodeEvent | undefined => this.events.find(({ reason }) => /Fail|Fault|^Not/.test(reason));
    const hasEnded = (): boolean => this.child.exitCode !== null || fault() !== undefined;
    const timeout = await waitFor(what, () => isDone() || hasEnded(), 240).then(() => undefined, String);
    if (timeout ?? hasEnded()) throw new Error(`${timeout ?? JSON.stringify(fault())}\n${this.log.slice(-3000)}`);
  }

  told(node: string, reason: Reason): Promise<void> {
    return this.until(`${node} to be ${reason}`, () =>
      this.events.some((one) => one.node === node && one.reason === reason),
    );
  }

  /** The peaks are those since its start. */
  async phase(name: string, work: () => Promise<unknown>): Promise<void> {
    const cpu = (): number => this.session.ownCpuSeconds();
    const [began, cpuBefore] = [performance.now(), cpu()];
    await work();
    const { ownMiB, peakMiB } = this.session;
    const isUnder = Math.max(ownMiB, peakMiB) < mostMiB;
    const seconds = ((performance.now() - began) / 1000).toFixed(0);
    console.log(
      `${name}: ${ownMiB.toFixed(0)} MiB, and ${peakMiB.toFixed(0)} MiB with its children ` +
        `(${isUnder ? "under" : "FAILS"} ${mostMiB}); ${seconds} s, ${(cpu() - cpuBefore).toFixed(1)} s of processor time, load ${loadavg()[0]?.toFixed(1) ?? "?"}`,
    );
    if (!isUnder) process.exitCode = 1;
  }

  async stop(): Promise<void> {
    clearInterval(this.sampler);
    if (this.child.kill()) await once(this.child, "close");
  }
}

async function prepare(fleet: StandInFleet, bmcs: StandInBmcs, secret: string): Promise<StandInCloud> {
  const { front } = fleet;
  await fleet.growTo(copied + 2);
  await fleet.kubectl("label", "nodes", "--all", `${bmcLabel}=${bmcAddress}`);
  const real = Array.from({ length: copied + 2 }, (_, index) => `node${index + 1}`);
  await fleet.kubelets.renewLeases(real);
  Object.assign(front.copies, { times, singles: [drained, dead] });
  const all = front.copies.names(real);
  const body = { metadata: { name: secret }, stringData: bmcs.credentialsOf(all) };
  await front.ask("POST", "/api/v1/namespaces/openstack/secrets", body);
  console.log(`${all.length} nodes, with ${usualGuests} guests each.`);
  return StandInCloud.start(
    fleet,
    new Map(all.map((node) => [node, node === drained ? drainedGuests : usualGuests])),
    0,
  );
}

async function rest({ front }: StandInFleet, cloud: StandInCloud, bmcs: StandInBmcs): Promise<void> {
  const [requestsBefore, askedBefore] = [bmcs.requests, bmcs.asked.size];
  front.kinds.clear();
  const [, { requests }] = await cloud.counting(() => sleep(restSeconds * 1000));
  const kinds = { ...Object.fromEntries(front.kinds), OpenStack: requests - front.requests };
  console.table(kinds);
  console.log(`${bmcs.requests - requestsBefore} requests to ${bmcs.asked.size - askedBefore} BMCs in the same time.`);
  console.log(
    `${requests} other requests in ${restSeconds} s (${requests <= mostRequestsAtRest ? "at most" : "FAILS"} ${mostRequestsAtRest}).`,
  );
  if (requests > mostRequestsAtRest) process.exitCode = 1;
}

async function measure(fleet: StandInFleet, cloud: StandInCloud, bmcs: StandInBmcs): Promise<void> {
  const watch = new Watch(cloud.computectl("watch", "--json"));
  try {
    await watch.phase("Start", () => watch.until("the first check of a BMC", () => bmcs.requests > 0));
    await watch.phase("At rest", () => rest(fleet, cloud, bmcs));
    await watch.phase("Recovering a host", () => {
      cloud.cutPower(dead);
      bmcs.off.add(dead);
      fleet.kubelets.silent.add(dead);
      return watch.told(dead, "Evacuated");
    });
    await watch.phase("Draining a host", async () => {
      await fleet.kubectl("cordon", drained);
      await watch.told(drained, "Drained");
    });
  } finally {
    await watch.stop();
  }
}

runMain(async () => {
  const bmcs = new StandInBmcs();
  const bmc = await bmcs.start();
  await withFleet({ ...storage, bmc }, async (fleet) => {
    const cloud = await prepare(fleet, bmcs, bmc.secret);
    await measure(fleet, cloud, bmcs).finally(() => cloud.stop());
  }).finally(() => bmcs.stop());
});
