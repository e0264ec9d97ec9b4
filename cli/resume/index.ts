import type { Command } from "commander";
import { type Resumed, resumeNodes, type ResumeOptions } from "../../lib/hypervisors/resume";
import type { Frame } from "../frame";
import { linesOf } from "../output";
import { siteCommand } from "../site";

export function resume(frame: Frame): Command {
  return siteCommand(frame, "resume", async (site, options: Omit<ResumeOptions, "nodes">, names) => {
    const nodes = await resumeNodes(site, { ...options, nodes: names });
    const text = nodes.flatMap(asText);
    return { json: { nodes }, text, exitCode: nodes.every(({ enabled, outdated }) => enabled && !outdated) ? 0 : 1 };
  })
    .description("let nova use drained or evacuated hypervisors again, once their pods are current and ready")
    .argument("<node...>", "the nodes that computectl drain or evacuate has disabled")
    .option("--reason <text>", "the reason that is over, if a node is disabled for several")
    .option("--dry-run", "say whether each node could be enabled now, and change nothing")
    .option("--json", "print each node's outcome as JSON");
}

function asText({ node, message, inError = [] }: Resumed): string[] {
  return [
    ...linesOf(`${node}: ${message}`),
    ...inError.map(({ id, name, fix }) => `  ${name}: server ${id} is in ERROR; ${fix}`),
  ];
}
