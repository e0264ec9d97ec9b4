import type { Command } from "commander";
import { steps, type Verdict, verifyNodes, type VerifyOptions } from "../../lib/hypervisors/verify/verify";
import { positiveNumber } from "../flags";
import type { Frame } from "../frame";
import { requireNetwork, testServerFlags, usualTestSeconds, withFlags } from "../guest-flags";
import { type Line, styled } from "../output";
import { siteCommand } from "../site";
import { table } from "../table";

export function verify(frame: Frame): Command {
  const command = siteCommand(frame, "verify", async (site, options: Omit<VerifyOptions, "nodes">, names) => {
    const nodes = await verifyNodes(site, { ...options, nodes: names, board: site.board });
    const isDone = options.dryRun === true || nodes.every(({ passed }) => passed);
    return { json: { nodes }, text: asText(nodes), exitCode: isDone ? 0 : 1 };
  })
    .description("test hypervisors: boot a server on each, attach a volume, and live-migrate the server away and back")
    .argument("[node...]", "only these nodes");
  return withFlags(command, testServerFlags(true))
    .option("--nodes-at-once <number>", "nodes to test at a time, each with a server and a volume", positiveNumber, 4)
    .option("--timeout-seconds <number>", "the time limit for each wait", positiveNumber, usualTestSeconds)
    .option("--dry-run", "check the arguments and list the nodes, and create nothing")
    .option("--json", "print each node's steps as JSON")
    .hook("preAction", requireNetwork);
}

function asText(verdicts: Verdict[]): Line[] {
  const words = {
    passed: styled("green", "ok"),
    failed: styled("red", "FAILED"),
    skipped: "skipped",
    "not-run": "-",
  };
  const rows = verdicts.map((one) => [one.node, ...steps.map((step) => words[one.steps[step].result])]);
  const reasons = verdicts.flatMap((one) =>
    steps.flatMap((step) => {
      const { why } = one.steps[step];
      return why ? `${one.node}, ${step}: ${why}` : [];
    }),
  );
  return [...table(["NODE", ...steps.map((step) => step.toUpperCase())], rows), ...reasons];
}
