import type { Command } from "commander";
import { UnreadableInput } from "../../lib/input";
import type { Frame } from "../frame";
import { readLive } from "./live";
import { asMarkdown } from "./markdown";
import { runPreview } from "./preview";
import { reportOn } from "./report";

interface Options {
  stack: string;
  grants?: string;
}

export function impact(frame: Frame): Command {
  return frame
    .command("impact", async ({ stack, grants }: Options) => {
      frame.waitFor("running pulumi preview");
      const preview = await runPreview(stack, grants).catch((error: unknown) => {
        throw new UnreadableInput(
          `error: cannot run pulumi (${(error as Error).message}); is it installed, and on PATH?`,
        );
      });
      frame.waitFor("reading the cluster");
      const report = reportOn(preview, await readLive(stack, preview.config));
      return { json: report, document: `${asMarkdown(report)}\n`, exitCode: report.passed ? 0 : 1 };
    })
    .description("run pulumi preview with the policy pack, and say what it means for hypervisors and guests")
    .requiredOption("--stack <name>", "the stack to preview, in the Pulumi project of this directory")
    .option("--grants <file>", "the file of allowed privileges, as for pulumi's --policy-pack-config")
    .option("--json", "print the whole report as JSON, instead of Markdown");
}
