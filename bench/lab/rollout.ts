// Times `pulumi up` on an idle fleet beside release 0.2.0's, and for how long each node takes no servers meanwhile.
import { setTimeout as sleep } from "node:timers/promises";
import { checkoutOf } from "../../tests/lab/build/releases";
import { node1, node2, placement, schedulable, up, useProgram, wipe } from "../../tests/lab/drivers";
import type { Config } from "../../tests/support/stack";
import type { Timings } from "./timings";

const runs = 3;
const pollMilliseconds = 500;

/** Each makes the pods of one daemon outdated, for every other number. */
const changes = {
  nova: (n: number): Config => ({ nova: { conf: { DEFAULT: { max_concurrent_builds: 10 + n } } } }),
  libvirt: (n: number): Config => ({ libvirt: { conf: { libvirtd: { max_workers: 20 + n } } } }),
};

type Daemon = keyof typeof changes;

interface Rollouts {
  /** Seconds for each `up`. */
  whole: number[];
  /** Seconds for each node in each. */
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

async function timeRollouts(): Promise<Record<Daemon, Rollouts>> {
  const config: Config = { ...changes.nova(0), ...changes.libvirt(0), rollout: { nodesAtOnce: 1 } };
  const found: Record<Daemon, Rollouts> = { nova: { whole: [], held: [] }, libvirt: { whole: [], held: [] } };
  await up(config);
  for (let run = 1; run <= runs; run++) {
    for (const daemon of ["nova", "libvirt"] as const) {
      await Promise.all([node1, node2].map(schedulable));
      const started = performance.now();
      found[daemon].held.push(...(await heldDuring(up(Object.assign(config, changes[daemon](run))))));
      found[daemon].whole.push((performance.now() - started) / 1000);
    }
  }
  return found;
}

export async function measureRollouts(): Promise<{ daemon: Daemon; whole: Timings; held: number[] }[]> {
  const [release] = await Promise.all([checkoutOf("0.2.0"), wipe()]);
  await useProgram(release);
  const before = await timeRollouts();
  await useProgram();
  const now = await timeRollouts();
  return (["nova", "libvirt"] as const).map((daemon) => ({
    daemon,
    whole: { ours: now[daemon].whole, upstream: before[daemon].whole },
    held: now[daemon].held,
  }));
}
