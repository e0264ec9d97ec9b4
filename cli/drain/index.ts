import type { Command } from "commander";
import {
  type Drained,
  type DrainedNode,
  drainNodes,
  type DrainOptions,
  usualGuestsAtOnce,
} from "../../lib/hypervisors/drain";
import { describeResult } from "../../lib/hypervisors/result";
import { positiveNumber, reasonText } from "../flags";
import type { Frame } from "../frame";
import { linesOf } from "../output";
import { siteCommand } from "../site";

export function drain(frame: Frame): Command {
  return siteCommand(frame, "drain", async (site, options: Partial<DrainOptions>, nodes) => {
    const drained = await drainNodes(site, { guestsAtOnce: usualGuestsAtOnce, ...options, nodes });
    const text = asText(drained, options.dryRun === true, (node) => site.typed("resume", node));
    const isDone = drained.error === undefined && drained.nodes.every(({ empty }) => empty);
    return { json: drained, text, exitCode: isDone ? 0 : 1 };
  })
    .description("move every guest off these hypervisors, and keep them disabled until computectl resume")
    .argument("<node...>", "the nodes to empty")
    .option("--reason <text>", 'the reason that nova shows for the disabled host; "maintenance" by default', reasonText)
    .option("--to <node...>", "send guests only to these nodes, if the scheduler agrees")
    .option("--guests-at-once <number>", `migrations at a time; ${usualGuestsAtOnce} by default`, positiveNumber)
    .option("--allow-reboot", "reboot a guest that cannot move live, as with a passed-through device or a vTPM")
    .option("--allow-unplug", "move a guest with an SR-IOV port, which nova unplugs for the whole migration")
    .option("--take-over", "in an emergency, stop another operator's rollout or drain by taking its Lease")
    .option("--dry-run", "say what would become of each guest, and change nothing")
    .option("--json", "print what became of each guest as JSON");
}

function asText({ room, nodes, error }: Drained, isDryRun: boolean, resume: (node: string) => string): string[] {
  const paragraph = (one: DrainedNode): string[] => {
    const verdict = `${isDryRun ? "would be" : "is"} ${one.empty ? "empty" : "NOT empty"}`;
    const rest = isDryRun ? "" : `. To use it again, run \`${resume(one.node)}\``;
    return [`${one.node} ${verdict}${rest}.`, ...describeResult(one, isDryRun).map((line) => `  ${line}`)];
  };
  return [
    ...nodes.flatMap(paragraph),
    ...(room?.enough === false ? [room.message] : []),
    ...(error ? linesOf(error) : []),
  ];
}
