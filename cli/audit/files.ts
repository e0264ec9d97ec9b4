import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { readText, UnreadableInput } from "../../lib/input";
import { YamlFault, type YamlFile } from "../../lib/yaml";
import { readAsKubectl } from "./kubectl";

const extensions = /\.(ya?ml|json|jsonl|ndjson)$/i;
const foreignFolders = [".git", "node_modules"];
/** The faults that a template's braces cause. kubectl would apply a file with one of the others, such as a repeated key. */
const stopsKubectl = /^(not valid YAML(?!.* tag\b)|has a map or a list in place of a key)/;

export interface Input {
  file: string;
  /** The user named it, and not just its folder. */
  isNamed: boolean;
}

/** The files that are named, and those below each folder that is. Like kubectl, it follows no link to a folder. */
export function inputsOf(names: string[]): Input[] {
  try {
    return names.flatMap((name): Input[] =>
      name !== "-" && statSync(name, { throwIfNoEntry: false })?.isDirectory()
        ? filesBelow(name).map((file) => ({ file, isNamed: false }))
        : [{ file: name, isNamed: true }],
    );
  } catch (error) {
    throw new UnreadableInput((error as Error).message);
  }
}

function filesBelow(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return foreignFolders.includes(entry.name) ? [] : filesBelow(path);
    return extensions.test(entry.name) && statSync(path, { throwIfNoEntry: false })?.isFile() ? [path] : [];
  });
}

/** The parsed file, or why it is passed over. A file that cannot be read, and may hold a manifest, is refused. */
export async function open({ file, isNamed }: Input): Promise<YamlFile | { skipped: string }> {
  const text = await readText(file);
  if (text.includes("{{") && isInChartTemplates(resolve(file))) {
    return { skipped: "it is a Helm template; audit what `helm template` prints" };
  }
  try {
    return readAsKubectl(file, text);
  } catch (error) {
    if (!(error instanceof YamlFault) || isNamed) throw error;
    const faultyLine = text.split("\n", error.line).at(-1) ?? "";
    if (stopsKubectl.test(error.problem) && /^[^"'#]*\{[{%]/.test(faultyLine)) {
      return { skipped: "it is a template; audit its rendered output" };
    }
    if (mayHaveKind(text)) throw error;
    return { skipped: 'it cannot be read as YAML, and has no "kind"' };
  }
}

function isInChartTemplates(path: string): boolean {
  const folder = dirname(path);
  if (folder === path) return false;
  return (basename(folder) === "templates" && existsSync(join(folder, "../Chart.yaml"))) || isInChartTemplates(folder);
}

/** Escapes and tags can spell that key in other ways. */
function mayHaveKind(text: string): boolean {
  return /\bkind\b|\\(x|u0+)6[49be]|\b(k|ki|kin)\\$|!(!binary|<)/im.test(text);
}
