import { type Command, Option } from "commander";
import { usualGuestsAtOnce } from "../../lib/hypervisors/drain";
import { type Evacuated, evacuateNode, type EvacuateOptions, waitMinutes } from "../../lib/hypervisors/evacuate";
import { describeResult } from "../../lib/hypervisors/result";
import { UnreadableInput } from "../../lib/input";
import { positiveNumber } from "../flags";
import type { Frame } from "../frame";
import { siteCommand } from "../site";

export function evacuate(frame: Frame): Command {
  return siteCommand(frame, "evacuate", async (site, options: Partial<EvacuateOptions>, [node = ""]) => {
    if (options.fence && !site.deployed.record.bmc)
      throw new UnreadableInput(
        "--fence: the stack names no BMCs; set `bmc` and run `pulumi up`, or switch the host off by hand",
      );
    const evacuated = await evacuateNode(site, { guestsAtOnce: usualGuestsAtOnce, ...options, node });
    const isDone = evacuated.empty && !evacuated.refusal && !evacuated.error;
    return { json: evacuated, text: asText(evacuated, options.dryRun === true), exitCode: isDone ? 0 : 1 };
  })
    .description("restart a dead hypervisor's servers on other hosts")
    .argument("<node>", "the dead node")
    .option("--fence", "first switch it off through its BMC, unless it shows a sign of life")
    .addOption(
      new Option("--wait", `wait up to ${waitMinutes} minutes for the host to be certain to be dead`).conflicts(
        "dryRun",
      ),
    )
    .option(
      "--allow-disk-loss",
      "also restart servers whose disks were on the node, with new disks made from their images",
    )
    .option("--guests-at-once <number>", `evacuations at a time; ${usualGuestsAtOnce} by default`, positiveNumber)
    .option("--dry-run", "say what would become of each server, and change nothing")
    .option("--json", "print what became of each server as JSON");
}

function asText({ node, empty, fenced, refusal, room, ...result }: Evacuated, isDryRun: boolean): string[] {
  const is = isDryRun ? "would be" : "is";
  const verdict = refusal
    ? `${is} NOT evacuated: ${refusal}`
    : `${is} ${fenced ? "switched off and " : ""}${empty ? "empty" : "NOT empty"}`;
  const lines = [
    ...describeResult({ ...result, strays: [] }, isDryRun),
    ...(room?.enough === false ? [room.message] : []),
  ];
  return [`${node} ${verdict}.`, ...lines.map((line) => `  ${line}`)];
}
