import type { Command } from "commander";
import type { Frame } from "../frame";
import { linesOf } from "../output";
import { siteCommand } from "../site";
import { resumeNodes } from "./resume";

export function resume(frame: Frame): Command {
  return siteCommand(frame, "resume", async (site, { dryRun }: { dryRun?: true }, names) => {
    const nodes = await resumeNodes(site, { dryRun, nodes: names }, site.report);
    const text = nodes.flatMap(({ node, message }) => linesOf(`${node}: ${message}`));
    return { json: { nodes }, text, exitCode: nodes.every(({ enabled, outdated }) => enabled && !outdated) ? 0 : 1 };
  })
    .description("let nova use drained or evacuated hypervisors again, once their pods are current and ready")
    .argument("<node...>", "the nodes that computectl drain or evacuate has disabled")
    .option("--dry-run", "say whether each node could be enabled now, and change nothing")
    .option("--json", "print each node's outcome as JSON");
}
