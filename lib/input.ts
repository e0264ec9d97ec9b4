import { createReadStream } from "node:fs";

const MAX_MIB = 64;

/** Input that cannot be read. Its message is all that the user needs. */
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
