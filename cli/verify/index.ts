import { styleText } from "node:util";
import { type Command, Option } from "commander";
import { openSite, positiveNumber } from "../cloud";
import { printJson } from "../output";
import { stackCommand, type StackOptions } from "../stack-file";
import { printable, table } from "../table";
import { type Order, skippable, steps, type Verdict, verifyNodes } from "./verify";

export const verify: Command = stackCommand("verify", async (settings, given) => {
  const options = given as StackOptions & Omit<Order, "nodes">;
  if (!options.network && !options.skip.includes("network")) {
    verify.error("error: give --network <name>, or --skip network");
  }
  const site = await openSite(settings);
  const operator = { progress: console.error, signal: interruption() };
  const nodes = await verifyNodes(site, { ...options, nodes: verify.args }, operator);

  if (options.json) printJson({ nodes });
  else console.log(asText(nodes));
  process.exitCode = options.dryRun === true || nodes.every(({ passed }) => passed) ? 0 : 1;
})
  .description("test hypervisors: boot a server on each, attach a volume, and live-migrate the server away and back")
  .argument("[node...]", "only these nodes")
  .requiredOption("--image <name>", "a small image that writes to its serial console, such as CirrOS")
  .requiredOption("--flavor <name>", "a flavor that these nodes can host")
  .option("--network <name>", "the Neutron network for the test server")
  .option("--volume-type <name>", "the type of the test volume; Cinder's default type if left out")
  .addOption(new Option("--skip <step...>", "leave these steps out").choices(skippable).default([], "none"))
  .option("--nodes-at-once <number>", "nodes to test at a time, each with a server and a volume", positiveNumber, 4)
  .option("--timeout-seconds <number>", "the time limit for each wait", positiveNumber, 300)
  .option("--dry-run", "check the arguments and list the nodes, and create nothing")
  .option("--json", "print each node's steps as JSON");

/** Fires at the first request to stop. A second ends the process, as usual. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
  const stop = (): void => {
    if (controller.signal.aborted) return;
    controller.abort();
    console.error("Deleting the test servers and volumes. Interrupt again to leave them to the next run.");
    // npx passes a Ctrl-C on, so the first arrives twice.
    setTimeout(() => signals.forEach((signal) => process.off(signal, stop)), 1000).unref();
  };
  for (const signal of signals) process.on(signal, stop);
  return controller.signal;
}

export function asText(verdicts: Verdict[]): string {
  const words = {
    passed: styleText("green", "ok"),
    failed: styleText("red", "FAILED"),
    skipped: "skipped",
    "not-run": "-",
  };
  const rows = verdicts.map((one) => [one.node, ...steps.map((step) => words[one.steps[step].result])]);
  const reasons = verdicts.flatMap((one) =>
    steps.flatMap((step) => {
      const { why } = one.steps[step];
      return why ? printable(`${one.node}, ${step}: ${why}`) : [];
    }),
  );
  return [table(["NODE", ...steps.map((step) => step.toUpperCase())], rows), ...reasons].join("\n");
}
