// A stack's settings from where Pulumi keeps them: its own file, the project's, and ESC environments.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { UnreadableInput } from "../../lib/input";
import type { Layered } from "../../lib/settings/layered";
import { type Entries, isMap, layersAt } from "../../lib/settings/layers";
import type { Place } from "../../lib/settings/problems";
import { fromEngine, ownEntries } from "../../lib/stack/engine-config";
import { type Project, projectAt, stackFileAt } from "../../lib/stack/project-file";
import { layersOf } from "./schema";
import { type FileLayer, SettingsFile, unlessUnreadable } from "../../lib/stack/settings-file";

/** The engine passes all settings in one environment variable, as JSON inside JSON. */
const largestVariableKiB = 128;

export interface StackFile {
  settings: FileLayer;
  hasConfig: boolean;
  /** Only `pulumi` can open them. */
  importsEnvironments: boolean;
}

export function stackFileIn(file: SettingsFile): StackFile {
  const { config, environment } = file.root;
  const keys = Object.keys(isMap(config) ? config : {}).map((key) => [key, ["config", key]] as [string, string[]]);
  const settings = file.layer(new Map(ownEntries(Object.fromEntries(keys))));
  if (Buffer.byteLength(JSON.stringify(JSON.stringify(settings.value))) > largestVariableKiB * 1024) {
    throw new UnreadableInput(
      `${file.name}: has over ${largestVariableKiB} KiB of settings, more than Pulumi can hand to a program on Linux; move some to a file that it includes`,
    );
  }
  return { settings, hasConfig: isMap(config), importsEnvironments: Object.keys(environment ?? {}).length > 0 };
}

/** The settings in the text of one Pulumi.<stack>.yaml, as the engine would hand them over. */
export function settingsIn(text: string): Entries {
  return stackFileIn(new SettingsFile("the stack file", text)).settings.value;
}

export interface Sources {
  /** Of the stack file, whether there is one or not. */
  directory: string;
  file?: StackFile;
  project?: Project;
}

/** The files alone. Where both have a top-level key, Pulumi takes the stack's, and merges nothing. */
export function writtenIn({ file, project }: Sources): Entries {
  return { ...project?.settings.value, ...file?.settings.value };
}

/** A stack's settings, over those that they include. `settings` are Pulumi's word on them, where it was asked. */
export function layersFrom(sources: Sources, settings = writtenIn(sources)): Layered {
  const { directory, file, project } = sources;
  const placeOf = (path: PropertyKey[]): Place | undefined => {
    const writer = [file?.settings, project?.settings].find((layer) => layer && layersAt([layer], path).length > 0);
    return writer?.placeOf?.(path) ?? (file?.importsEnvironments ? { file: "an ESC environment" } : undefined);
  };
  return layersOf({ value: settings, path: [], placeOf }, directory);
}

/** The same, from what the engine gave a program in `root`. Only the files show a value that Pulumi read as another. */
export function layersFromEngine(config: Record<string, string>, root: string, stack: string): Layered {
  const [project, path] = [unlessUnreadable(() => projectAt(root)), stackFileAt(root, stack)];
  const file = existsSync(path) ? unlessUnreadable(() => stackFileIn(SettingsFile.at(path))) : undefined;
  return layersFrom({ directory: dirname(path), file, project }, fromEngine(config));
}
