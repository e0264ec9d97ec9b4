// Times `pulumi up` on an idle fleet beside release 0.2.0's, and for how long each node takes no servers meanwhile.
import { loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { checkoutOf } from "../../tests/lab/build/releases";
import { node1, node2, placement, schedulable, Server, up, useProgram, wipe } from "../../tests/lab/drivers";
import type { Config } from "../../tests/support/stack";
import type { Timings } from "./timings";

const pollMilliseconds = 500;

/** Each makes the pods of one daemon outdated, for every other number. */
const changes = {
  nova: (n: number): Config => ({ nova: { conf: { DEFAULT: { max_concurrent_builds: 10 + n } } } }),
  libvirt: (n: number): Config => ({ libvirt: { conf: { libvirtd: { max_workers: 20 + n } } } }),
};

const daemons = ["nova", "libvirt"] as const;
type Daemon = (typeof daemons)[number];

interface Rollout {
  daemon: Daemon;
  /** Seconds for the `up`. */
  whole: number;
  /** Seconds for each node. */
  held: number[];
}

/** Asks Placement what the scheduler asks it. */
async function heldDuring(work: Promise<unknown>): Promise<number[]> {
  const seconds = new Map<string, number>();
  const ended = work.then(() => true);
  for (let last = performance.now(); !(await Promise.race([ended, sleep(pollMilliseconds, false)]));) {
    const { resource_providers } = await placement.get<{ resource_providers: { uuid: string }[] }>(
      "/resource_providers?required=COMPUTE_STATUS_DISABLED",
    );
    const now = performance.now();
    for (const { uuid } of resource_providers) seconds.set(uuid, (seconds.get(uuid) ?? 0) + (now - last) / 1000);
    last = now;
  }
  return [...seconds.values()];
}

/** Restarts each daemon in each round, with the program that is in use. */
async function timeRollouts(program: string, rounds: number): Promise<Rollout[]> {
  const config: Config = { ...changes.nova(0), ...changes.libvirt(0), rollout: { nodesAtOnce: 1 } };
  const found: Rollout[] = [];
  await up(config);
  for (let round = 1; round <= rounds; round++) {
    for (const daemon of daemons) {
      await Promise.all([node1, node2].map(schedulable));
      const started = performance.now();
      const held = await heldDuring(up(Object.assign(config, changes[daemon](round))));
      const whole = (performance.now() - started) / 1000;
      console.error(`${program}, ${daemon}: ${whole.toFixed(1)} s, at a load of ${loadavg()[0]?.toFixed(1)}`);
      found.push({ daemon, whole, held });
    }
  }
  return found;
}

export async function measureRollouts(): Promise<{ daemon: Daemon; whole: Timings; held: number[] }[]> {
  const release = await checkoutOf("0.2.0");
  await Server.deleteAll();
  // Ours run before and after the release's, so that a change in the machine's load meets both.
  const now = await timeRollouts("ours", 1);
  await wipe();
  await useProgram(release);
  const before = await timeRollouts("0.2.0", 3);
  await useProgram();
  now.push(...(await timeRollouts("ours", 2)));
  return daemons.map((daemon) => {
    const [ours = [], theirs = []] = [now, before].map((all) => all.filter((one) => one.daemon === daemon));
    return {
      daemon,
      whole: { ours: ours.map(({ whole }) => whole), upstream: theirs.map(({ whole }) => whole) },
      held: ours.flatMap(({ held }) => held),
    };
  });
}
