import { product } from "../../../lib/labels";
import { formatPath } from "../../../lib/settings/problems";
import { commandLine } from "../../../lib/shell";

/** The command that edits one setting. It has the prefix, because the Pulumi project may have another name. */
export function configCommand(verb: "set" | "rm", path: string[], ...value: string[]): string {
  return commandLine(["pulumi", "config", verb, "--path", `${product}:${formatPath(path)}`, ...value]);
}
