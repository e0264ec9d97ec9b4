// How soon does a hypervisor's libvirt come back, and a virtual address move, beside upstream's settings? And what do
// we cost a hypervisor? Run, with the lab up: npx tsx bench/lab/main.ts [restart] [reconnect] [failover] [footprint]
// [drain] [fleet-drain] [rollout] [migration-pause] [recovery]
import { ensureDeployed } from "../../tests/lab/drivers";
import { runMain } from "../../tools/run-main";
import { countFleetMigrations, measureDrain } from "./drain";
import { measureFailovers } from "./failover";
import { measureFootprint } from "./footprint";
import { measurePauses } from "./migration-pause";
import { measureReconnects } from "./reconnect";
import { measureRecoveries } from "./recovery";
import { measureRestarts } from "./restart";
import { measureRollouts } from "./rollout";
import { describe, report } from "./timings";

/** Ours may take this share of upstream's time. */
const goal = 1 / 3;

const measurements: Record<string, () => Promise<void>> = {
  async restart() {
    await ensureDeployed();
    report("libvirt pod deleted until the next is ready", await measureRestarts(), goal);
  },
  async reconnect() {
    await ensureDeployed();
    report("libvirt pod deleted until nova schedules there again", await measureReconnects(), 1 / 4);
  },
  async failover() {
    await ensureDeployed();
    const { linkLoss, podDeletion } = await measureFailovers();
    report("VIP unreachable after link loss", linkLoss, goal);
    report("VIP unreachable after pod deletion", podDeletion);
  },
  async rollout() {
    for (const { daemon, whole, held } of await measureRollouts()) {
      report(`\`pulumi up\` that restarts ${daemon} on two idle nodes`, whole, 1.1, "release 0.2.0");
      console.log(`     a node takes no servers for ${describe(held)}`);
    }
  },
  async "migration-pause"() {
    report("A guest answers no ping in a live migration", await measurePauses(), Infinity, "nova's defaults");
  },
  async recovery() {
    const { evacuation, ping } = await measureRecoveries();
    report("Power cut until the first evacuation", evacuation, 1 / 2, "0.2.0's runbook");
    report("Power cut until the guest answers a ping", ping, Infinity, "0.2.0's runbook");
  },
  footprint: measureFootprint,
  drain: measureDrain,
  "fleet-drain": countFleetMigrations,
};

runMain(async () => {
  const [asked, known] = [process.argv.slice(2), Object.keys(measurements)];
  const unknown = asked.find((name) => !known.includes(name));
  if (unknown) throw new Error(`There is no measurement ${unknown}; choose from ${known.join(", ")}.`);
  for (const name of asked.length > 0 ? asked : known) await measurements[name]?.();
});
