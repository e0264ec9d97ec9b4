// Cuts a hypervisor's power, and times the recovery by `computectl watch` beside release 0.2.0's runbook.
import { readFile } from "node:fs/promises";
import { loadavg } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { checkoutOf } from "../../tests/lab/build/releases";
import {
  ensureDeployed,
  hypervisor,
  kubectl,
  node1,
  node2,
  nova,
  type Server,
  services,
} from "../../tests/lab/drivers";
import { bmcSettings, connectBmcs } from "../../tests/lab/drivers/bmcs";
import { asOperator } from "../../tests/lab/drivers/operator";
import { outOfService, restoreFleet } from "../../tests/lab/drivers/outages";
import { Residents } from "../../tests/lab/drivers/residents";
import { deployWatch, forgetEvents, placeWatch, watchSays } from "../../tests/lab/drivers/watch";
import { logDirectory } from "../../tests/lab/machine/paths";
import { run } from "../../tests/lab/machine/shell";
import { waitFor } from "../../tests/support/wait";
import type { Timings } from "./timings";

const trials = 3;

/** Both the kubelet's and nova's. */
const heartbeatSeconds = 10;

interface Method {
  name: string;
  prepare(): Promise<void>;
  /** The time of the last heartbeat whose absence it waits for. */
  heartbeat(): Promise<string>;
  /** From the cut until it has ended. */
  recover(): Promise<unknown>;
}

const byWatch: Method = {
  name: "watch",
  async prepare() {
    await connectBmcs();
    await deployWatch({ bmc: bmcSettings("redfish") });
    await placeWatch(node1, node1);
    await forgetEvents();
  },
  heartbeat: () => kubectl(["get", "lease", "node2", "--namespace=kube-node-lease", "-o=jsonpath={.spec.renewTime}"]),
  recover: () => watchSays(node2, /^Evacuated/),
};

/** An operator who sets the taint at the moment of the cut, and repeats the command with no pause. */
const byRunbook = (release: string): Method => ({
  name: "0.2.0",
  prepare: () => ensureDeployed(),
  async heartbeat() {
    const path = `/os-services?host=${String((await hypervisor(node2))?.service.host)}`;
    return String((await nova.get<{ services: { updated_at: string }[] }>(path)).services[0]?.updated_at);
  },
  async recover() {
    await kubectl(["taint", "node", "node2", `${outOfService}=nodeshutdown:NoExecute`]);
    const command = ["node", join(release, "cli/computectl.js"), "evacuate", "node2", "--stack", "lab"];
    const { program, args, options } = await asOperator(command);
    for (const deadline = Date.now() + 240_000; ;) {
      try {
        return await run([program, ...args], "", options);
      } catch (error) {
        if (Date.now() > deadline) throw error;
      }
    }
  },
});

/** When nova's API accepted the evacuation. Its log has the milliseconds that its records lack. */
async function evacuatedAt({ id }: Server): Promise<number> {
  const accepted = new RegExp(`^(\\S+) (\\S+) .*"POST /v2.1/servers/${id}/action" status: 200`, "m");
  const log = join(logDirectory, "services/nova-api.log");
  const [, day, time] = accepted.exec(await readFile(log, "utf8")) ?? [];
  if (!day || !time) throw new Error(`${log} tells of no evacuation of ${id}.`);
  return Date.parse(`${day}T${time}Z`);
}

async function answersAt(address: string): Promise<number> {
  await services.sh(`timeout 300 bash -c 'until ping -c 1 -W 0.5 ${address}; do sleep 0.1; done'`);
  return Date.now();
}

interface Recovery {
  evacuation: number;
  ping: number;
}

/** `phase` is the share of the time between two heartbeats that has passed at the cut. */
async function timeRecovery(method: Method, phase: number): Promise<Recovery> {
  await restoreFleet();
  await method.prepare();
  const guests = await Residents.boot(node2, 1);
  const [server] = guests.servers as [Server];
  const address = await server.address();
  await answersAt(address);
  const before = await method.heartbeat();
  await waitFor("a heartbeat", async () => (await method.heartbeat()) !== before);
  await sleep(phase * heartbeatSeconds * 1000);

  const cut = Date.now();
  await node2.cutPower();
  const [answered] = await Promise.all([answersAt(address), method.recover()]);
  await guests.assertRecovered();

  const times = { evacuation: ((await evacuatedAt(server)) - cut) / 1000, ping: (answered - cut) / 1000 };
  const figures = `evacuation after ${times.evacuation.toFixed(1)} s, ping after ${times.ping.toFixed(1)} s`;
  console.error(
    `${method.name}, cut at ${new Date(cut).toISOString()}: ${figures}, at a load of ${loadavg()[0]?.toFixed(1)}`,
  );
  return times;
}

async function timeRecoveries(method: Method): Promise<Recovery[]> {
  const all: Recovery[] = [];
  for (let trial = 0; trial < trials; trial++) all.push(await timeRecovery(method, (trial + 0.5) / trials));
  return all;
}

export async function measureRecoveries(): Promise<Record<keyof Recovery, Timings>> {
  const release = await checkoutOf("0.2.0");
  try {
    const [ours, theirs] = [await timeRecoveries(byWatch), await timeRecoveries(byRunbook(release))];
    const timings = (key: keyof Recovery): Timings => ({
      ours: ours.map((one) => one[key]),
      upstream: theirs.map((one) => one[key]),
    });
    return { evacuation: timings("evacuation"), ping: timings("ping") };
  } finally {
    await restoreFleet();
  }
}
