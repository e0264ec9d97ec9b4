import type { Command } from "commander";
import { withLease } from "../../lib/rollout/lease";
import { positiveNumber } from "../flags";
import type { Frame } from "../frame";
import { siteCommand } from "../site";
import { describeEntry, evacuateNode, type Operator, type Order, type Summary } from "./evacuate";

const usualGuestsAtOnce = 4;

export function evacuate(frame: Frame): Command {
  return siteCommand(frame, "evacuate", async (site, options: Partial<Order>, [node = ""]) => {
    const progress = site.report;
    const holder = { client: site.client, command: site.typed("evacuate", node) };
    // A Lease of its own, since a dead host must not wait for a rollout.
    const rule = "Two evacuations of one host could start a guest twice: try again when that has ended.";
    const exclusively: Operator["exclusively"] = (hypervisor, work) =>
      withLease({ ...holder, scope: { name: `compute-evacuate-${hypervisor}`, rule }, progress }, (lease) =>
        work(() => lease.confirm()),
      );

    const order = { guestsAtOnce: usualGuestsAtOnce, ...options, node };
    const summary = await evacuateNode(site, order, { progress, exclusively });
    const lacksRoom = options.dryRun === true && summary.room?.enough === false;
    const isDone = summary.empty && !summary.refusal && !summary.error && !lacksRoom;
    return { json: summary, text: asText(summary, options.dryRun === true), exitCode: isDone ? 0 : 1 };
  })
    .description("restart a powered-off hypervisor's servers on other hosts")
    .argument("<node>", "the dead node")
    .option(
      "--allow-disk-loss",
      "also restart servers whose disks were on the node, with new disks made from their images",
    )
    .option("--guests-at-once <number>", `evacuations at a time; ${usualGuestsAtOnce} by default`, positiveNumber)
    .option("--dry-run", "say what would become of each server, and change nothing")
    .option("--json", "print what became of each server as JSON");
}

export function asText({ node, empty, refusal, guests, error }: Summary, dryRun: boolean): string[] {
  const is = dryRun ? "would be" : "is";
  const verdict = refusal ? `${is} NOT evacuated: ${refusal}` : `${is} ${empty ? "empty" : "NOT empty"}`;
  const lines = [...guests.map((entry) => `${entry.name}: ${describeEntry(entry)}`), ...(error ? [error] : [])];
  return [`${node} ${verdict}.`, ...lines.map((line) => `  ${line}`)];
}
