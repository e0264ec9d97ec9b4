import { createReadStream } from "node:fs";
import { InvalidGrants, parseSettings, type Settings } from "../../policies/checks";

const MAX_MIB = 64;

/** Input that cannot be audited. Its message is all that the user needs. */
export class UnreadableInput extends Error {}

/** The text of a file, or of standard input for `-`. */
export async function readText(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (file === "-" ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_MIB * 2 ** 20) throw new Error(`larger than ${MAX_MIB} MiB. Split it, by namespace for example.`);
      chunks.push(chunk);
    }
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    throw new UnreadableInput(`${file}: ${(error as Error).message}`);
  }
}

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
