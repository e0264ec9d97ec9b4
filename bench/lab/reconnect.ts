// How long does a restart of libvirt keep a hypervisor from nova's scheduler, with our wrapper around nova and without?
import { setTimeout as sleep } from "node:timers/promises";
import { libvirt, node1, novaCompute, placement, restarts, schedulable } from "../../tests/lab/drivers";
import { offered } from "../../tests/lab/drivers/hypervisors";
import { waitFor } from "../../tests/support/wait";
import { runs, type Timings } from "./timings";

/** Of the periodic task in which nova finds libvirtd again by itself. */
const cycleSeconds = 60;

/** nova-compute's own entry point. The file is for the startup probe. */
const plainNova = `import pathlib, sys
from nova.cmd.compute import main
pathlib.Path("/run/nova/ready").touch()
sys.exit(main())
`;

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

async function runPlainNova(): Promise<void> {
  const pod = await novaCompute.ready(node1);
  await node1.write(
    `/var/lib/kubelet/pods/${pod.metadata?.uid}/volumes/kubernetes.io~empty-dir/pod/run_nova.py`,
    plainNova,
  );
  await node1.run(["kill", "-KILL", await node1.run(["pgrep", "--oldest", "--full", "/pod/run_nova[.]py"])]);
  await novaCompute.until(node1, "to restart", (now) => restarts(now) > restarts(pod));
  const log = `/var/log/pods/*_${pod.metadata?.uid}/nova-compute/${restarts(pod) + 1}.log`;
  await waitFor("nova to connect to libvirt", () => node1.sh(`grep "Connection event '1'" ${log}`), 120);
}

export async function measureReconnects(): Promise<Timings> {
  const { id } = await schedulable(node1);
  const timings: Timings = { ours: [], upstream: [] };
  while (timings.ours.length < runs) timings.ours.push(await timeRestart(id));
  try {
    await runPlainNova();
    // Each run ends with that task, so this one finds the start of its cycle. The others begin evenly across the cycle.
    await timeRestart(id);
    for (let run = 0; run < runs; run++) {
      await sleep((1000 * cycleSeconds * (run + 0.5)) / runs);
      timings.upstream.push(await timeRestart(id));
    }
  } finally {
    await novaCompute.replace(node1);
  }
  return timings;
}
