import { readText, UnreadableInput } from "../../lib/input";
import { lineAt, noBreakSpace, YamlFile } from "../../lib/yaml";
import { InvalidGrants, parseSettings, type Settings } from "../../policies/checks";

const largestMiB = 1;

/** Grants are JSON, not YAML, because Pulumi reads the same file. */
export async function readSettings(file: string | undefined): Promise<Settings> {
  if (file === undefined) return parseSettings({});
  const text = await readText(file, largestMiB);
  try {
    return parseSettings(text.trim() ? parseJson(file, text) : {});
  } catch (error) {
    throw error instanceof InvalidGrants ? new UnreadableInput(`${file}: ${error.message}`) : error;
  }
}

function parseJson(file: string, text: string): unknown {
  let contents: unknown;
  try {
    contents = JSON.parse(text);
  } catch (error) {
    // The parser's message can quote the file, which may not be the one that the user meant.
    const position = /at position (\d+)/.exec((error as Error).message)?.[1];
    const line = position ? `:${lineAt(text, Number(position))}` : "";
    const cause = noBreakSpace.test(text.charAt(Number(position ?? text.search(noBreakSpace))))
      ? "It has a no-break space. Type a plain space in its place."
      : "A grants file has no comments and no trailing commas.";
    throw new UnreadableInput(`${file}${line}: not JSON. ${cause}`);
  }
  // JSON.parse lets the last of two equal keys win. The YAML reader refuses them, and takes any JSON once its
  // colons stand by their keys and its text has no Unicode line breaks.
  new YamlFile(file, text.replace(/"(\s+):/g, '":$1').replace(/[\u0085\u2028\u2029]/g, " "));
  return contents;
}
