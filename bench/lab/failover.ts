// Pings two addresses of the same node through the same event: one with our defaults, and one with keepalived's.
import { setTimeout as sleep } from "node:timers/promises";
import {
  control,
  ensureDeployed,
  gatherVips,
  keepalived,
  node1,
  node2,
  setSecondLink,
  up,
  vips,
} from "../../tests/lab/drivers";
import { runs, type Timings } from "./timings";

const addresses = { ours: vips["multicast-4"].address, upstream: "198.51.100.205" };
const upstream = { interface: "eth1", routerId: 71, addresses: [`${addresses.upstream}/25`], version: 2 };
const [holder, standby] = [node1, node2];
const pingSeconds = 8;

/** The longest silence in a ping every 5 ms. That at the end counts, so an address that never returns shows. */
async function outage(address: string): Promise<number> {
  const output = await control.sh(
    `ping -D -n -i 0.005 -w ${pingSeconds} ${address} || true; echo "[$EPOCHREALTIME] 64 bytes"`,
  );
  const answers = (output.match(/(?<=^\[)[\d.]+(?=\] 64 bytes)/gm) ?? []).map(Number);
  if (answers.length < 2) throw new Error(`${address} never answered.`);
  return Math.max(...answers.map((time, index) => time - (answers[index - 1] ?? time)));
}

async function timeOutages(event: () => Promise<unknown>): Promise<Timings> {
  const timings: Timings = { ours: [], upstream: [] };
  for (let run = 0; run < runs; run++) {
    await gatherVips(Object.values(addresses), holder, standby);
    // At random, so that the event falls anywhere between two adverts.
    const disturbance = sleep(1000 + 1000 * Math.random()).then(event);
    const [ours, theirs] = await Promise.all([outage(addresses.ours), outage(addresses.upstream), disturbance]);
    timings.ours.push(ours);
    timings.upstream.push(theirs);
    await setSecondLink(holder, "up");
    await keepalived.ready(holder);
  }
  return timings;
}

export async function measureFailovers(): Promise<Record<"linkLoss" | "podDeletion", Timings>> {
  await up({ keepalived: { instances: { upstream } } });
  try {
    return {
      linkLoss: await timeOutages(() => setSecondLink(holder, "down")),
      podDeletion: await timeOutages(() => keepalived.delete(holder)),
    };
  } finally {
    await ensureDeployed();
  }
}
