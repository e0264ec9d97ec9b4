import type { Command } from "commander";
import {
  type Drained,
  type DrainedNode,
  drainNodes,
  type DrainOptions,
  usualGuestsAtOnce,
} from "../../lib/hypervisors/drain";
import { describeResult } from "../../lib/hypervisors/result";
import { reasonText } from "../flags";
import type { Frame } from "../frame";
import { migrationFlags, nodesAtOnceFlag, withFlags } from "../guest-flags";
import { linesOf } from "../output";
import { siteCommand } from "../site";

export function drain(frame: Frame): Command {
  const command = siteCommand(frame, "drain", async (site, options: Partial<DrainOptions>, nodes) => {
    const drained = await drainNodes(site, { guestsAtOnce: usualGuestsAtOnce, ...options, nodes });
    const text = asText(drained, options.dryRun === true, (node) => site.typed("resume", node));
    const isDone = drained.error === undefined && drained.nodes.every(({ empty }) => empty);
    return { json: drained, text, exitCode: isDone ? 0 : 1 };
  })
    .description("move every guest off these hypervisors, and keep them disabled until computectl resume")
    .argument("<node...>", "the nodes to empty")
    .option("--reason <text>", 'the reason that nova shows for the disabled host; "maintenance" by default', reasonText)
    .option("--to <node...>", "send guests only to these nodes, if the scheduler agrees");
  return withFlags(command, [nodesAtOnceFlag(), ...migrationFlags()])
    .option("--take-over", "in an emergency, wait for no other operator, and stop one who holds these nodes")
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
