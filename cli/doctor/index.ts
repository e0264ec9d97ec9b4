import type { Command } from "commander";
import type { Words } from "../../lib/checkup";
import { commandLine } from "../../lib/shell";
import { liveCluster, readCluster } from "../cluster";
import { printJson } from "../output";
import { stackCommand, stackFlag } from "../stack-file";
import { examine } from "./examine";
import { asText } from "./text";

export const doctor: Command = stackCommand("doctor", async (settings, options) => {
  const { nodes, problems } = await readCluster(settings, (client) => examine(client, settings));

  // The advice must not depend on which context happens to be current.
  const { context, kubeconfig } = liveCluster(settings);
  const kubectl = ["kubectl", ...(kubeconfig ? ["--kubeconfig", kubeconfig] : []), "--context", context];
  const typed = ([tool, ...args]: Words): string =>
    tool === "kubectl"
      ? commandLine([...kubectl, "-n", settings.namespace, ...args])
      : commandLine([tool, ...args, ...(tool === "computectl" ? stackFlag(options) : [])]);
  const diagnosis = { nodes, problems: problems.map((problem) => ({ ...problem, next: typed(problem.next) })) };

  if (options.json) printJson(diagnosis);
  else console.log(asText(diagnosis));
  process.exitCode = problems.length > 0 ? 1 : 0;
})
  .description("show each node's state, and say what is wrong, why, and what to type next")
  .option("--json", "print the nodes and the problems as JSON");
