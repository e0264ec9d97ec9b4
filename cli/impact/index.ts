import type { Command } from "commander";
import { UnreadableInput } from "../../lib/input";
import { SettingsError } from "../../lib/settings/problems";
import type { Frame } from "../frame";
import { findGrants } from "../stack-file";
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
      const file = grants ?? (await ownGrants(stack));
      const signal = frame.windUpOnInterrupt();
      const preview = await runPreview(stack, file, signal).catch((error: unknown) => {
        throw new UnreadableInput(
          `error: cannot run pulumi (${(error as Error).message}); is it installed, and on PATH?`,
        );
      });
      signal.throwIfAborted();
      frame.waitFor("reading the cluster");
      const report = reportOn(preview, await readLive(stack, preview.config));
      return { json: report, document: `${asMarkdown(report)}\n`, exitCode: report.passed ? 0 : 1 };
    })
    .description("run pulumi preview with the policy pack, and say what it means for hypervisors and guests")
    .requiredOption("--stack <name>", "the stack to preview, in the Pulumi project of this directory")
    .option("--grants <file>", "give the policy pack this grants file, and not the stack's own")
    .option("--json", "print the whole report as JSON, instead of Markdown");
}

async function ownGrants(stack: string): Promise<string | undefined> {
  try {
    const { name, exists } = await findGrants({ stack });
    return exists ? name : undefined;
  } catch (error) {
    // The preview meets the same fault, and so it gets into the report.
    if (error instanceof UnreadableInput || error instanceof SettingsError) return undefined;
    throw error;
  }
}
