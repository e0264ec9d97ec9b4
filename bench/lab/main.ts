// How soon does a hypervisor's libvirt come back, and a virtual address move, beside upstream's settings?
// Run, with the lab up: npx tsx bench/lab/main.ts
import { ensureDeployed } from "../../tests/support/lab";
import { runMain } from "../../tools/run-main";
import { measureFailovers } from "./failover";
import { measureRestarts } from "./restart";
import { report } from "./timings";

/** Ours may take this share of upstream's time. */
const goal = 1 / 3;

runMain(async () => {
  await ensureDeployed();
  report("libvirt pod deleted until the next is ready", await measureRestarts(), goal);
  const { linkLoss, podDeletion } = await measureFailovers();
  report("VIP unreachable after link loss", linkLoss, goal);
  report("VIP unreachable after pod deletion", podDeletion);
});
