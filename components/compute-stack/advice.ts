// How to tell an operator to edit a setting, which depends on where the program has its settings.
import { product } from "../../lib/labels";
import { formatPath } from "../../lib/settings/problems";
import { commandLine } from "../../lib/shell";

export interface Advice {
  /** A step, for a line of its own. */
  set: (path: string[], value: string | number) => string;
  remove: (path: string[]) => string;
  /** A step as part of a sentence. */
  inProse: (step: string) => string;
}

/** Commands. They have the prefix, because the Pulumi project may have another name. */
export const forStackFile: Advice = {
  set: (path, value) => configCommand("set", path, String(value)),
  remove: (path) => configCommand("rm", path),
  inProse: (command) => `run \`${command}\``,
};

/** In JSON, which YAML, TypeScript and Python all read. */
export const forArguments: Advice = {
  set([key = "", ...rest], value) {
    const nested = rest.reduceRight((inner, name) => `{"${name}": ${inner}}`, JSON.stringify(value));
    const inPython = key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    const other = inPython === key ? "" : ` (in Python, ${inPython}=${nested})`;
    return `add to the ComputeStack's arguments ${key}: ${nested}${other}`;
  },
  remove: (path) => `take ${formatPath(path)} out of the ComputeStack's arguments`,
  inProse: (step) => step,
};

function configCommand(verb: "set" | "rm", path: string[], ...value: string[]): string {
  return commandLine(["pulumi", "config", verb, "--path", `${product}:${formatPath(path)}`, ...value]);
}
