import { existsSync } from "node:fs";
import { dirname, relative } from "node:path";
import { Command, Option } from "commander";
import {
  layersFrom,
  parseStack,
  projectAt,
  type Settings,
  SettingsFile,
  type StackFile,
  stackFileIn,
  stackFileName,
} from "../components/compute-stack/offline";
import { readText, UnreadableInput } from "../lib/input";
import type { Layered } from "../lib/settings/layered";
import { formatPath, SettingsError } from "../lib/settings/problems";
import { printJson } from "./output";
import { askPulumi } from "./pulumi-config";

export interface StackOptions {
  stack?: string;
  config?: string;
  json?: true;
}

/** A command that works on a stack's settings. `layers` tells where each was written. */
export function stackCommand(
  name: string,
  action: (settings: Settings, options: StackOptions, layers: Layered) => void | Promise<void>,
): Command {
  const command: Command = new Command(name)
    .addOption(new Option("--stack <name>", "the Pulumi stack to use, such as prod or acme/prod").conflicts("config"))
    .option("--config <file>", "the stack file to read, instead of --stack; - for standard input");

  return command.action(async (): Promise<void> => {
    const options = command.opts<StackOptions>();
    const { stack, config, json } = options;
    const file = config ?? (stack ? fileOf(stack) : command.error("error: give --stack <name> or --config <file>"));
    let layers: Layered | undefined;
    try {
      layers = await readStack(file, stack);
      await action(parseStack(layers), options, layers);
    } catch (error) {
      if (!(error instanceof SettingsError)) throw error;
      const { problems, message } = layers?.located(error) ?? error;
      if (json) {
        printJson({
          problems: problems.map(({ path, place, ...rest }) => ({ path: formatPath(path), ...rest, ...place })),
        });
      } else console.error(`${file}: ${message}`);
      process.exitCode = 1;
    }
  });
}

/** The flag that names the same stack file again. */
export function stackFlag({ stack, config }: StackOptions): string[] {
  return stack ? ["--stack", stack] : ["--config", config ?? ""];
}

/** Where Pulumi keeps it, unless it stands here in a folder of the project, as an example does. */
function fileOf(stack: string): string {
  const [here, project] = [stackFileName(stack), projectAt(".")];
  const isHere = !project || (existsSync(here) && relative(".", project.directory) !== "");
  return isHere ? here : relative(".", project.stackFileOf(stack));
}

/** All that the engine would give the program. Pulumi is asked only where the files cannot tell. */
export async function readStack(path: string, stack?: string): Promise<Layered> {
  const directory = dirname(path);
  const project = projectAt(directory) ?? projectAt(".");
  const projectHasSettings = Object.keys(project?.settings.value ?? {}).length > 0;
  // A stack need not have a file, but nothing here tells such a stack from a misspelt name.
  if (stack && projectHasSettings && !existsSync(path)) {
    return layersFrom({ directory, project }, await askPulumi(stack, `${path}: there is no such file`));
  }
  const file = await stackFileAt(path);
  const sources = { directory, project, file };
  if (file.importsEnvironments) {
    const why = `${path}: imports ESC environments`;
    if (!stack) throw new UnreadableInput(`${why}, which pulumi opens only for a stack; give --stack <name> instead.`);
    return layersFrom(sources, await askPulumi(stack, why));
  }
  if (file.hasConfig || (stack && projectHasSettings)) return layersFrom(sources);
  throw new UnreadableInput(`${path}: has no map under "config:"; is it a Pulumi.<stack>.yaml?`);
}

/** The settings in one stack file, without those of any other. */
export async function readStackFile(path: string): Promise<unknown> {
  return (await stackFileAt(path)).settings.value;
}

async function stackFileAt(path: string): Promise<StackFile> {
  return stackFileIn(new SettingsFile(path, await readText(path)));
}
