// How long does a restart of libvirt keep a hypervisor from nova's scheduler, with our wrapper around nova and without?
import { setTimeout as sleep } from "node:timers/promises";
import { libvirt, node1, placement, schedulable } from "../../tests/lab/drivers";
import { offered } from "../../tests/lab/drivers/hypervisors";
import { waitFor } from "../../tests/support/wait";
import { withPlainNova } from "./plain-nova";
import { runs, type Timings } from "./timings";

/** Of the periodic task in which nova finds libvirtd again by itself. */
const cycleSeconds = 60;

/** nova's scheduler leaves out a provider with this trait, which nova changes after the service's own status. */
async function isWithheld(provider: string): Promise<boolean> {
  const { traits } = await placement.get<{ traits: string[] }>(`/resource_providers/${provider}/traits`);
  return traits.includes("COMPUTE_STATUS_DISABLED");
}

async function timeRestart(provider: string): Promise<number> {
  const started = performance.now();
  const deleted = libvirt.delete(node1);
  await waitFor("nova to withhold the hypervisor", () => isWithheld(provider));
  while (await isWithheld(provider)) {
    if (performance.now() - started > 300_000) throw new Error("nova has not offered the hypervisor again.");
    await sleep(250);
  }
  const seconds = (performance.now() - started) / 1000;
  await deleted;
  await offered(node1);
  await libvirt.ready(node1);
  return seconds;
}

export async function measureReconnects(): Promise<Timings> {
  const { id } = await schedulable(node1);
  const timings: Timings = { ours: [], upstream: [] };
  while (timings.ours.length < runs) timings.ours.push(await timeRestart(id));
  await withPlainNova(node1, async () => {
    // Each run ends with that task, so this one finds the start of its cycle. The others begin evenly across the cycle.
    await timeRestart(id);
    for (let run = 0; run < runs; run++) {
      await sleep((1000 * cycleSeconds * (run + 0.5)) / runs);
      timings.upstream.push(await timeRestart(id));
    }
  });
  return timings;
}
