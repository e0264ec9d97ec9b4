import { readText, UnreadableInput } from "../../lib/input";
import { InvalidGrants, parseSettings, type Settings } from "../../policies/checks";

/** Grants are JSON, not YAML, because Pulumi reads the same file. */
export async function readSettings(file: string | undefined): Promise<Settings> {
  if (file === undefined) return parseSettings({});
  const text = await readText(file);
  try {
    return parseSettings(JSON.parse(text.trim() ? text : "{}"));
  } catch (error) {
    if (error instanceof InvalidGrants) throw new UnreadableInput(`${file}: ${error.message}`);
    if (!(error instanceof SyntaxError)) throw error;
    // The parser's message can quote the file, which may not be the one that the user meant.
    const position = /at position (\d+)/.exec(error.message)?.[1];
    const line = position ? `:${text.slice(0, Number(position)).split("\n").length}` : "";
    throw new UnreadableInput(`${file}${line}: not JSON. A grants file has no comments and no trailing commas.`);
  }
}
