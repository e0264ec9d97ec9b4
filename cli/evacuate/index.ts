import type { Command } from "commander";
import { usualGuestsAtOnce } from "../../lib/hypervisors/drain";
import { type Evacuated, evacuateNode, type EvacuateOptions } from "../../lib/hypervisors/evacuate";
import { describeResult } from "../../lib/hypervisors/result";
import { positiveNumber } from "../flags";
import type { Frame } from "../frame";
import { siteCommand } from "../site";

export function evacuate(frame: Frame): Command {
  return siteCommand(frame, "evacuate", async (site, options: Partial<EvacuateOptions>, [node = ""]) => {
    const evacuated = await evacuateNode(site, { guestsAtOnce: usualGuestsAtOnce, ...options, node });
    const isDone = evacuated.empty && !evacuated.refusal && !evacuated.error;
    return { json: evacuated, text: asText(evacuated, options.dryRun === true), exitCode: isDone ? 0 : 1 };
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

function asText({ node, empty, refusal, room, ...result }: Evacuated, isDryRun: boolean): string[] {
  const is = isDryRun ? "would be" : "is";
  const verdict = refusal ? `${is} NOT evacuated: ${refusal}` : `${is} ${empty ? "empty" : "NOT empty"}`;
  const lines = [
    ...describeResult({ ...result, strays: [] }, isDryRun),
    ...(room?.enough === false ? [room.message] : []),
  ];
  return [`${node} ${verdict}.`, ...lines.map((line) => `  ${line}`)];
}
