// How much memory do doctor, impact and roll take in a large fleet, beside the same in one of a hundredth its size?
// Run: npx tsx bench/fleet/memory.ts [NODES]
import { runMain } from "../../tools/run-main";
import { type Cost, costOf } from "../previews/cost";
import { type StandInFleet, withFleet } from "./stand-in-fleet";

const size = Number(process.argv[2] ?? 3000);
const smallSize = Math.ceil(size / 100);
const mostMiB = 400;
const rollout = { nodesAtOnce: "100%", settleSeconds: 0 };

async function costsAt(fleet: StandInFleet, nodes: number): Promise<Record<string, Cost>> {
  await fleet.growTo(nodes);
  const some = Array.from({ length: smallSize }, (_, index) => `node${index + 1}`);
  const costs = {
    doctor: await costOf(fleet.computectl("doctor")),
    "roll, planning every node": await costOf(fleet.computectl("roll", "--force", "--dry-run")),
    [`roll, restarting ${smallSize} nodes`]: await costOf(fleet.computectl("roll", "--force", "--node", ...some)),
  };
  await fleet.configure({ nova: { reservedMemoryMiB: 4096 } });
  const impact = await costOf(fleet.computectl("impact"));
  await fleet.configure({});
  return { ...costs, "impact, of a change to every node": impact };
}

runMain(() =>
  withFleet({ rollout }, async (fleet) => {
    const small = await costsAt(fleet, smallSize);
    const large = Object.entries(await costsAt(fleet, size));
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
