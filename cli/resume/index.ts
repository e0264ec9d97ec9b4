import type { Command } from "commander";
import { openSite } from "../cloud";
import { printJson } from "../output";
import { stackCommand, type StackOptions } from "../stack-file";
import { resumeNodes } from "./resume";

export const resume: Command = stackCommand("resume", async (settings, options: StackOptions & { dryRun?: true }) => {
  const nodes = await resumeNodes(await openSite(settings), { ...options, nodes: resume.args }, console.error);
  if (options.json) printJson({ nodes });
  else console.log(nodes.map(({ node, message }) => `${node}: ${message}`).join("\n"));
  process.exitCode = nodes.every(({ enabled, outdated }) => enabled && !outdated) ? 0 : 1;
})
  .description("let nova use drained or evacuated hypervisors again, once their pods are current and ready")
  .argument("<node...>", "the nodes that computectl drain or evacuate has disabled")
  .option("--dry-run", "say whether each node could be enabled now, and change nothing")
  .option("--json", "print each node's outcome as JSON");
