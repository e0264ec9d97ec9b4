import { Command, Option } from "commander";
import { parseStack, type Settings, settingsIn, UnreadableStackFile } from "../components/compute-stack/offline";
import { readText, UnreadableInput } from "../lib/input";
import { formatPath, SettingsError } from "../lib/settings/problems";
import { printJson } from "./output";

export interface StackOptions {
  stack?: string;
  config?: string;
  json?: true;
}

/** A command that works on the settings in a stack file. */
export function stackCommand(
  name: string,
  action: (settings: Settings, options: StackOptions) => void | Promise<void>,
): Command {
  const command: Command = new Command(name)
    .addOption(new Option("--stack <name>", "read Pulumi.<name>.yaml in this directory").conflicts("config"))
    .option("--config <file>", "read this stack file; - for standard input");

  return command.action(async (options: StackOptions): Promise<void> => {
    const { stack, config, json } = options;
    const file =
      config ?? (stack ? `Pulumi.${stack}.yaml` : command.error("error: give --stack <name> or --config <file>"));
    try {
      await action(parseStack(await readStackFile(file)), options);
    } catch (error) {
      if (!(error instanceof SettingsError)) throw error;
      if (json)
        printJson({ problems: error.problems.map(({ path, message }) => ({ path: formatPath(path), message })) });
      else console.error(`${file}: ${error.message}`);
      process.exitCode = 1;
    }
  });
}

/** The flag that names the same stack file again. */
export function stackFlag({ stack, config }: StackOptions): string[] {
  return stack ? ["--stack", stack] : ["--config", config ?? ""];
}

export async function readStackFile(file: string): Promise<unknown> {
  try {
    return settingsIn(await readText(file));
  } catch (error) {
    if (!(error instanceof UnreadableStackFile)) throw error;
    throw new UnreadableInput(`${file}${error.line ? `:${error.line}` : ""}: ${error.message}`);
  }
}
