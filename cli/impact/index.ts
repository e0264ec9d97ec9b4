import { Command } from "commander";
import { printJson } from "../output";
import { readLive } from "./live";
import { asMarkdown } from "./markdown";
import { runPreview } from "./preview";
import { reportOn } from "./report";

interface Options {
  stack: string;
  grants?: string;
  json?: true;
}

export const impact: Command = new Command("impact")
  .description("run pulumi preview with the policy pack, and say what it means for hypervisors and guests")
  .requiredOption("--stack <name>", "the stack to preview, in the Pulumi project of this directory")
  .option("--grants <file>", "the file of allowed privileges, as for pulumi's --policy-pack-config")
  .option("--json", "print the whole report as JSON, instead of Markdown")
  .action(async ({ stack, grants, json }: Options): Promise<void> => {
    const preview = await runPreview(stack, grants).catch((error: unknown) =>
      impact.error(`error: cannot run pulumi (${(error as Error).message}); is it installed, and on PATH?`),
    );
    const report = reportOn(preview, await readLive(stack, preview.config));
    if (json) printJson(report);
    else console.log(asMarkdown(report));
    process.exitCode = report.passed ? 0 : 1;
  });
