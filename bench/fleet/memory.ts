// How much memory do doctor, impact and roll take in a large fleet, beside the same in one of thirty nodes?
// Run: npx tsx bench/fleet/memory.ts [NODES]
import { runMain } from "../../tools/run-main";
import { type Cost, costOf } from "../previews/cost";
import { type StandInFleet, withFleet } from "./stand-in-fleet";

const smallSize = 30;
const copies = Math.ceil(Number(process.argv[2] ?? 3000) / smallSize);
const size = copies * smallSize;
const some = Array.from({ length: smallSize }, (_, index) => `node${index + 1}`);
const mostMiB = 400;
const rollout = { nodesAtOnce: "100%", settleSeconds: 0 };

async function costsIn(fleet: StandInFleet): Promise<Record<string, Cost>> {
  const nodes = smallSize * fleet.front.copies.times;
  const costs = {
    doctor: await costOf({
      ...fleet.computectl("doctor"),
      says: `node${smallSize}${nodes > smallSize ? `-${copies - 1}` : ""} `,
    }),
    "roll, planning every node": await costOf({
      ...fleet.computectl("roll", "--force", "--dry-run"),
      says: `Step ${nodes},`,
    }),
    [`roll, restarting ${smallSize} nodes`]: await costOf(fleet.computectl("roll", "--force", "--node", ...some)),
  };
  await fleet.configure({ nova: { reservedMemoryMiB: 4096 } });
  const impact = await costOf({ ...fleet.computectl("impact"), says: `on ${nodes} nodes` });
  await fleet.configure({});
  return { ...costs, "impact, of a change to every node": impact };
}

runMain(() =>
  withFleet({ rollout }, async (fleet) => {
    await fleet.growTo(smallSize);
    await fleet.kubelets.renewLeases(some);
    const small = await costsIn(fleet);
    fleet.front.copies.times = copies;
    const large = Object.entries(await costsIn(fleet));
    console.table(
      large.map(([command, { ownMiB, largestMiB, cpuSeconds }]) => ({
        command,
        [`MiB at ${smallSize} nodes`]: Math.round(small[command]?.ownMiB ?? NaN),
        [`MiB at ${size}`]: Math.round(ownMiB),
        ratio: (ownMiB / (small[command]?.ownMiB ?? NaN)).toFixed(2),
        "its largest process, MiB": Math.round(largestMiB),
        "CPU seconds": Math.round(cpuSeconds),
        verdict: `${largestMiB < mostMiB ? "under" : "FAILS"} ${mostMiB}`,
      })),
    );
    if (large.some(([, { largestMiB }]) => largestMiB >= mostMiB)) process.exitCode = 1;
  }),
);
