import type { Command } from "commander";
import type { Words } from "../../lib/checkup";
import { commandLine } from "../../lib/shell";
import { clusterCommand } from "../cluster";
import type { Frame } from "../frame";
import { examine } from "./examine";
import { asText } from "./text";

export function doctor(frame: Frame): Command {
  return clusterCommand(frame, "doctor", async ({ client, deployed, typed, kubectl, reading }) => {
    const { nodes, problems } = await reading(() => examine(client, deployed, frame.waitFor));
    const lineOf = ([tool, ...words]: Words): string =>
      tool === "kubectl" ? kubectl(...words) : tool === "computectl" ? typed(...words) : commandLine([tool, ...words]);
    const diagnosis = { nodes, problems: problems.map((problem) => ({ ...problem, next: lineOf(problem.next) })) };
    return { json: diagnosis, text: asText(diagnosis), exitCode: problems.every(({ notice }) => notice) ? 0 : 1 };
  })
    .description("show each node's state, and say what is wrong, why, and what to type next")
    .option("--json", "print the nodes and the problems as JSON");
}
